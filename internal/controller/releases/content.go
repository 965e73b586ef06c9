package releases

import (
	"bytes"
	"hash/fnv"
	"maps"
	"math/bits"
	"slices"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// shardSize is the text that a shard should hold: a change rewrites one whole.
const shardSize = 64 << 10

// content is a layer's items, encoded and spread over shards by the hash of their keys.
type content struct {
	outputs       layer.Outputs
	plain, secret shards
}

// replace takes the layer's outputs, and returns the guards that are new or differ.
func (c *content) replace(outputs []*layer.Output) (guards []model.Scope) {
	of := func(item model.Item) *shards {
		if item.File != nil {
			return &c.secret
		}
		return &c.plain
	}
	added, removed := c.outputs.Replace(outputs)
	for _, output := range added {
		for _, item := range output.Items {
			if of(item).add(item.Key(), release.Encode(item)) && item.Fragment != nil && item.Fragment.Guard {
				guards = append(guards, item.Fragment.Scope)
			}
		}
	}
	for _, output := range removed {
		for _, item := range output.Items {
			of(item).remove(item.Key())
		}
	}
	return guards
}

type shards struct {
	all  []*shard
	size int
}

type shard struct {
	lines  map[string]line
	cached string
}

type line struct {
	text  []byte
	users int
}

func (s *shards) of(key string) *shard {
	if s.all == nil {
		s.spread(1)
	}
	hash := fnv.New32a()
	hash.Write([]byte(key))
	// FNV's low bits are poorly mixed.
	return s.all[int(hash.Sum32()>>8)%len(s.all)]
}

func (s *shards) add(key string, text []byte) (differs bool) {
	home := s.of(key)
	old := home.lines[key]
	home.lines[key] = line{text, old.users + 1}
	if differs = !bytes.Equal(old.text, text); differs {
		s.size, home.cached = s.size+len(text)-len(old.text), ""
	}
	return differs
}

func (s *shards) remove(key string) {
	home := s.of(key)
	old := home.lines[key]
	if old.users > 1 {
		home.lines[key] = line{old.text, old.users - 1}
		return
	}
	delete(home.lines, key)
	s.size, home.cached = s.size-len(old.text), ""
}

// fit picks the number of shards from the size alone, so that a restart picks the same.
func (s *shards) fit(most int) {
	floor := func(n int) int { return 1 << (bits.Len(uint(max(1, n))) - 1) }
	s.spread(min(floor(most), floor(2*s.size/shardSize)))
}

func (s *shards) spread(count int) {
	if len(s.all) == count {
		return
	}
	old := s.all
	s.all = make([]*shard, count)
	for i := range s.all {
		s.all[i] = &shard{lines: map[string]line{}}
	}
	for _, from := range old {
		for key, l := range from.lines {
			s.of(key).lines[key] = l
		}
	}
}

func (s *shard) sorted() [][]byte {
	keys, lines := slices.AppendSeq(make([]string, 0, len(s.lines)), maps.Keys(s.lines)), make([][]byte, len(s.lines))
	slices.Sort(keys)
	for i, key := range keys {
		lines[i] = s.lines[key].text
	}
	return lines
}

func (s *shard) text() []byte { return bytes.Join(s.sorted(), nil) }

func (s *shard) digest() string {
	if s.cached == "" {
		s.cached = release.Digest(s.sorted()...)
	}
	return s.cached
}
