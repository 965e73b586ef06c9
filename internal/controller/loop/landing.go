package loop

import (
	"math"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Landing knows the Gateways whose last change is on its way to the pods. Status writes give
// way to those. They do not during a storm of changes, which would leave them all to its end.
type Landing struct {
	mu       sync.Mutex
	gateways map[types.NamespacedName]landing
}

type landing struct {
	sequence int64
	over     chan struct{}
}

// giveWay is the most that one write waits, so that no stream of changes can starve status.
const giveWay = 500 * time.Millisecond

// Begin notes a change that has no release yet.
func (l *Landing) Begin(gateway types.NamespacedName) { l.Committed(gateway, math.MaxInt64) }

// Cancel is for a change that failed, or is no longer the last.
func (l *Landing) Cancel(gateway types.NamespacedName) { l.Served(gateway, math.MaxInt64) }

// Committed notes the release of the last change.
func (l *Landing) Committed(gateway types.NamespacedName, sequence int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.gateways == nil {
		l.gateways = map[types.NamespacedName]landing{}
	}
	over := l.gateways[gateway].over
	if over == nil {
		over = make(chan struct{})
	}
	l.gateways[gateway] = landing{sequence, over}
}

// Served notes that the pods are no longer waited for, up to a sequence.
func (l *Landing) Served(gateway types.NamespacedName, sequence int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now, found := l.gateways[gateway]; found && now.sequence <= sequence {
		close(now.over)
		delete(l.gateways, gateway)
	}
}

// GiveWay waits for a moment while any of the Gateways is landing.
func (l *Landing) GiveWay(gateways ...types.NamespacedName) {
	deadline := time.Now().Add(giveWay)
	for _, gateway := range gateways {
		l.mu.Lock()
		now, found := l.gateways[gateway]
		l.mu.Unlock()
		if found {
			select {
			case <-now.over:
			case <-time.After(time.Until(deadline)):
			}
		}
	}
}
