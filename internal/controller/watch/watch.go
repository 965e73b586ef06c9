// Package watch keeps the object store equal to the cluster.
package watch

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/controller/loop"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
)

// +kubebuilder:rbac:groups="",resources=namespaces;services;secrets;configmaps;pods,verbs=get;list;watch
// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=get;list;watch
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=referencegrants,verbs=get;list;watch

// Watcher is a runnable of the manager. It runs on a standby too, which can then take over at once.
type Watcher struct {
	Env   *loop.Env
	Cache cache.Cache
	// API reads past the cache.
	API   client.Client
	Kinds []layer.Kind
	// StatusChanged is told of each event on an object whose status we write.
	StatusChanged func(object model.Ref, gone bool)
	// Stored is told of each event on a ConfigMap or a Secret; see releases.Observe.
	Stored func(before, now client.Object, secret bool)
}

// NeedLeaderElection is false.
func (*Watcher) NeedLeaderElection() bool { return false }

// Start fills the store, and then says so.
func (w *Watcher) Start(ctx context.Context) error {
	var synced []toolscache.InformerSynced
	var absent []layer.Kind
	for _, kind := range w.Kinds {
		if _, isPod := kind.Object.(*corev1.Pod); isPod {
			w.Env.Store.StartOnDemand(kind.Object, w.onDemand(ctx, kind))
			continue
		}
		hasSynced, err := w.follow(ctx, kind)
		if _, essential := kind.Object.(*gatewayv1.Gateway); meta.IsNoMatchError(err) && !essential {
			log.FromContext(ctx).Info("A CRD is not installed; its kind is served once it is", "kind", layer.KindOf(kind.Object))
			absent = append(absent, kind)
			continue
		}
		if err != nil {
			return fmt.Errorf("watch %s (are the Gateway API CRDs of v1.6 installed?): %w", layer.KindOf(kind.Object), err)
		}
		synced = append(synced, hasSynced)
	}
	if toolscache.WaitForCacheSync(ctx.Done(), synced...) {
		close(w.Env.Synced)
	}
	for len(absent) > 0 {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(10 * time.Second):
		}
		absent = slices.DeleteFunc(absent, func(kind layer.Kind) bool {
			_, err := w.follow(ctx, kind)
			return err == nil
		})
	}
	return nil
}

func (w *Watcher) onDemand(ctx context.Context, kind layer.Kind) func() error {
	var mu sync.Mutex
	var hasSynced toolscache.InformerSynced
	return func() (err error) {
		mu.Lock()
		defer mu.Unlock()
		if hasSynced == nil {
			if hasSynced, err = w.follow(ctx, kind); err != nil {
				return err
			}
		}
		limited, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		if !hasSynced() && !toolscache.WaitForCacheSync(limited.Done(), hasSynced) {
			return fmt.Errorf("the list of every %s has not arrived yet", layer.KindOf(kind.Object))
		}
		return nil
	}
}

// follow starts a kind's watch. Secrets, ConfigMaps and Pods are many and
// mostly other people's, so only their metadata is watched.
func (w *Watcher) follow(ctx context.Context, kind layer.Kind) (toolscache.InformerSynced, error) {
	watched := kind.Object
	switch kind.Object.(type) {
	case *corev1.Secret, *corev1.ConfigMap:
		w.Env.Store.LoadOnDemand(kind.Object, loader(ctx, w.API, kind.Object))
		watched = metadataOf(kind.Object)
	case *corev1.Pod:
		watched = metadataOf(kind.Object)
	}
	informer, err := w.Cache.GetInformer(ctx, watched, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	registration, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { w.handle(kind, obj.(client.Object), obj.(client.Object), false) },
		UpdateFunc: func(before, now any) { w.handle(kind, before.(client.Object), now.(client.Object), false) },
		DeleteFunc: func(obj any) {
			if missed, is := obj.(toolscache.DeletedFinalStateUnknown); is {
				w.handle(kind, missed.Obj.(client.Object), nil, true)
			} else {
				w.handle(kind, obj.(client.Object), obj.(client.Object), true)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return registration.HasSynced, nil
}

func metadataOf(core client.Object) client.Object {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: layer.KindOf(core)}}
}

func (w *Watcher) handle(kind layer.Kind, before, now client.Object, deleted bool) {
	name, changed := client.ObjectKeyFromObject(before), true
	_, isPod := kind.Object.(*corev1.Pod)
	switch {
	case deleted:
		w.Env.Store.Delete(kind.Object, name)
	case isPod:
		// Only a pod's labels are ever read, and this makes them all that counts as a change.
		w.Env.Store.Put(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name, Labels: now.GetLabels(), Generation: 1}})
	default:
		changed = w.Env.Store.PutAs(kind.Object, now)
	}
	switch kind.Object.(type) {
	case *corev1.Secret:
		w.Stored(before, now, true)
	case *corev1.ConfigMap:
		w.Stored(before, now, false)
	case *gatewayv1.Gateway:
		if changed {
			w.Env.Announce(name, deleted)
		}
	case *gatewayv1.GatewayClass:
		if changed {
			for _, gw := range w.Env.Store.PeekAll(&gatewayv1.Gateway{}, "") {
				w.Env.Announce(client.ObjectKeyFromObject(gw), false)
			}
		}
	}
	if kind.Status != nil {
		w.StatusChanged(model.Ref{Kind: layer.KindOf(kind.Object), Namespace: name.Namespace, Name: name.Name}, deleted)
	}
}

// Transform is the cache's: it drops what nothing reads.
func Transform(in any) (any, error) {
	if obj, is := in.(client.Object); is {
		slim(obj)
	}
	return in, nil
}

func slim(obj client.Object) {
	obj.SetManagedFields(nil)
	// kubectl keeps a whole copy of an object there, a Secret's data included. An
	// Ingress keeps it, because a write of its status writes its annotations too.
	if _, isIngress := obj.(*networkingv1.Ingress); !isIngress {
		delete(obj.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	}
}
