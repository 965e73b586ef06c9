package statuses

import (
	"k8s.io/client-go/util/workqueue"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/status"
)

// lanes orders a work queue. What is said under each Gateway has a lane, and the lanes
// take turns, so that one Gateway's thousands of writes do not hold up another's few.
type lanes struct {
	board *status.Board

	// An object that has changed lanes leaves an entry behind, which Pop passes over.
	entries map[model.Ref][]model.Ref
	laneOf  map[model.Ref]model.Ref
	turns   []model.Ref
}

// Clients wait for a Gateway's address, which must not queue behind its own routes either.
var gatewaysLane = model.Ref{Kind: "Gateway"}

func newQueue(name string, board *status.Board, limiter workqueue.TypedRateLimiter[model.Ref]) workqueue.TypedRateLimitingInterface[model.Ref] {
	queue := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[model.Ref]{Name: name, Queue: &lanes{board: board}})
	return workqueue.NewTypedRateLimitingQueueWithConfig(limiter, workqueue.TypedRateLimitingQueueConfig[model.Ref]{
		DelayingQueue: workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[model.Ref]{Name: name, Queue: queue}),
	})
}

func (l *lanes) Len() int { return len(l.laneOf) }

// Touch moves a waiting object whose Gateway has become known.
func (l *lanes) Touch(object model.Ref) { l.Push(object) }

func (l *lanes) Push(object model.Ref) {
	lane := gatewaysLane
	if object.Kind != gatewaysLane.Kind {
		lane = l.board.GatewayOf(object)
	}
	if l.waitsIn(lane, object) {
		return
	}
	if l.Len() == 0 {
		l.entries, l.laneOf = map[model.Ref][]model.Ref{}, map[model.Ref]model.Ref{}
	}
	if len(l.entries[lane]) == 0 {
		l.turns = append(l.turns, lane)
	}
	l.entries[lane], l.laneOf[object] = append(l.entries[lane], object), lane
}

func (l *lanes) Pop() model.Ref {
	for {
		lane := l.turns[0]
		object := l.entries[lane][0]
		l.turns, l.entries[lane] = l.turns[1:], l.entries[lane][1:]
		if len(l.entries[lane]) > 0 {
			l.turns = append(l.turns, lane)
		}
		if l.waitsIn(lane, object) {
			if delete(l.laneOf, object); l.Len() == 0 {
				// A map keeps the room that a storm took.
				*l = lanes{board: l.board}
			}
			return object
		}
	}
}

func (l *lanes) waitsIn(lane, object model.Ref) bool {
	now, waits := l.laneOf[object]
	return waits && now == lane
}
