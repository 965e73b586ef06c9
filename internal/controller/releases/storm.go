package releases

import (
	"sync/atomic"
	"time"
)

// A commit rewrites whole shards, so in a storm of changes the routes rest between two: until the
// changes stop, or for a few times as long as the last commit took. A lone change never waits.
const (
	stormRest = 3
	maxRest   = time.Second
	maxLull   = 25 * time.Millisecond
)

type storm struct {
	// changed is when the routes were last outdated. It is set without the Gateway's lock.
	changed atomic.Pointer[time.Time]
	// built is when the routes that await their commit were built.
	built time.Time
	// committed is when the last commit ended, and took is its time if more changes came meanwhile.
	committed time.Time
	took      time.Duration
}

func (s *storm) noteChange(now time.Time) { s.changed.Store(&now) }

// noteCommit passes over the commits of other layers, which could make the routes rest for ever.
func (s *storm) noteCommit(now time.Time, more bool) {
	if s.built.IsZero() {
		return
	}
	if s.committed, s.took = now, 0; more {
		s.took = now.Sub(s.built)
	}
	s.built = time.Time{}
}

// rest is how much longer the routes should wait, if above zero.
func (s *storm) rest(now time.Time) time.Duration {
	changed := s.changed.Load()
	if s.took == 0 || changed == nil {
		return 0
	}
	return min(changed.Add(min(s.took/2, maxLull)).Sub(now), s.committed.Add(min(stormRest*s.took, maxRest)).Sub(now))
}
