package statuses

import (
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/catalog"
	"github.com/gatewright/gatewright/internal/controller/loop"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
	"github.com/gatewright/gatewright/internal/status"
)

func TestOnlyANewPolicyWaitsForItsTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			reason    string
			age, want time.Duration
		}{{"TargetNotFound", time.Second, time.Second}, {"TargetNotFound", time.Minute, 0}, {"TargetNotFound", -time.Minute, 0}, {"Invalid", 0, 0}} {
			policy := &gatewayv1.BackendTLSPolicy{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(time.Now().Add(-c.age))}}
			report := layer.Report{Verdicts: []layer.Reported{{Verdict: new(layer.Judge(policy, layer.False("Accepted", c.reason, "")))}}}
			if got := max(0, targetDue(policy, report)); got != c.want {
				t.Errorf("%+v: it waits %v", c, got)
			}
		}
	})
}

func TestAnotherControllersEntrySurvivesAConflict(t *testing.T) {
	route := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "route", Generation: 1}}
	api := fake.NewClientBuilder().WithScheme(catalog.Scheme).WithObjects(route).WithStatusSubresource(route).Build()
	env := &loop.Env{Store: objects.NewStore(), Options: layer.DefaultOptions()}
	env.Board = status.NewBoard(env.Options.Controller, func(model.Ref) {})
	r := newReconciler(env, api, catalog.Kinds())
	watch := func() []gatewayv1.RouteParentStatus {
		if err := api.Get(t.Context(), client.ObjectKeyFromObject(route), route); err != nil {
			t.Fatal(err)
		}
		env.Store.Put(route.DeepCopy())
		return route.Status.Parents
	}
	reconcile := func() []gatewayv1.RouteParentStatus {
		if _, err := r.Reconcile(t.Context(), layer.RefOf(route)); err != nil {
			t.Fatal(err)
		}
		return watch()
	}

	// The other controller writes after our watch last saw the route, so our first write conflicts.
	watch()
	route.Status.Parents = []gatewayv1.RouteParentStatus{{ParentRef: gatewayv1.ParentReference{Name: "theirs"}, ControllerName: "example.com/other"}}
	if err := api.Status().Update(t.Context(), route); err != nil {
		t.Fatal(err)
	}
	foreign := route.DeepCopy().Status.Parents
	gateway := model.Ref{Kind: "Gateway", Namespace: "ns", Name: "ours"}
	verdict := layer.Judge(route, layer.True("Accepted", "Accepted", ""))
	verdict.Parent = new(layer.AsParent(gateway))
	env.Board.Set("routes", gateway, []*layer.Output{{Verdicts: []layer.Verdict{verdict}}})
	if got := reconcile(); !reflect.DeepEqual(got, foreign) {
		t.Fatalf("a stale write went through: %+v", got)
	}
	if got := reconcile(); len(got) != 2 || !reflect.DeepEqual(got[:1], foreign) || got[1].ParentRef.Name != "ours" {
		t.Fatalf("after the conflict: %+v", got)
	}
	version := route.ResourceVersion
	if reconcile(); route.ResourceVersion != version {
		t.Error("an unchanged status was written again")
	}
	env.Board.Forget(gateway)
	if got := reconcile(); !reflect.DeepEqual(got, foreign) {
		t.Errorf("after the route left: %+v", got)
	}
}
