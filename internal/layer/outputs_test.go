package layer

import (
	"slices"
	"testing"
)

func TestReplaceTellsWhatCameAndWent(t *testing.T) {
	byName := map[rune]*Output{'a': {}, 'b': {}, 'c': {}, 'd': {}}
	list := func(names string) (outputs []*Output) {
		for _, name := range names {
			outputs = append(outputs, byName[name])
		}
		return outputs
	}
	var outputs Outputs
	for _, step := range []struct{ next, added, removed string }{
		{"ab", "ab", ""}, {"abc", "c", ""}, {"cab", "", ""}, {"aa-b", "", "c"}, {"da", "d", "b"}, {"d", "", "a"}, {"", "", "d"},
	} {
		next := list(step.next)
		added, removed := outputs.Replace(next)
		if clear(next); !slices.Equal(added, list(step.added)) || !slices.Equal(removed, list(step.removed)) {
			t.Errorf("%+v: %d added, %d removed", step, len(added), len(removed))
		}
	}
}
