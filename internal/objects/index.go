package objects

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Index finds objects by keys made from them. Declare one as a package
// variable; a Store builds it on first use.
type Index[T client.Object] struct{ index }

type index struct {
	keys func(client.Object) []string
}

// bucket is in the order of List.
type bucket []client.Object

func byAge(a, b client.Object) int {
	return cmp.Or(cmp.Compare(a.GetCreationTimestamp().Unix(), b.GetCreationTimestamp().Unix()),
		strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
}

// NewIndex makes an Index. The keys must not depend on an object's status.
func NewIndex[T client.Object](keys func(T) []string) *Index[T] {
	return &Index[T]{index{func(obj client.Object) []string { return keys(obj.(T)) }}}
}

// List returns the objects with a key, oldest first and then by namespace and name.
func (ix *Index[T]) List(r *Reader, key string) []T { return list[T](r, &ix.index, key) }

var (
	byNamespace = &index{func(obj client.Object) []string { return []string{obj.GetNamespace()} }}
	everything  = &index{func(client.Object) []string { return []string{""} }}
)

// InNamespace lists a namespace's objects, in the order of Index.List.
func InNamespace[T client.Object](r *Reader, namespace string) []T {
	return list[T](r, byNamespace, namespace)
}

// All lists the cluster's objects, in the order of Index.List.
func All[T client.Object](r *Reader) []T { return list[T](r, everything, "") }

func list[T client.Object](r *Reader, ix *index, key string) []T {
	s := r.root.store
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.kind(reflect.TypeFor[T]())
	r.read(input{of: k, index: ix, name: key})
	members := k.buckets(ix)[key]
	found := make([]T, len(members))
	for i, m := range members {
		found[i] = m.(T)
	}
	return found
}

func (k *kind) buckets(ix *index) map[string]bucket {
	if k.indexes[ix] == nil {
		k.indexes[ix] = map[string]bucket{}
		// In order, each is added at the end of its buckets.
		for _, obj := range slices.SortedFunc(maps.Values(k.objects), byAge) {
			ix.update(k.indexes[ix], nil, obj)
		}
	}
	return k.indexes[ix]
}

// swap puts an object in the place of one with the same keys and age.
func (ix *index) swap(buckets map[string]bucket, obj client.Object) {
	for _, key := range ix.keys(obj) {
		if at, found := slices.BinarySearchFunc(buckets[key], obj, byAge); found {
			buckets[key][at] = obj
		}
	}
}

// update moves an object between buckets and returns the keys that it touched.
func (ix *index) update(buckets map[string]bucket, old, obj client.Object) (touched []string) {
	if old != nil {
		touched = ix.keys(old)
		for _, key := range touched {
			if at, found := slices.BinarySearchFunc(buckets[key], old, byAge); found {
				buckets[key] = slices.Delete(buckets[key], at, at+1)
			}
			if len(buckets[key]) == 0 {
				delete(buckets, key)
			}
		}
	}
	if obj == nil {
		return touched
	}
	for _, key := range ix.keys(obj) {
		if at, found := slices.BinarySearchFunc(buckets[key], obj, byAge); !found {
			buckets[key] = slices.Insert(buckets[key], at, obj)
		}
		touched = append(touched, key)
	}
	return touched
}
