package objects

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Loader fetches whole objects of one kind.
type Loader struct {
	// Get returns nil for an object that is gone.
	Get func(types.NamespacedName) (client.Object, error)
	// List passes on each object of a namespace. It is optional.
	List func(namespace string, each func(client.Object)) error
}

// A run loads its first few objects as it meets them. The rest it puts off, loads
// together, and then repeats the steps that wanted them: thousands in turn would take minutes.
const (
	loadsInTurn   = 4
	loadsTogether = 16
	// A namespace is listed for this many objects, unless they are under a listedShare of their kind.
	worthAList  = 64
	listedShare = 8
)

var errPutOff = errors.New("the object is not loaded yet")

// loads are those of one pass of a Root.
type loads struct {
	met    int
	putOff map[batch]announcements
}

type batch struct {
	of        *kind
	namespace string
}

// announcements have, by name, the metadata that an object had before it was fetched.
type announcements map[string]client.Object

// load returns the whole of an announced object. It is called with the Store's lock.
func (r *Reader) load(k *kind, name types.NamespacedName) (client.Object, error) {
	if obj := k.loaded[name]; obj != nil {
		return obj, nil
	}
	s, loads, announced := r.root.store, &r.root.loads, k.objects[name]
	if loads.met++; loads.met <= loadsInTurn {
		s.mu.Unlock()
		defer s.mu.Lock()
		return s.fetch(k, announced)
	}
	if loads.putOff == nil {
		loads.putOff = map[batch]announcements{}
	}
	in := batch{k, name.Namespace}
	if loads.putOff[in] == nil {
		loads.putOff[in] = announcements{}
	}
	loads.putOff[in][name.Name] = announced
	return nil, errPutOff
}

func (s *Store) fetch(k *kind, announced client.Object) (client.Object, error) {
	obj, err := k.loader.Get(client.ObjectKeyFromObject(announced))
	if obj != nil {
		s.keep(k, announced, obj)
	}
	return obj, err
}

// keep drops an object that has changed since it was announced, or that nothing reads any more.
func (s *Store) keep(k *kind, announced, obj client.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := client.ObjectKeyFromObject(announced)
	if _, read := s.readers[input{of: k, scope: name.Namespace, name: name.Name}]; read && k.objects[name] == announced {
		k.loaded[name] = obj
	}
}

func (s *Store) fetchAll(batches map[batch]announcements) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(loadsTogether)
	start := func(call func() error) {
		group.Go(func() error {
			if failed.Err() != nil {
				return nil
			}
			return call()
		})
	}
	for in, wanted := range batches {
		if s.worthListing(in.of, len(wanted)) {
			start(func() error {
				return in.of.loader.List(in.namespace, func(obj client.Object) {
					if announced := wanted[obj.GetName()]; announced != nil {
						s.keep(in.of, announced, obj)
					}
				})
			})
			continue
		}
		for _, announced := range wanted {
			start(func() error {
				_, err := s.fetch(in.of, announced)
				return err
			})
		}
	}
	return group.Wait()
}

func (s *Store) worthListing(k *kind, wanted int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return k.loader.List != nil && wanted >= max(worthAList, len(k.objects)/listedShare)
}
