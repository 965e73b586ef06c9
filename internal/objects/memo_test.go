package objects_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gatewright/gatewright/internal/objects"
)

func meta(name string, generation int64) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: "ns", Name: name, Generation: generation}
}

func pod(name string, generation int64, secret string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: meta(name, generation), Spec: corev1.PodSpec{Hostname: secret}}
}

// fixture has one step for each Pod, which reads the Secret that the Pod names.
type fixture struct {
	store        *objects.Store
	root         *objects.Root
	computed     []string
	wakes, loads int
	failure      error
}

func newFixture() *fixture {
	f := &fixture{store: objects.NewStore()}
	f.root = f.store.NewRoot(func() { f.wakes++ })
	f.store.LoadOnDemand(&corev1.Secret{}, objects.Loader{Get: func(name types.NamespacedName) (client.Object, error) {
		if f.loads++; f.failure != nil {
			return nil, f.failure
		}
		return &corev1.Secret{Type: corev1.SecretType(fmt.Sprint(name.Name, f.loads))}, nil
	}})
	return f
}

func (f *fixture) announce(name string) {
	f.store.PutAs(&corev1.Secret{}, &metav1.PartialObjectMetadata{ObjectMeta: meta(name, 0)})
}

func (f *fixture) run() ([]string, error) {
	f.computed, f.wakes = nil, 0
	return objects.Run(f.root, func(r *objects.Reader) []string {
		return objects.Each(r, objects.InNamespace[*corev1.Pod](r, "ns"), true, func(r *objects.Reader, p *corev1.Pod) string {
			f.computed = append(f.computed, p.Name)
			if secret, found := objects.Get[*corev1.Secret](r, "ns", p.Spec.Hostname); found {
				return p.Name + ":" + string(secret.Type)
			}
			return p.Name
		})
	})
}

func (f *fixture) expect(t *testing.T, computed []string, result ...string) {
	t.Helper()
	if got, err := f.run(); err != nil || !slices.Equal(got, result) || !slices.Equal(f.computed, computed) {
		t.Fatalf("got %v, %v after computing %v; want %v after %v", got, err, f.computed, result, computed)
	}
}

func TestWorkFollowsTheChange(t *testing.T) {
	f := newFixture()
	f.store.Put(pod("b", 1, "key"))
	f.store.Put(pod("a", 1, "other"))
	f.expect(t, []string{"a", "b"}, "a", "b")

	f.announce("unrelated")
	f.store.Put(pod("a", 1, "other"))
	if f.wakes != 0 || f.loads != 0 || f.root.Stale() {
		t.Fatalf("an unrelated Secret and a status write caused %d wakes and %d loads", f.wakes, f.loads)
	}
	f.announce("key")
	if f.wakes == 0 || !f.root.Stale() {
		t.Fatal("a Secret that was looked for woke nobody")
	}
	f.expect(t, []string{"b"}, "a", "b:key1")
	f.store.Put(pod("a", 2, "key"))
	f.expect(t, []string{"a"}, "a:key1", "b:key1")

	// Once nobody reads the Secret, it is neither followed nor held.
	f.store.Delete(&corev1.Pod{}, types.NamespacedName{Namespace: "ns", Name: "b"})
	f.store.Put(pod("a", 3, "other"))
	f.expect(t, []string{"a"}, "a")
	f.store.Put(pod("a", 4, "key"))
	f.expect(t, []string{"a"}, "a:key2")
}

func TestAFailedLoadIsNotRemembered(t *testing.T) {
	f := newFixture()
	f.announce("key")
	f.store.Put(pod("a", 1, "key"))
	f.failure = errors.New("away")
	if _, err := f.run(); !errors.Is(err, f.failure) || !f.root.Stale() {
		t.Fatalf("got %v", err)
	}
	f.failure = nil
	f.expect(t, []string{"a"}, "a:key2")
}

func TestFactsAreCounted(t *testing.T) {
	store, fact := objects.NewStore(), []objects.Fact{{Topic: "t", Key: "k"}}
	root := store.NewRoot(func() {})
	for i, step := range []struct {
		stated, withdrawn []objects.Fact
		stale, holds      bool
	}{{fact, nil, true, true}, {fact, nil, false, true}, {fact, fact, false, true}, {nil, fact, false, true}, {nil, fact, true, false}} {
		store.Publish(step.stated, step.withdrawn)
		stale := root.Stale()
		if holds, _ := objects.Run(root, func(r *objects.Reader) bool { return objects.Holds(r, fact[0]) }); stale != step.stale || holds != step.holds {
			t.Errorf("step %d: stale %v, holds %v", i, stale, holds)
		}
	}
}

func TestAnIndexJoinedWithATopicFollowsBoth(t *testing.T) {
	store := objects.NewStore()
	root, byKeys := store.NewRoot(func() {}), objects.NewIndex(func(p *corev1.Pod) []string { return strings.Fields(p.Spec.NodeName) })
	put := func(name string, generation int64, keys string) func() {
		return func() {
			store.Put(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: generation}, Spec: corev1.PodSpec{NodeName: keys}})
		}
	}
	fact := func(topic, key string) []objects.Fact { return []objects.Fact{{Topic: topic, Key: key}} }
	for i, step := range []struct {
		do    func()
		stale bool
		want  string
	}{
		{func() {}, true, ""},
		{put("early", 1, "a b"), false, ""},
		{func() { store.Publish(fact("other", "a"), nil) }, false, ""},
		{func() { store.Publish(fact("t", "a"), nil) }, true, "early"},
		{func() { store.Publish(fact("t", "b"), nil) }, true, "early"},
		{func() { store.Publish(fact("t", "c"), nil) }, false, "early"},
		{put("late", 1, "c"), true, "early late"},
		{put("late", 2, "d"), true, "early"},
		{put("late", 3, "own a"), true, "early late"},
		{func() { store.Publish(nil, fact("t", "a")) }, true, "early late"},
		{func() { store.Publish(nil, fact("t", "b")) }, true, "late"},
		{put("early", 2, "a"), false, "late"},
	} {
		step.do()
		stale := root.Stale()
		found, _ := objects.Run(root, func(r *objects.Reader) (names []string) {
			for _, p := range byKeys.Among(r, "t", "own") {
				names = append(names, p.Name)
			}
			return names
		})
		if slices.Sort(found); stale != step.stale || strings.Join(found, " ") != step.want {
			t.Errorf("step %d: stale %v, found %v", i, stale, found)
		}
	}
}

func TestATopicListsTheFactsThatHold(t *testing.T) {
	store := objects.NewStore()
	facts := func(keys string) (all []objects.Fact) {
		for _, key := range keys {
			all = append(all, objects.Fact{Topic: "t", Key: string(key)})
		}
		return all
	}
	for _, step := range []struct{ stated, withdrawn, want string }{
		{"abcdd", "", "abcd"}, {"", "a", "bcd"}, {"e", "d", "bcde"}, {"", "de", "bc"}, {"a", "c", "ab"}, {"", "ab", ""},
	} {
		store.Publish(facts(step.stated), facts(step.withdrawn))
		keys, _ := objects.Run(store.NewRoot(func() {}), func(r *objects.Reader) []string { return objects.Facts(r, "t") })
		if slices.Sort(keys); strings.Join(keys, "") != step.want {
			t.Errorf("%+v: %v", step, keys)
		}
	}
}

func TestKeptWorkEndsWithItsKey(t *testing.T) {
	root := objects.NewStore().NewRoot(func() {})
	var wake func()
	keep := func(key string) context.Context {
		ctx, _ := objects.Run(root, func(r *objects.Reader) context.Context {
			return objects.Keep(r, key, func(ctx context.Context, w func()) context.Context {
				wake = w
				return ctx
			})
		})
		return ctx
	}
	first := keep("one")
	if wake(); !root.Stale() || keep("one") != first {
		t.Error("waking must ask for a run and keep the value")
	}
	if second := keep("two"); first.Err() == nil || second.Err() != nil {
		t.Error("only the work for the old key must end")
	}
}
