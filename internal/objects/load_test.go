package objects_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gatewright/gatewright/internal/objects"
)

func announce(store *objects.Store, count int) {
	for i := range count {
		store.PutAs(&corev1.Secret{}, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}})
	}
}

func countWhole(count int) func(*objects.Reader) int {
	return func(r *objects.Reader) (whole int) {
		for i := range count {
			if objects.Memo(r, fmt.Sprint(i), true, func(r *objects.Reader) bool {
				secret, found := objects.Get[*corev1.Secret](r, "", fmt.Sprint(i))
				return found && secret.Type == "whole"
			}) {
				whole++
			}
		}
		return whole
	}
}

func TestANamespaceIsListedWhereMuchOfItIsWanted(t *testing.T) {
	const all = 1000
	for wanted, want := range map[int]string{100: "100 gets, 0 lists", 900: "5 gets, 1 lists"} {
		store := objects.NewStore()
		var gets, lists atomic.Int32
		store.LoadOnDemand(&corev1.Secret{}, objects.Loader{
			Get: func(types.NamespacedName) (client.Object, error) {
				gets.Add(1)
				return &corev1.Secret{Type: "whole"}, nil
			},
			List: func(_ string, each func(client.Object)) error {
				lists.Add(1)
				// This one changes under the list, which has it as it was.
				store.PutAs(&corev1.Secret{}, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: "500"}})
				each(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "500"}, Type: "outdated"})
				for i := range all {
					if i != 500 {
						each(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}, Type: "whole"})
					}
				}
				return nil
			},
		})
		announce(store, all)
		whole, err := objects.Run(store.NewRoot(func() {}), countWhole(wanted))
		if got := fmt.Sprint(gets.Load(), " gets, ", lists.Load(), " lists"); err != nil || whole != wanted || got != want {
			t.Errorf("%d of %d are whole after %s, want %s; %v", whole, wanted, got, want, err)
		}
	}
}

func TestManyObjectsAreLoadedTogether(t *testing.T) {
	const count = 324
	synctest.Test(t, func(t *testing.T) {
		store, broken := objects.NewStore(), true
		var calls atomic.Int32
		store.LoadOnDemand(&corev1.Secret{}, objects.Loader{Get: func(name types.NamespacedName) (client.Object, error) {
			time.Sleep(time.Second)
			switch calls.Add(1); {
			case name.Name == "100" && broken:
				return nil, errors.New("no answer")
			case name.Name == "200":
				return nil, nil // deleted, and the watch lags
			}
			return &corev1.Secret{Type: "whole"}, nil
		}})
		announce(store, count)
		root, began := store.NewRoot(func() {}), time.Now()
		if _, err := objects.Run(root, countWhole(count)); fmt.Sprint(err) != "no answer" {
			t.Errorf("a load that fails gives %v", err)
		}
		broken = false
		whole, err := objects.Run(root, countWhole(count))
		if err != nil || whole != count-1 || root.Stale() {
			t.Errorf("%d are whole, %v, stale: %t", whole, err, root.Stale())
		}
		if rounds := time.Since(began) / time.Second; rounds > count/8 || calls.Load() > count+3 {
			t.Errorf("%d loads in %d rounds", calls.Load(), rounds)
		}
	})
}
