// Package objects holds Kubernetes objects for translation to read, and
// remembers who read what. A change then redoes only the work that used the
// changed object, with no watch or index written by hand for it.
package objects

import (
	"maps"
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Store is safe for concurrent use. Nobody may modify an object in it.
type Store struct {
	mu      sync.Mutex
	kinds   map[reflect.Type]*kind
	topics  map[string]topic
	readers map[input]readers
	// joins are the indexes that are read by Among, with their kinds.
	joins map[*index]*kind
}

type kind struct {
	objects map[types.NamespacedName]client.Object
	indexes map[*index]map[string]bucket
	// With a loader, objects holds metadata only, and loaded what is being read.
	loader Loader
	loaded map[types.NamespacedName]client.Object
	start  func() error
}

// input is something that can be read: an object, an index key, a fact, or an index joined with a topic.
type input struct {
	of          *kind
	index       *index
	scope, name string
}

// NewStore makes an empty Store.
func NewStore() *Store {
	return &Store{kinds: map[reflect.Type]*kind{}, topics: map[string]topic{}, readers: map[input]readers{}, joins: map[*index]*kind{}}
}

func (s *Store) kind(t reflect.Type) *kind {
	k := s.kinds[t]
	if k == nil {
		k = &kind{objects: map[types.NamespacedName]client.Object{}, indexes: map[*index]map[string]bucket{}}
		s.kinds[t] = k
	}
	return k
}

// LoadOnDemand keeps objects like example in memory only while something reads
// them. They are announced by their metadata, through PutAs, and cannot be listed.
func (s *Store) LoadOnDemand(example client.Object, loader Loader) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kind(reflect.TypeOf(example))
	k.loader, k.loaded = loader, map[types.NamespacedName]client.Object{}
}

// StartOnDemand has start called before each Get of an object like example,
// so that a kind that few need is not watched until one does.
func (s *Store) StartOnDemand(example client.Object, start func() error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kind(reflect.TypeOf(example)).start = start
}

// Put adds or replaces an object, and says whether more than its status changed.
func (s *Store) Put(obj client.Object) bool { return s.PutAs(obj, obj) }

// PutAs is Put for an object that stands for one of example's type.
func (s *Store) PutAs(example, obj client.Object) bool {
	return s.replace(example, client.ObjectKeyFromObject(obj), obj)
}

// Delete removes the object of example's type with the given name.
func (s *Store) Delete(example client.Object, name types.NamespacedName) {
	s.replace(example, name, nil)
}

// Peek returns an object, or nil, without remembering the reader or loading anything.
func (s *Store) Peek(example client.Object, name types.NamespacedName) client.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kind(reflect.TypeOf(example)).objects[name]
}

// PeekAll is Peek for a whole namespace or, with none, the cluster.
func (s *Store) PeekAll(example client.Object, namespace string) (all []client.Object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, obj := range s.kind(reflect.TypeOf(example)).objects {
		if namespace == "" || name.Namespace == namespace {
			all = append(all, obj)
		}
	}
	return all
}

func (s *Store) replace(example client.Object, name types.NamespacedName, obj client.Object) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kind(reflect.TypeOf(example))
	old := k.objects[name]
	if obj == nil {
		delete(k.objects, name)
	} else {
		k.objects[name] = obj
	}
	if old != nil && obj != nil && sameIntent(old, obj) {
		for ix, buckets := range k.indexes {
			ix.swap(buckets, obj)
		}
		return false
	}
	delete(k.loaded, name)
	s.invalidate(input{of: k, scope: name.Namespace, name: name.Name})
	for ix, buckets := range k.indexes {
		for _, key := range ix.update(buckets, old, obj) {
			s.invalidate(input{of: k, index: ix, name: key})
			s.joinedObjectChanged(ix, key)
		}
	}
	return true
}

// sameIntent relies on the generation, which a status write leaves alone.
// Kinds that have none, such as Service, count every write.
func sameIntent(a, b client.Object) bool {
	if a.GetGeneration() == 0 {
		return a.GetResourceVersion() != "" && a.GetResourceVersion() == b.GetResourceVersion()
	}
	return a.GetGeneration() == b.GetGeneration() && a.GetUID() == b.GetUID() && byAge(a, b) == 0 &&
		maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

// Get returns the object with the given name. T is a pointer type.
func Get[T client.Object](r *Reader, namespace, name string) (T, bool) {
	obj, err := r.get(reflect.TypeFor[T](), types.NamespacedName{Namespace: namespace, Name: name})
	if err != nil {
		r.fail(err)
	}
	typed, found := obj.(T)
	return typed, found
}

// GetLike is Get for a type that is known only at run time. It returns nil for no object.
func GetLike(r *Reader, example client.Object, namespace, name string) client.Object {
	obj, err := r.get(reflect.TypeOf(example), types.NamespacedName{Namespace: namespace, Name: name})
	if err != nil {
		r.fail(err)
	}
	return obj
}

func (r *Reader) get(t reflect.Type, name types.NamespacedName) (client.Object, error) {
	s := r.root.store
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kind(t)
	if k.start != nil {
		s.mu.Unlock()
		err := k.start()
		s.mu.Lock()
		if err != nil {
			return nil, err
		}
	}
	r.read(input{of: k, scope: name.Namespace, name: name.Name})
	if announced := k.objects[name]; k.loader.Get == nil || announced == nil {
		return announced, nil
	}
	return r.load(k, name)
}
