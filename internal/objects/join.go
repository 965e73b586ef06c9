package objects

import (
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Among returns, once each and in no order, the objects with one key, or with any
// that is a fact of a topic. Other objects and facts do not outdate the reader.
func (ix *Index[T]) Among(r *Reader, topic, key string) (found []T) {
	s := r.root.store
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kind(reflect.TypeFor[T]())
	s.joins[&ix.index] = k
	r.read(input{of: k, index: &ix.index, name: key})
	r.read(input{of: k, index: &ix.index, scope: topic})
	buckets, seen := k.buckets(&ix.index), map[client.Object]bool{}
	add := func(key string) {
		for _, obj := range buckets[key] {
			if !seen[obj] {
				seen[obj], found = true, append(found, obj.(T))
			}
		}
	}
	add(key)
	for _, key := range s.topics[topic].keys {
		add(key)
	}
	return found
}

func (s *Store) joinedObjectChanged(ix *index, key string) {
	k := s.joins[ix]
	if k == nil {
		return
	}
	for name, t := range s.topics {
		if t.facts[key].times > 0 {
			s.invalidate(input{of: k, index: ix, scope: name})
		}
	}
}

func (s *Store) joinedFactChanged(f Fact) {
	for ix, k := range s.joins {
		if len(k.indexes[ix][f.Key]) > 0 {
			s.invalidate(input{of: k, index: ix, scope: f.Topic})
		}
	}
}
