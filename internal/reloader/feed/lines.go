package feed

import (
	"bytes"
	"crypto/sha256"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

type lineSum [sha256.Size]byte

// line is one item of a shard. A change rewrites a whole shard, and leaves most of its lines as they were.
type line struct {
	sum  lineSum
	item model.Item
}

// knownLines need no decoding.
type knownLines map[lineSum]model.Item

func (known knownLines) add(lines []line) {
	for _, l := range lines {
		known[l.sum] = l.item
	}
}

func (known knownLines) decode(text []byte) ([]line, error) {
	lines := make([]line, 0, bytes.Count(text, []byte("\n")))
	for encoded := range bytes.Lines(text) {
		sum := sha256.Sum256(encoded)
		item, found := known[sum]
		if !found {
			items, err := release.Decode(encoded)
			if err != nil {
				return nil, err
			}
			item = items[0]
		}
		lines = append(lines, line{sum, item})
	}
	return lines, nil
}
