package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/gatewright/gatewright/internal/model"
)

// A shard's text is one JSON item a line. A small one is stored as it is, under
// PlainKey; a larger one is compressed and cut into parts, under PackedKey.
const (
	PlainKey  = "items.jsonl"
	PackedKey = "items.jsonl.gz"

	maxPlain = 32 << 10
	// MaxPart leaves room for metadata in an object of 1 MiB.
	MaxPart = 1000 << 10
)

// Part is the content of one ConfigMap or Secret.
type Part struct {
	Packed bool
	Data   []byte
}

// PartOf finds the Part in the data of a ConfigMap or Secret.
func PartOf(text map[string]string, binary map[string][]byte) Part {
	if data, found := binary[PackedKey]; found {
		return Part{Packed: true, Data: data}
	}
	if data, found := binary[PlainKey]; found {
		return Part{Data: data}
	}
	return Part{Data: []byte(text[PlainKey])}
}

// A compressor holds about 1 MiB of tables.
var compressors = sync.Pool{New: func() any {
	writer, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on a bad level
	return writer
}}

// Pack turns a shard's text into parts.
func Pack(text ...[]byte) (parts []Part) {
	size := 0
	for _, piece := range text {
		size += len(piece)
	}
	if size <= maxPlain {
		return []Part{{Data: slices.Concat(text...)}}
	}
	var packed bytes.Buffer
	writer := compressors.Get().(*gzip.Writer)
	defer compressors.Put(writer)
	writer.Reset(&packed)
	for _, piece := range text {
		_, _ = writer.Write(piece) // a Buffer takes everything
	}
	_ = writer.Close()
	for data := range slices.Chunk(packed.Bytes(), MaxPart) {
		parts = append(parts, Part{Packed: true, Data: data})
	}
	return parts
}

// Unpack is the reverse of Pack.
func Unpack(parts ...Part) ([]byte, error) {
	if len(parts) == 1 && !parts[0].Packed {
		return parts[0].Data, nil
	}
	readers := make([]io.Reader, len(parts))
	for i, part := range parts {
		readers[i] = bytes.NewReader(part.Data)
	}
	reader, err := gzip.NewReader(io.MultiReader(readers...))
	if err != nil {
		return nil, fmt.Errorf("unpack a shard: %w", err)
	}
	return io.ReadAll(reader)
}

// Encode writes an item as one line.
func Encode(item model.Item) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(item) // plain data cannot fail
	return bytes.Clone(line.Bytes())
}

// Decode reads a shard's text. A later operator may write fields that this
// program does not know, and any of them could be a guard: a route or a
// fragment that has one is closed.
func Decode(text []byte) (items []model.Item, _ error) {
	const reason = "it needs a later reloader than this pod's"
	for line := range bytes.Lines(text) {
		var item model.Item
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&item) != nil {
			item = model.Item{}
			if err := json.Unmarshal(line, &item); err != nil {
				return nil, fmt.Errorf("read an item: %w", err)
			}
			if item.Fragment != nil && item.Fragment.Guard {
				item.Fragment.Closed = reason
			}
			if item.Route != nil {
				for i := range item.Route.Rules {
					item.Route.Rules[i].Closed = reason
				}
			}
		}
		items = append(items, item)
	}
	return items, nil
}
