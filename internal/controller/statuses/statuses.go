// Package statuses writes what the Board says into objects' status, and as Events.
package statuses

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/controller/loop"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/status"
)

// Reconciler writes one object's status at a time.
type Reconciler struct {
	env    *loop.Env
	api    client.Client
	kinds  map[string]layer.Kind
	events announcer

	// Until every speaker has been heard on the Gateways that were there at the
	// start, a status would lose entries, only to get them back.
	starting sync.Once
	unheard  func() bool
	whole    atomic.Bool
}

// Setup registers the controller.
func Setup(mgr ctrl.Manager, env *loop.Env, api client.Client, kinds []layer.Kind, queue *loop.Queue[model.Ref]) error {
	options := controller.TypedOptions[model.Ref]{
		MaxConcurrentReconciles: 12,
		NewQueue: func(name string, limiter workqueue.TypedRateLimiter[model.Ref]) workqueue.TypedRateLimitingInterface[model.Ref] {
			return newQueue(name, env.Board, limiter)
		},
	}
	return builder.TypedControllerManagedBy[model.Ref](mgr).Named("status").WatchesRawSource(queue.Source()).
		WithOptions(options).Complete(newReconciler(env, api, kinds))
}

func newReconciler(env *loop.Env, api client.Client, kinds []layer.Kind) *Reconciler {
	r := &Reconciler{env: env, api: api, kinds: map[string]layer.Kind{}, events: newAnnouncer(api, env.Options)}
	for _, kind := range kinds {
		r.kinds[layer.KindOf(kind.Object)] = kind
	}
	return r
}

// Reconcile writes an object's status if it differs.
func (r *Reconciler) Reconcile(ctx context.Context, ref model.Ref) (ctrl.Result, error) {
	r.starting.Do(func() {
		r.awaitSpeakers(ctx)
		r.events.started = time.Now()
	})
	kind := r.kinds[ref.Kind]
	if kind.Status == nil {
		return ctrl.Result{}, nil
	}
	var gateways []types.NamespacedName
	for _, verdict := range r.env.Board.Report(ref).Verdicts {
		gateways = append(gateways, types.NamespacedName{Namespace: verdict.Gateway.Namespace, Name: verdict.Gateway.Name})
	}
	r.env.Landing.GiveWay(gateways...)
	obj := r.env.Store.Peek(kind.Object, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	if obj == nil {
		r.events.forget(ref)
		return ctrl.Result{}, nil
	}
	report := r.env.Board.Report(ref)
	if slices.ContainsFunc(report.Verdicts, func(v layer.Reported) bool { return v.Generation != 0 && v.Generation != obj.GetGeneration() }) {
		return ctrl.Result{}, nil
	}
	if !report.Judged() && !r.isWhole() {
		return ctrl.Result{RequeueAfter: 10 * time.Second}, nil
	}
	if wait := targetDue(obj, report); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	updated := obj.DeepCopyObject().(client.Object)
	kind.Status(updated, report)
	changed := !equality.Semantic.DeepEqual(obj, updated)
	if changed {
		// Either of these means that an event is on its way, which brings the object back here.
		if err := r.api.Status().Update(ctx, updated); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return ctrl.Result{}, nil
		} else if err != nil {
			return ctrl.Result{}, err
		}
	}
	r.events.announce(ctx, obj, report, changed)
	return ctrl.Result{}, nil
}

// targetDue is how much longer a new policy's target may take to appear. A guard is best written
// just before its route, which should cost no warning, nor two more writes to take that back.
func targetDue(obj client.Object, report layer.Report) time.Duration {
	const grace = 2 * time.Second // from a time in whole seconds
	wait := time.Until(obj.GetCreationTimestamp().Add(grace))
	lacksTarget := func(v layer.Reported) bool {
		return slices.ContainsFunc(v.Conditions, func(c metav1.Condition) bool { return c.Reason == string(gatewayv1.PolicyReasonTargetNotFound) })
	}
	// A longer wait would come of clocks that disagree.
	if wait > grace || !slices.ContainsFunc(report.Verdicts, lacksTarget) {
		return 0
	}
	return wait
}

func (r *Reconciler) awaitSpeakers(ctx context.Context) {
	options, store := r.env.Options, r.env.Store
	gateways := store.PeekAll(&gatewayv1.Gateway{}, "")
	r.unheard = func() bool {
		for name := range r.env.Layers {
			if !r.env.Board.Heard(name, model.Ref{}) {
				return true
			}
		}
		class, _ := store.Peek(&gatewayv1.GatewayClass{}, types.NamespacedName{Name: options.Class}).(*gatewayv1.GatewayClass)
		return class != nil && string(class.Spec.ControllerName) == options.Controller && slices.ContainsFunc(gateways, func(was client.Object) bool {
			gw, _ := store.Peek(was, client.ObjectKeyFromObject(was)).(*gatewayv1.Gateway)
			return gw != nil && string(gw.Spec.GatewayClassName) == options.Class && gw.DeletionTimestamp == nil &&
				slices.ContainsFunc([]string{status.Release, status.Provision, status.Pods}, func(speaker string) bool {
					return !r.env.Board.Heard(speaker, layer.RefOf(gw))
				})
		})
	}
	for deadline := time.Now().Add(30 * time.Second); !r.isWhole() && time.Now().Before(deadline) && ctx.Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
}

func (r *Reconciler) isWhole() bool {
	if !r.whole.Load() && !r.unheard() {
		r.whole.Store(true)
	}
	return r.whole.Load()
}
