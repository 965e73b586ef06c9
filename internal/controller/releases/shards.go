package releases

import (
	"bytes"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"github.com/gatewright/gatewright/internal/release"
)

// shardSize is the text that a shard should hold on average: a change rewrites one whole.
const shardSize = 64 << 10

// shards are lines of text, by key.
type shards struct {
	all  []*shard
	home func(key string) int
	size int
	// lastCut is the highest rank among the keys that end a shard, and recut says that others may have to.
	lastCut string
	recut   bool
}

type shard struct {
	lines map[string]line
	// sorted and cached are empty after a change.
	sorted [][]byte
	cached string
}

type line struct {
	text  []byte
	users int
}

func (s *shards) of(key string) *shard {
	if s.all == nil {
		s.spread(1, func(string) int { return 0 })
	}
	return s.all[s.home(key)]
}

func (s *shards) add(key string, text []byte) (differs bool) {
	home := s.of(key)
	old := home.lines[key]
	if differs = !bytes.Equal(old.text, text); differs {
		s.size, home.sorted, home.cached = s.size+len(text)-len(old.text), nil, ""
		old.text = text
	}
	home.lines[key] = line{old.text, old.users + 1}
	s.recut = s.recut || old.users == 0 && rank(key) <= s.lastCut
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
	s.size, home.sorted, home.cached = s.size-len(old.text), nil, ""
	s.recut = s.recut || rank(key) <= s.lastCut
}

func rank(key string) string { return release.Digest([]byte(key)) }

// cut gives each shard a range of keys, so that objects that are written together, as those of one
// namespace are, share few. The keys of lowest rank end the ranges: a restart picks the same
// ones, and a new one moves no other.
func (s *shards) cut(most int) {
	lines := 0
	for _, from := range s.all {
		lines += len(from.lines)
	}
	count := max(1, min(most, lines, s.size/shardSize))
	if count == len(s.all) && !s.recut {
		return
	}
	type ranked struct{ rank, key string }
	keys := make([]ranked, 0, lines)
	for _, from := range s.all {
		for key := range from.lines {
			keys = append(keys, ranked{rank(key), key})
		}
	}
	slices.SortFunc(keys, func(a, b ranked) int { return strings.Compare(a.rank, b.rank) })
	cuts := make([]string, count-1)
	s.lastCut, s.recut = "", false
	for i := range cuts {
		cuts[i], s.lastCut = keys[i].key, keys[i].rank
	}
	slices.Sort(cuts)
	s.spread(count, func(key string) int {
		at, _ := slices.BinarySearch(cuts, key)
		return at
	})
}

// hash keeps each key in one shard for ever, as shards that are not read together need.
func (s *shards) hash(count int) {
	s.spread(count, func(key string) int {
		hash := fnv.New32a()
		hash.Write([]byte(key))
		// FNV's low bits are poorly mixed.
		return int(hash.Sum32()>>8) % count
	})
}

func (s *shards) spread(count int, home func(string) int) {
	old := s.all
	s.all, s.home = make([]*shard, count), home
	for i := range s.all {
		s.all[i] = &shard{lines: map[string]line{}}
	}
	for _, from := range old {
		for key, l := range from.lines {
			s.of(key).lines[key] = l
		}
	}
}

func (s *shard) inOrder() [][]byte {
	if s.sorted == nil {
		keys := slices.AppendSeq(make([]string, 0, len(s.lines)), maps.Keys(s.lines))
		slices.Sort(keys)
		s.sorted = make([][]byte, len(keys))
		for i, key := range keys {
			s.sorted[i] = s.lines[key].text
		}
	}
	return s.sorted
}

func (s *shard) digest() string {
	if s.cached == "" {
		s.cached = release.Digest(s.inOrder()...)
	}
	return s.cached
}
