package releases_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/api/gateway/v1alpha1"
	"github.com/gatewright/gatewright/internal/catalog"
	"github.com/gatewright/gatewright/internal/controller/loop"
	"github.com/gatewright/gatewright/internal/controller/releases"
	"github.com/gatewright/gatewright/internal/endpoints"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/status"
)

var (
	name         = types.NamespacedName{Namespace: "ns", Name: "gw"}
	manifestName = string(release.NameFor("gw-nginx", "uid"))
)

// cluster is an API server that checks, after every write, that a starting pod
// could read a whole release in which no route lacks its guard.
type cluster struct {
	t *testing.T
	client.Client
	env      *loop.Env
	releases *releases.Releases

	mu     sync.Mutex
	writes []string
	// refuse is part of the names of objects that cannot be written.
	refuse  string
	guarded []string
	damaged bool
	// meanwhile happens during the next write.
	meanwhile func()
}

type noPods struct{}

func (noPods) Await(_ types.NamespacedName, _ int64, _ time.Time, then func()) { then() }

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t}
	write := func(api client.Client, obj client.Object, do func() error) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.refuse != "" && strings.Contains(obj.GetName()+"$", c.refuse) {
			return errors.New("exceeded quota")
		}
		if c.meanwhile != nil {
			c.meanwhile()
			c.meanwhile = nil
		}
		err := do()
		if written := obj.GetLabels()[releases.LayerLabel]; written != "" && err == nil {
			c.writes = append(c.writes, written)
			if !c.damaged {
				c.check(api)
			}
		}
		return err
	}
	c.Client = fake.NewClientBuilder().WithScheme(catalog.Scheme).WithInterceptorFuncs(interceptor.Funcs{
		Create: func(ctx context.Context, api client.WithWatch, obj client.Object, _ ...client.CreateOption) error {
			return write(api, obj, func() error { return api.Create(ctx, obj) })
		},
		Update: func(ctx context.Context, api client.WithWatch, obj client.Object, _ ...client.UpdateOption) error {
			return write(api, obj, func() error { return api.Update(ctx, obj) })
		},
	}).Build()
	options := layer.DefaultOptions()
	c.env = &loop.Env{Store: objects.NewStore(), Options: options}
	c.env.Store.Put(&gatewayv1.GatewayClass{ObjectMeta: metav1.ObjectMeta{Name: "nginx"}, Spec: gatewayv1.GatewayClassSpec{ControllerName: gatewayv1.GatewayController(options.Controller)}})
	c.env.Store.Put(&gatewayv1.Gateway{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "gw", UID: "uid", Generation: 1},
		Spec:       gatewayv1.GatewaySpec{GatewayClassName: "nginx", Listeners: []gatewayv1.Listener{{Name: "http", Port: 80, Protocol: "HTTP"}}},
	})
	c.env.Store.Put(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "svc"}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})
	c.restart()
	return c
}

// restart is a new operator, which has the objects and nothing else.
func (c *cluster) restart() {
	store := objects.NewStore()
	for _, kind := range catalog.Kinds() {
		for _, obj := range c.env.Store.PeekAll(kind.Object, "") {
			store.Put(obj)
		}
	}
	c.env = &loop.Env{Store: store, Options: c.env.Options, Board: status.NewBoard(c.env.Options.Controller, func(model.Ref) {})}
	c.releases = releases.New(c.env, c.Client, noPods{}, catalog.Layers, false)
}

func (c *cluster) read(api client.Client) (*release.Manifest, []model.Item) {
	part := func(name string) *corev1.ConfigMap {
		var configMap corev1.ConfigMap
		_ = api.Get(c.t.Context(), client.ObjectKey{Namespace: "ns", Name: name}, &configMap)
		return &configMap
	}
	manifest, err := release.ParseManifest(part(manifestName).Data[release.ManifestKey])
	if err != nil {
		return &release.Manifest{}, nil
	}
	var all []model.Item
	for _, shards := range manifest.Layers {
		for _, shard := range shards {
			stored := part(shard.Parts[0])
			text, _ := release.Unpack(release.PartOf(stored.Data, stored.BinaryData))
			if release.Digest(text) != shard.Digest {
				c.t.Errorf("after the writes %v, %s is not what the manifest says", c.writes, stored.Name)
			}
			items, _ := release.Decode(text)
			all = append(all, items...)
		}
	}
	return manifest, all
}

func (c *cluster) check(api client.Client) {
	manifest, items := c.read(api)
	for _, item := range items {
		if item.Route == nil || !slices.Contains(c.guarded, item.Route.Owner.Name) {
			continue
		}
		scope := model.ScopeOf(item.Route.Owner, "")
		if !slices.Contains(manifest.Closed, scope) && !slices.ContainsFunc(items, func(i model.Item) bool { return i.Fragment != nil && i.Fragment.Scope == scope }) {
			c.t.Errorf("after the writes %v, %s is released without its guard", c.writes, scope)
		}
	}
}

func (c *cluster) routes() (names []string) {
	_, items := c.read(c.Client)
	for _, item := range items {
		if item.Route != nil {
			names = append(names, item.Route.Owner.Name)
		}
	}
	slices.Sort(names)
	return names
}

// settle runs every reconciler twice, and returns the layers that were written.
func (c *cluster) settle() (writes []string) {
	c.writes = nil
	for range 2 {
		for _, l := range append(slices.Clone(catalog.Layers), endpoints.Layer) {
			_ = c.releases.Reconcile(c.t.Context(), l, name)
		}
	}
	return c.writes
}

func (c *cluster) expectWrites(want ...string) {
	c.t.Helper()
	if got := c.settle(); !slices.Equal(got, want) {
		c.t.Errorf("wrote %v, not %v", got, want)
	}
}

func (c *cluster) addRoute(name string) {
	c.env.Store.Put(&gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: name, Generation: 1}, Spec: gatewayv1.HTTPRouteSpec{
		CommonRouteSpec: gatewayv1.CommonRouteSpec{ParentRefs: []gatewayv1.ParentReference{{Name: "gw"}}},
		Hostnames:       []gatewayv1.Hostname{gatewayv1.Hostname(name + ".example.com")},
		Rules: []gatewayv1.HTTPRouteRule{{BackendRefs: []gatewayv1.HTTPBackendRef{{BackendRef: gatewayv1.BackendRef{
			BackendObjectReference: gatewayv1.BackendObjectReference{Name: "svc", Port: new(int32(80))},
		}}}}},
	}})
}

func (c *cluster) limit(route string, generation int64) *v1alpha1.RateLimitPolicy {
	c.guarded = append(c.guarded, route)
	return &v1alpha1.RateLimitPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: route, Generation: generation}, Spec: v1alpha1.RateLimitPolicySpec{
		TargetRefs: []gatewayv1.LocalPolicyTargetReference{{Group: gatewayv1.GroupName, Kind: "HTTPRoute", Name: gatewayv1.ObjectName(route)}},
		RateLimit:  &v1alpha1.RateLimit{RejectCode: new(int32(428 + generation))},
	}}
}

func TestEachChangeWritesItsOwnLayer(t *testing.T) {
	c := newCluster(t)
	for i := range 2000 {
		c.addRoute(fmt.Sprint("r", i))
	}
	if writes := c.settle(); len(writes) < 8 || len(c.routes()) != 2000 {
		t.Fatalf("2000 routes were written as %v", writes)
	}
	c.env.Store.Put(c.limit("new", 1))
	c.expectWrites()
	c.addRoute("new")
	c.expectWrites("routes", "ratelimit", "manifest")
	c.env.Store.Put(c.limit("new", 2))
	c.expectWrites("ratelimit", "manifest")
	c.env.Store.Put(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "svc"}, Spec: corev1.ServiceSpec{ClusterIP: "10.0.0.1", Ports: []corev1.ServicePort{{Port: 80}}}})
	c.expectWrites("endpoints")
	c.restart()
	c.expectWrites()
	c.env.Store.Delete(&gatewayv1.HTTPRoute{}, types.NamespacedName{Namespace: "ns", Name: "new"})
	c.expectWrites("routes", "manifest")
}

func TestAChangeToOneGatewayWakesNoOther(t *testing.T) {
	c := newCluster(t)
	store, other := c.env.Store, types.NamespacedName{Namespace: "ns", Name: "other"}
	gateway := store.Peek(&gatewayv1.Gateway{}, name).(*gatewayv1.Gateway).DeepCopy()
	gateway.Name, gateway.UID = other.Name, "other"
	store.Put(gateway)
	var woken []string
	for _, l := range append(slices.Clone(catalog.Layers), endpoints.Layer) {
		run := layer.NewRun(l, other, store, c.env.Options, func() { woken = append(woken, l.Name) })
		if built, err := run.Build(); err != nil || built.Gateway == nil {
			t.Fatal(l.Name, " is not built: ", err)
		}
	}
	c.settle()

	store.Put(c.limit("new", 1))
	c.addRoute("new")
	c.expectWrites("routes", "ratelimit", "manifest", "endpoints")
	store.Put(c.limit("new", 2))
	store.Put(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "svc"}, Spec: corev1.ServiceSpec{ClusterIP: "10.0.0.1", Ports: []corev1.ServicePort{{Port: 80}}}})
	c.expectWrites("ratelimit", "manifest", "endpoints")
	if woken != nil {
		t.Errorf("the other Gateway's layers %v were woken", woken)
	}

	moved := c.limit("new", 3)
	moved.Spec.TargetRefs[0].Kind, moved.Spec.TargetRefs[0].Name = "Gateway", "other"
	if store.Put(moved); !slices.Equal(woken, []string{"ratelimit"}) {
		t.Errorf("a policy for the other Gateway woke %v", woken)
	}
}

func TestAManifestSaysWhetherMoreIsToCome(t *testing.T) {
	for change, meanwhile := range map[string]func(*cluster){
		"another route":                func(c *cluster) { c.addRoute("b") },
		"a change that alters nothing": func(c *cluster) { c.env.Store.Put(c.env.Store.PeekAll(&corev1.Service{}, "")[0]) },
	} {
		c := newCluster(t)
		c.settle()
		c.addRoute("a")
		c.meanwhile = func() { meanwhile(c) }
		for _, l := range catalog.Layers {
			_ = c.releases.Reconcile(t.Context(), l, name)
		}
		if manifest, _ := c.read(c.Client); !manifest.More || !slices.Equal(c.routes(), []string{"a"}) {
			t.Errorf("with %s on its way, %v are released as the last", change, c.routes())
		}
		err := wait.PollUntilContextTimeout(t.Context(), time.Millisecond, 20*time.Second, true, func(context.Context) (bool, error) {
			c.settle()
			manifest, _ := c.read(c.Client)
			return !manifest.More, nil
		})
		if err != nil {
			t.Errorf("after %s, the manifest goes on saying that more is to come", change)
		}
	}
}

func TestARouteWaitsForAGuardThatTheCacheLacks(t *testing.T) {
	c := newCluster(t)
	c.settle()
	policy := c.limit("a", 1)
	if err := c.Create(t.Context(), policy); err != nil {
		t.Fatal(err)
	}
	c.addRoute("a")
	if err := c.releases.Reconcile(t.Context(), catalog.Routes, name); err == nil || len(c.routes()) > 0 {
		t.Fatalf("released %v: %v", c.routes(), err)
	}
	c.env.Store.Put(policy)
	if c.settle(); len(c.routes()) != 1 {
		t.Error("the route was not released with its guard")
	}
}

func TestAGuardThatCannotBeWrittenClosesOnlyItsRoute(t *testing.T) {
	c := newCluster(t)
	c.refuse = "ratelimit"
	c.env.Store.Put(c.limit("a", 1))
	c.addRoute("a")
	c.addRoute("b")
	c.settle()
	manifest, _ := c.read(c.Client)
	programmed := meta.FindStatusCondition(c.env.Board.Report(model.Ref{Kind: "Gateway", Namespace: "ns", Name: "gw"}).Conditions(), "Programmed")
	if !slices.Equal(manifest.Closed, []model.Scope{"HTTPRoute/ns/a"}) || len(c.routes()) != 2 || !strings.Contains(programmed.Message, "quota") {
		t.Fatalf("closed %v of %v, with %v", manifest.Closed, c.routes(), programmed)
	}
	c.refuse = ""
	c.expectWrites("ratelimit", "manifest")
	if manifest, _ = c.read(c.Client); len(manifest.Closed) > 0 {
		t.Errorf("%v stays closed", manifest.Closed)
	}
}

func TestAnOperatorThatDiesBeforeItCommits(t *testing.T) {
	c := newCluster(t)
	for _, route := range []string{"a", "b", "c", "d"} {
		c.env.Store.Put(c.limit(route, 1))
		c.addRoute(route)
		c.refuse = manifestName + "$"
		c.settle()
		c.refuse = ""
		c.restart()
		if c.settle(); !slices.Contains(c.routes(), route) {
			t.Fatalf("released %v", c.routes())
		}
	}
}

func TestAnEditedReleaseIsPutBack(t *testing.T) {
	c := newCluster(t)
	c.addRoute("a")
	c.settle()
	var stored corev1.ConfigMapList
	if err := c.List(t.Context(), &stored); err != nil || len(stored.Items) != 4 {
		t.Fatalf("stored %d, %v", len(stored.Items), err)
	}
	c.damaged = true
	for _, configMap := range stored.Items {
		_ = c.Get(t.Context(), client.ObjectKeyFromObject(&configMap), &configMap)
		configMap.Data = map[string]string{release.PlainKey: "{}", release.ManifestKey: "?"}
		if err := c.Update(t.Context(), &configMap); err != nil {
			t.Fatal(err)
		}
		c.releases.Observe(&configMap, &configMap, false)
		if writes := c.settle(); !slices.Contains(writes, configMap.Labels[releases.LayerLabel]) || len(c.routes()) != 1 {
			t.Errorf("after %s was edited, %v were written", configMap.Name, writes)
		}
	}
}
