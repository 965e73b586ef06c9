package releases

import (
	"testing"
	"time"
)

func TestOnlyAStormWaits(t *testing.T) {
	const ms = time.Millisecond
	at := func(d time.Duration) time.Time { return time.Unix(1000, 0).Add(d) }
	for name, c := range map[string]struct {
		more          bool
		took, changed time.Duration
		now, want     time.Duration
	}{
		"a lone change":           {took: 100 * ms, changed: 5 * ms, now: 5 * ms},
		"changes that go on":      {more: true, took: 100 * ms, changed: 50 * ms, now: 50 * ms, want: maxLull},
		"changes that have ended": {more: true, took: 100 * ms, changed: 50 * ms, now: 50*ms + maxLull},
		"a quick commit":          {more: true, took: 8 * ms, want: 4 * ms},
		"changes without end":     {more: true, took: 100 * ms, changed: 300 * ms, now: 300 * ms},
		"a slow commit":           {more: true, took: time.Minute, changed: maxRest, now: maxRest},
	} {
		s := storm{built: at(-c.took)}
		s.noteCommit(at(0), c.more)
		s.noteCommit(at(c.now), true) // another layer's
		s.noteChange(at(c.changed))
		if got := max(0, s.rest(at(c.now))); got != c.want {
			t.Errorf("%s: the routes rest %v, want %v", name, got, c.want)
		}
	}
}
