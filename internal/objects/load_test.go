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

func TestManyObjectsAreLoadedTogether(t *testing.T) {
	const count = 324
	synctest.Test(t, func(t *testing.T) {
		store, broken := objects.NewStore(), true
		var calls atomic.Int32
		store.LoadOnDemand(&corev1.Secret{}, func(name types.NamespacedName) (client.Object, error) {
			time.Sleep(time.Second)
			switch calls.Add(1); {
			case name.Name == "100" && broken:
				return nil, errors.New("no answer")
			case name.Name == "200":
				return nil, nil // deleted, and the watch lags
			}
			return &corev1.Secret{Type: "whole"}, nil
		})
		for i := range count {
			store.PutAs(&corev1.Secret{}, &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i)}})
		}
		countWhole := func(r *objects.Reader) (whole int) {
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
		root, began := store.NewRoot(func() {}), time.Now()
		if _, err := objects.Run(root, countWhole); fmt.Sprint(err) != "no answer" {
			t.Errorf("a load that fails gives %v", err)
		}
		broken = false
		whole, err := objects.Run(root, countWhole)
		if err != nil || whole != count-1 || root.Stale() {
			t.Errorf("%d are whole, %v, stale: %t", whole, err, root.Stale())
		}
		if rounds := time.Since(began) / time.Second; rounds > count/8 || calls.Load() > count+3 {
			t.Errorf("%d loads in %d rounds", calls.Load(), rounds)
		}
	})
}
