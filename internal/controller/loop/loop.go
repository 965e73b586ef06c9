// Package loop connects the object store to controller-runtime: a reconciler is
// asked about a Gateway whenever something that it last read for it changes.
package loop

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/objects"
	"github.com/gatewright/gatewright/internal/status"
)

// Env is what all reconcilers share.
type Env struct {
	Store   *objects.Store
	Options *layer.Options
	Board   *status.Board
	Landing Landing
	// Layers has the most parts of each layer, by name.
	Layers map[string]int
	// Synced is closed once the Store holds the whole cluster.
	Synced chan struct{}

	mu    sync.Mutex
	loops []*Loop
}

// Announce tells every Loop of a Gateway that is new, changed or gone.
func (e *Env) Announce(gateway types.NamespacedName, gone bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, l := range e.loops {
		l.Changed(ctrl.Request{NamespacedName: gateway}, gone)
	}
}

// Queue is a source of requests for one controller. It holds them back until
// the controller runs and the Store is whole: a reconciler that saw half the
// cluster would take routes away.
type Queue[R comparable] struct {
	synced <-chan struct{}
	mu     sync.Mutex
	early  map[R]bool
	queue  workqueue.TypedRateLimitingInterface[R]
}

// NewQueue makes a Queue.
func NewQueue[R comparable](env *Env) *Queue[R] {
	return &Queue[R]{synced: env.Synced, early: map[R]bool{}}
}

// Add asks for a reconcile. It does not block.
func (q *Queue[R]) Add(request R) { q.Changed(request, false) }

// Changed is Add for an object that may be gone. A controller that has not begun has
// nothing of it to clear away, and on a standby such requests would pile up for ever.
func (q *Queue[R]) Changed(request R, gone bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.queue != nil:
		q.queue.Add(request)
	case gone:
		delete(q.early, request)
	default:
		q.early[request] = true
	}
}

// Source is for the controller to watch.
func (q *Queue[R]) Source() source.TypedSource[R] {
	return source.TypedFunc[R](func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[R]) error {
		select {
		case <-q.synced:
		case <-ctx.Done():
			return nil
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		q.queue = queue
		for request := range q.early {
			queue.Add(request)
		}
		q.early = nil
		return nil
	})
}

// Loop is a Queue of Gateways.
type Loop struct {
	*Queue[ctrl.Request]
	env *Env

	mu    sync.Mutex
	roots map[ctrl.Request]*objects.Root
}

// New makes a Loop. Call it before the manager starts.
func New(env *Env) *Loop {
	l := &Loop{Queue: NewQueue[ctrl.Request](env), env: env, roots: map[ctrl.Request]*objects.Root{}}
	env.mu.Lock()
	defer env.mu.Unlock()
	env.loops = append(env.loops, l)
	return l
}

// Read runs f for a Gateway, and has it reconciled again when anything that f
// read changes. For one that is gone or not ours, it returns nil without running f.
func Read[V any](l *Loop, request ctrl.Request, f func(*objects.Reader, *layer.Gateway) V) (V, *layer.Gateway, error) {
	l.mu.Lock()
	root := l.roots[request]
	if root == nil {
		root = l.env.Store.NewRoot(func() { l.Add(request) })
		l.roots[request] = root
	}
	l.mu.Unlock()

	var gw *layer.Gateway
	result, err := objects.Run(root, func(r *objects.Reader) (result V) {
		if gw = layer.Find(r, request.NamespacedName, l.env.Options, nil); gw != nil {
			result = f(r, gw)
		}
		return result
	})
	if gw == nil && err == nil {
		root.Close()
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.roots, request)
	}
	return result, gw, err
}
