package nginx

import (
	"slices"
	"strings"

	"github.com/gatewright/gatewright/internal/model"
)

// writer is the only way that text gets into a configuration. It quotes every
// argument that needs it, and notes who each line was written for.
type writer struct {
	text  []byte
	depth int
	lines int
	owner model.Ref
	spans []span
}

func (w *writer) do(name string, args ...string) {
	w.begin(name, args)
	w.end(";")
}

func (w *writer) block(name string, args []string, body func()) {
	w.begin(name, args)
	w.end(" {")
	w.depth++
	body()
	w.depth--
	w.indent()
	w.end("}")
}

// when writes an if block of one directive.
func (w *writer) when(condition []string, name string, args ...string) {
	w.indent()
	w.text = append(w.text, "if ("...)
	w.words(condition)
	w.text = append(w.text, " ) { "+name...)
	w.words(args)
	w.end("; }")
}

// raw writes a snippet.
func (w *writer) raw(text string) {
	w.lines += strings.Count(text, "\n")
	w.indent()
	w.end(text)
}

// as attributes what body writes to owner.
func (w *writer) as(owner model.Ref, body func()) {
	outer := w.owner
	w.setOwner(owner)
	body()
	w.setOwner(outer)
}

func (w *writer) setOwner(owner model.Ref) {
	if owner == w.owner {
		return
	}
	if last := len(w.spans) - 1; last >= 0 && w.spans[last].line == w.lines+1 {
		w.spans = w.spans[:last]
	}
	w.owner, w.spans = owner, append(roomy(w.spans, 1), span{w.lines + 1, owner})
}

// include adds what other writers wrote.
func (w *writer) include(others ...*writer) {
	// What follows them must not have the whole copied once more.
	text, spans := 4<<10, 64
	for _, other := range others {
		text, spans = text+len(other.text), spans+len(other.spans)
	}
	w.text, w.spans = slices.Grow(w.text, text), slices.Grow(w.spans, spans)
	for _, other := range others {
		for _, s := range other.spans {
			w.spans = append(w.spans, span{w.lines + s.line, s.owner})
		}
		w.text = append(w.text, other.text...)
		w.lines += other.lines
	}
}

func (w *writer) begin(name string, args []string) {
	w.indent()
	w.word(name)
	w.words(args)
}

// roomy doubles a slice that is nearly full. Left to append, megabytes would grow by a quarter at a time.
func roomy[T any](s []T, spare int) []T {
	if cap(s)-len(s) < spare {
		return slices.Grow(s, len(s))
	}
	return s
}

func (w *writer) indent() {
	w.text = roomy(w.text, 256)
	for range w.depth {
		w.text = append(w.text, "    "...)
	}
}

func (w *writer) end(text string) {
	w.text = append(append(w.text, text...), '\n')
	w.lines++
}

func (w *writer) words(words []string) {
	for _, word := range words {
		w.text = append(w.text, ' ')
		w.word(word)
	}
}

var quoting = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x00", "")

func (w *writer) word(word string) {
	if !needsQuotes(word) {
		w.text = append(w.text, word...)
		return
	}
	w.text = append(append(append(w.text, '"'), quoting.Replace(word)...), '"')
}

var bare = func() (set [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=@$*~^+,-![]%") {
		set[c] = true
	}
	return set
}()

func needsQuotes(word string) bool {
	for i := range len(word) {
		if !bare[word[i]] {
			return true
		}
	}
	return word == ""
}

// seq shortens the argument lists of blocks and conditions.
func seq(words ...string) []string { return words }
