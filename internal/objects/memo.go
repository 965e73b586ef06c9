package objects

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Root is a computation that is run again and again, by one goroutine at a time.
type Root struct {
	store   *Store
	top     *Reader
	changed func()
	err     error
	loads   loads
}

// Reader is one step of a computation. It remembers what the step read, and
// its result until one of those things changes.
type Reader struct {
	root     *Root
	parent   *Reader
	inputs   []input
	stale    atomic.Bool // set under the Store's lock, which guards inputs too
	run      uint32
	seenIn   uint32 // the parent's run that last asked for this step
	asked    uint32 // how many children this run has asked for
	children map[memoKey]*Reader
	// Most runs ask for their steps in the order of the last one, so first and next spare a long list
	// its lookups. expected is the link to the step that this run is likely to ask for now.
	key         memoKey
	first, next *Reader
	expected    **Reader
	given       any
	result      any
	stop        context.CancelFunc
}

type memoKey struct {
	of          reflect.Type
	scope, name string
}

// NewRoot makes a Root. changed is called when its last result is outdated; it
// must not block or use the Store.
func (s *Store) NewRoot(changed func()) *Root {
	root := &Root{store: s, changed: changed}
	root.top = &Reader{root: root}
	root.top.stale.Store(true)
	return root
}

// Run computes f, reusing the steps whose inputs have not changed. An error
// means that an object could not be loaded, and the result must not be used.
func Run[V any](root *Root, f func(*Reader) V) (V, error) {
	for {
		root.err, root.loads = nil, loads{}
		result := compute(root.top, f)
		if root.err != nil || root.loads.putOff == nil {
			return result, root.err
		}
		if err := root.store.fetchAll(root.loads.putOff); err != nil {
			return result, err
		}
	}
}

// Stale says whether the last result of Run is outdated, or there is none.
func (root *Root) Stale() bool { return root.top.stale.Load() }

// Close forgets all that the Root read and computed.
func (root *Root) Close() {
	root.store.mu.Lock()
	defer root.store.mu.Unlock()
	root.top.drop()
}

// Memo returns f's last result for this key, unless given, or something that f
// read, has changed. f may use nothing from outside but given and constants.
func Memo[G comparable, V any](r *Reader, key string, given G, f func(*Reader) V) V {
	return memo(r, memoKey{of: reflect.TypeFor[V](), name: key}, given, f)
}

// Each is Memo for every object of a list. It leaves out zero results.
// One Reader can have one Each for a type of object.
func Each[T client.Object, G, V comparable](r *Reader, list []T, given G, f func(*Reader, T) V) []V {
	return EachGiven(r, list, func(T) G { return given }, f)
}

// EachGiven is Each where what f is given differs between objects.
func EachGiven[T client.Object, G, V comparable](r *Reader, list []T, given func(T) G, f func(*Reader, T) V) []V {
	results := make([]V, 0, len(list))
	var zero V
	for _, listed := range list {
		namespace, name := listed.GetNamespace(), listed.GetName()
		result := memo(r, memoKey{reflect.TypeFor[T](), namespace, name}, given(listed), func(r *Reader) V {
			if obj, found := Get[T](r, namespace, name); found {
				return f(r, obj)
			}
			return zero
		})
		if result != zero {
			results = append(results, result)
		}
	}
	return results
}

// Same returns a pointer to value, and the same pointer for as long as the values
// for this key are equal. It spares the work that follows from a new result.
func Same[V any](r *Reader, key string, value V) *V {
	last := memo(r, memoKey{reflect.TypeFor[V](), "same", key}, true, func(*Reader) **V { return new(*V) })
	if *last == nil || !reflect.DeepEqual(*last, &value) {
		*last = &value
	}
	return *last
}

// Keep returns a value that lives for as long as each run of r asks for the same
// key, for work that goes on in the background. ctx ends when the value is
// dropped, and wake has r run again.
func Keep[V any](r *Reader, key string, start func(ctx context.Context, wake func()) V) V {
	return memo(r, memoKey{reflect.TypeFor[V](), "keep", key}, true, func(kept *Reader) V {
		ctx, stop := context.WithCancel(context.Background())
		kept.stop = stop
		return start(ctx, func() {
			r.root.store.mu.Lock()
			defer r.root.store.mu.Unlock()
			if ctx.Err() == nil {
				r.outdate()
			}
		})
	})
}

func (r *Reader) step(key memoKey) *Reader {
	child := *r.expected
	if child == nil || child.key != key {
		child = r.children[key]
	}
	if child == nil {
		if r.children == nil {
			r.children = map[memoKey]*Reader{}
		}
		child = &Reader{root: r.root, parent: r, key: key}
		child.stale.Store(true)
		r.children[key] = child
	}
	*r.expected, r.expected = child, &child.next
	if child.seenIn != r.run {
		child.seenIn, r.asked = r.run, r.asked+1
	}
	return child
}

func memo[G comparable, V any](r *Reader, key memoKey, given G, f func(*Reader) V) V {
	child := r.step(key)
	if last, same := child.given.(G); child.stale.Load() || !same || last != given {
		child.given, child.result = given, compute(child, f)
	}
	result, _ := child.result.(V)
	return result
}

func compute[V any](r *Reader, f func(*Reader) V) V {
	s := r.root.store
	s.mu.Lock()
	before := r.inputs
	r.inputs = nil
	r.stale.Store(false)
	s.mu.Unlock()
	r.run, r.asked, r.expected = r.run+1, 0, &r.first

	// Deferred, so that a step that panics is not taken for done.
	finished := false
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !finished {
			r.stale.Store(true)
		}
		if r.unread(before); int(r.asked) == len(r.children) {
			return
		}
		for key, child := range r.children {
			if child.seenIn != r.run {
				child.drop()
				delete(r.children, key)
			}
		}
	}()
	result := f(r)
	finished = true
	return result
}

func (r *Reader) fail(err error) {
	if !errors.Is(err, errPutOff) {
		r.root.err = err
	}
	r.root.store.mu.Lock()
	defer r.root.store.mu.Unlock()
	r.markStale()
}

// The rest run under the Store's lock.

// readers are the steps that read one input. Most inputs have one, which needs no map.
type readers struct {
	one  *Reader
	more map[*Reader]struct{}
}

func (r *Reader) read(in input) {
	r.inputs = append(r.inputs, in)
	all := r.root.store.readers[in]
	switch {
	case all.one == r:
		return
	case all.one == nil:
		delete(all.more, r)
		all.one = r
	case all.more == nil:
		all.more = map[*Reader]struct{}{r: {}}
	default:
		all.more[r] = struct{}{}
	}
	r.root.store.readers[in] = all
}

// unread stops following those of the inputs that r no longer reads.
func (r *Reader) unread(inputs []input) {
	s, now := r.root.store, r.inputs
	// Most runs read what the last one did.
	for len(inputs) > 0 && len(now) > 0 && inputs[0] == now[0] {
		inputs, now = inputs[1:], now[1:]
	}
	if len(inputs) == 0 {
		return
	}
	kept := sets.New(r.inputs...)
	for _, in := range inputs {
		if kept.Has(in) {
			continue
		}
		all := s.readers[in]
		delete(all.more, r)
		if all.one == r {
			all.one = nil
		}
		if all.one != nil || len(all.more) > 0 {
			s.readers[in] = all
			continue
		}
		delete(s.readers, in)
		if in.of != nil && in.index == nil {
			delete(in.of.loaded, types.NamespacedName{Namespace: in.scope, Name: in.name})
		}
	}
}

func (r *Reader) drop() {
	before := r.inputs
	r.inputs = nil
	r.stale.Store(true)
	r.unread(before)
	for _, child := range r.children {
		child.drop()
	}
	// A sibling may still link to it, and must neither take it up nor keep its result alive.
	r.children, r.key, r.first, r.next, r.given, r.result = nil, memoKey{}, nil, nil, nil, nil
	if r.stop != nil {
		r.stop()
	}
}

func (r *Reader) markStale() {
	for step := r; step != nil; step = step.parent {
		step.stale.Store(true)
	}
}

func (r *Reader) outdate() {
	r.markStale()
	r.root.changed()
}

func (s *Store) invalidate(in input) {
	all := s.readers[in]
	if all.one != nil {
		all.one.outdate()
	}
	for r := range all.more {
		r.outdate()
	}
}
