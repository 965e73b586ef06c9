package objects

import (
	"errors"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A run loads its first few objects as it meets them. The rest it puts off, loads
// together, and then repeats the steps that wanted them: thousands in turn would take minutes.
const (
	loadsInTurn   = 4
	loadsTogether = 16
)

var errPutOff = errors.New("the object is not loaded yet")

// loads are those of one pass of a Root.
type loads struct {
	done   int
	putOff map[input]bool
}

// load returns the whole of an announced object. It is called with the Store's lock.
func (r *Reader) load(k *kind, name types.NamespacedName) (client.Object, error) {
	if obj := k.loaded[name]; obj != nil {
		return obj, nil
	}
	loads := &r.root.loads
	if loads.done++; loads.done <= loadsInTurn {
		return r.root.store.fetch(k, name)
	}
	if loads.putOff == nil {
		loads.putOff = map[input]bool{}
	}
	loads.putOff[input{of: k, scope: name.Namespace, name: name.Name}] = true
	return nil, errPutOff
}

// fetch is called with the lock, and lets go of it meanwhile.
func (s *Store) fetch(k *kind, name types.NamespacedName) (client.Object, error) {
	announced := k.objects[name]
	s.mu.Unlock()
	obj, err := k.load(name)
	s.mu.Lock()
	if _, read := s.readers[input{of: k, scope: name.Namespace, name: name.Name}]; read && obj != nil && k.objects[name] == announced {
		k.loaded[name] = obj
	}
	return obj, err
}

func (s *Store) fetchAll(wanted map[input]bool) error {
	var group errgroup.Group
	var failed bool
	group.SetLimit(loadsTogether)
	for in := range wanted {
		group.Go(func() error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if failed {
				return nil
			}
			_, err := s.fetch(in.of, types.NamespacedName{Namespace: in.scope, Name: in.name})
			failed = failed || err != nil
			return err
		})
	}
	return group.Wait()
}
