package releases

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func addLine(s *shards, key string) { s.add(key, []byte(key+strings.Repeat(" ", 500)+"\n")) }

func digests(s *shards) (all []string) {
	s.cut(32)
	for _, one := range s.all {
		all = append(all, one.digest())
	}
	return all
}

func TestShardsDependOnTheirLinesAlone(t *testing.T) {
	var grown shards
	present, random := map[string]bool{}, rand.New(rand.NewPCG(1, 2))
	for range 300 {
		for range 1 + random.IntN(40) {
			if key := fmt.Sprint("route ", random.IntN(3000)); present[key] {
				grown.remove(key)
				delete(present, key)
			} else {
				addLine(&grown, key)
				present[key] = true
			}
		}
		var cold shards
		for key := range present {
			addLine(&cold, key)
		}
		if got, want := digests(&grown), digests(&cold); !slices.Equal(got, want) {
			t.Fatalf("with %d lines, a restart would write %v in place of %v", len(present), want, got)
		}
	}
}

func TestLinesOfOneNamespaceRewriteFewShards(t *testing.T) {
	var s shards
	for i := range 5000 {
		addLine(&s, fmt.Sprintf("route team-%d/app-%d", i%50, i))
	}
	before := digests(&s)
	for i := range 100 {
		addLine(&s, fmt.Sprint("route team-25b/app-", i))
	}
	rewritten := slices.DeleteFunc(digests(&s), func(digest string) bool { return slices.Contains(before, digest) })
	if len(before) != 32 || len(rewritten) == 0 || len(rewritten) > 6 {
		t.Errorf("100 new lines rewrite %d of %d shards", len(rewritten), len(before))
	}
}
