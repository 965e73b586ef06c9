// Package gatewayapi lowers Gateway API's five kinds of route into the routing model.
package gatewayapi

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
	"github.com/gatewright/gatewright/internal/routing"
	"github.com/gatewright/gatewright/internal/routing/listener"
)

// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=gatewayclasses;gateways;listenersets;httproutes;grpcroutes;tlsroutes;tcproutes;udproutes,verbs=get;list;watch
// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=gatewayclasses/status;gateways/status;listenersets/status;httproutes/status;grpcroutes/status;tlsroutes/status;tcproutes/status;udproutes/status,verbs=update

// Source is Gateway API's routes, and the status of its Gateways.
var Source = newSource(
	kindOf(&gatewayv1.HTTPRoute{}, (*lowering).httpRules, func(r *gatewayv1.HTTPRoute) common {
		return common{&r.Spec.CommonRouteSpec, r.Spec.Hostnames, &r.Status.RouteStatus}
	}),
	kindOf(&gatewayv1.GRPCRoute{}, (*lowering).grpcRules, func(r *gatewayv1.GRPCRoute) common {
		return common{&r.Spec.CommonRouteSpec, r.Spec.Hostnames, &r.Status.RouteStatus}
	}),
	kindOf(&gatewayv1.TLSRoute{}, (*lowering).tlsRules, func(r *gatewayv1.TLSRoute) common {
		return common{&r.Spec.CommonRouteSpec, r.Spec.Hostnames, &r.Status.RouteStatus}
	}),
	kindOf(&gatewayv1.TCPRoute{}, (*lowering).tcpRules, func(r *gatewayv1.TCPRoute) common {
		return common{&r.Spec.CommonRouteSpec, nil, &r.Status.RouteStatus}
	}),
	kindOf(&gatewayv1.UDPRoute{}, (*lowering).udpRules, func(r *gatewayv1.UDPRoute) common {
		return common{&r.Spec.CommonRouteSpec, nil, &r.Status.RouteStatus}
	}),
)

// common is what every kind of route has.
type common struct {
	spec      *gatewayv1.CommonRouteSpec
	hostnames []gatewayv1.Hostname
	status    *gatewayv1.RouteStatus
}

func newSource(routeKinds ...routing.Source) routing.Source {
	source := routing.Source{Kinds: []layer.Kind{
		{Object: &gatewayv1.GatewayClass{}, Status: classStatus},
		{Object: &gatewayv1.Gateway{}, Status: gatewayStatus},
		{Object: &gatewayv1.ListenerSet{}, Status: listenerSetStatus},
	}}
	for _, kind := range routeKinds {
		source.Kinds = append(source.Kinds, kind.Kinds...)
	}
	source.Lower = func(r *objects.Reader, gw *layer.Gateway, listeners *listener.Set) []*layer.Output {
		outputs := []*layer.Output{objects.Memo(r, "gateway policies", listeners, func(*objects.Reader) *layer.Output {
			return gatewayPolicies(gw, listeners)
		})}
		for _, kind := range routeKinds {
			outputs = append(outputs, kind.Lower(r, gw, listeners)...)
		}
		return outputs
	}
	return source
}

// basis is what a route's lowering depends on besides the objects that it reads.
type basis struct {
	gateway *layer.Gateway
	parents string
}

// defaultGateways is the index key of routes that ask for any default Gateway.
const defaultGateways = "default"

func kindOf[R client.Object](example R, rules func(*lowering, R) []model.Rule, view func(R) common) routing.Source {
	byParent := objects.NewIndex(func(route R) (keys []string) {
		spec := view(route).spec
		for _, ref := range spec.ParentRefs {
			keys = append(keys, parentOf(route.GetNamespace(), ref).String())
		}
		if spec.UseDefaultGateways == gatewayv1.GatewayDefaultScopeAll {
			keys = append(keys, defaultGateways)
		}
		return keys
	})
	status := func(obj client.Object, report layer.Report) { routeStatus(obj, view(obj.(R)).status, report) }
	return routing.Source{
		Kinds: []layer.Kind{{Object: example, Status: status}},
		Lower: func(r *objects.Reader, gw *layer.Gateway, listeners *listener.Set) []*layer.Output {
			routes := byParent.List(r, gw.Ref().String())
			direct := len(routes)
			for _, parent := range listeners.Parents[1:] {
				routes = append(routes, byParent.List(r, parent.Ref.String())...)
			}
			if gw.Spec.DefaultScope == gatewayv1.GatewayDefaultScopeAll {
				routes = append(routes, byParent.List(r, defaultGateways)...)
			}
			if len(routes) > direct {
				slices.SortFunc(routes, func(a, b R) int { return layer.RefOf(a).Compare(layer.RefOf(b)) })
				routes = slices.CompactFunc(routes, func(a, b R) bool { return layer.RefOf(a) == layer.RefOf(b) })
			}
			// A route is lowered again for a change to its own parents, and not for another's or a certificate's.
			given := func(route R) basis {
				b := basis{gateway: gw, parents: listeners.Own().Shape}
				if len(listeners.Parents) == 1 {
					return b
				}
				for _, ref := range view(route).spec.ParentRefs {
					if parent := listeners.Parent(parentOf(route.GetNamespace(), ref)); parent != nil && parent != listeners.Own() {
						b.parents += parent.Shape
					}
				}
				return b
			}
			return objects.EachGiven(r, routes, given, func(r *objects.Reader, route R) *layer.Output {
				l := &lowering{r: r, gw: gw, route: route, ref: layer.RefOf(route)}
				return l.lower(listeners, view(route), func() []model.Rule { return rules(l, route) })
			})
		},
	}
}

// gatewayPolicies has every route use the Policies that the Gateway's annotation names.
func gatewayPolicies(gw *layer.Gateway, listeners *listener.Set) *layer.Output {
	names := routing.PolicyAnnotation(gw)
	if len(names) == 0 {
		return nil
	}
	use := model.Use{Kind: "Policy", Names: names, From: gw.Ref()}
	for _, parent := range listeners.Parents {
		for _, item := range parent.Output.Items {
			if item.Listener != nil {
				use.Plain = use.Plain || item.Listener.Protocol == model.HTTP
				use.Secure = use.Secure || item.Listener.Protocol == model.HTTPS
			}
		}
	}
	return &layer.Output{Items: []model.Item{{Fragment: &model.Fragment{
		Owner: gw.Ref(), Scope: model.GatewayScope, Guard: true, Behavior: model.Behavior{Uses: []model.Use{use}},
	}}}}
}
