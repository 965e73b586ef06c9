package layer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
)

// The routes layer publishes what a Gateway serves, and the other layers ask
// here. So they all agree with the routes that they are committed with.

func (g *Gateway) topic(name string) string { return string(g.UID) + " " + name }

// Serves says whether target is this Gateway, one of its routes, or a Service
// that those send to.
func (g *Gateway) Serves(r *objects.Reader, target model.Ref) bool {
	return target == g.Ref() || objects.Holds(r, objects.Fact{Topic: g.topic("targets"), Key: target.String()})
}

// ProxiesHTTP says whether the Gateway sends HTTP or gRPC requests to a Service.
func (g *Gateway) ProxiesHTTP(r *objects.Reader, service model.Ref) bool {
	return objects.Holds(r, objects.Fact{Topic: g.topic("http"), Key: service.String()})
}

// Targeting lists the objects with a target that the Gateway Serves. The index's keys are Refs.
func Targeting[T client.Object](r *objects.Reader, g *Gateway, byTarget *objects.Index[T]) []T {
	return byTarget.Among(r, g.topic("targets"), g.Ref().String())
}

// EachUse answers every Use of the layer's first kind, and remembers each answer.
// One that the layer has no room for goes unanswered, which closes its rules.
func (g *Gateway) EachUse(r *objects.Reader, l *Layer, answer func(*objects.Reader, model.Use) *Output) []*Output {
	example := l.Kinds[0].Object
	keys := objects.Facts(r, g.topic("uses "+KindOf(example)))
	return Fit(eachFact(r, g, keys, answer), l.MaxBytes(), func(at int) Claim {
		use := decoded[model.Use](keys[at])
		names := slices.Concat(use.Inherited, use.Delegated, use.Names)
		claim := Claim{Owner: use.From, Refuse: func(err error) *Output {
			err = fmt.Errorf("%s %s: %w. Until then, the rules that use it answer 500", use.Kind, strings.Join(names, ", "), err)
			return &Output{Verdicts: []Verdict{Complaint(use.From, gatewayv1.RouteConditionResolvedRefs, err)}}
		}}
		// A Use is as new as the newest object that it names.
		for _, full := range names {
			namespace, name, _ := strings.Cut(full, "/")
			if obj := objects.GetLike(r, example, namespace, name); obj != nil {
				claim.Created = max(claim.Created, obj.GetCreationTimestamp().Unix())
			}
		}
		return claim
	})
}

// EachSource answers every source of the Gateway's upstreams, and remembers each answer.
func (g *Gateway) EachSource(r *objects.Reader, answer func(*objects.Reader, model.Source) *Output) []*Output {
	return eachFact(r, g, objects.Facts(r, g.topic("sources")), answer)
}

func eachFact[V model.Use | model.Source](r *objects.Reader, g *Gateway, keys []string, answer func(*objects.Reader, V) *Output) []*Output {
	outputs := make([]*Output, len(keys))
	for i, key := range keys {
		outputs[i] = objects.Memo(r, key, g, func(r *objects.Reader) *Output { return answer(r, decoded[V](key)) })
	}
	return outputs
}

func decoded[V model.Use | model.Source](key string) (value V) {
	_ = json.Unmarshal([]byte(key), &value) // Topology encoded it
	return value
}

func encoded[V model.Use | model.Source](value V) string {
	text, _ := json.Marshal(value) // plain data cannot fail
	return string(text)
}

// Topology lists the facts that follow from outputs.
func (g *Gateway) Topology(outputs []*Output) (facts []objects.Fact) {
	if len(outputs) == 0 {
		return nil
	}
	targets, sources, http := g.topic("targets"), g.topic("sources"), g.topic("http")
	target := func(ref model.Ref) { facts = append(facts, objects.Fact{Topic: targets, Key: ref.String()}) }
	uses := func(behavior *model.Behavior) {
		for _, use := range behavior.Uses {
			facts = append(facts, objects.Fact{Topic: g.topic("uses " + use.Kind), Key: encoded(use)})
		}
	}
	source := func(s model.Source) {
		facts = append(facts, objects.Fact{Topic: sources, Key: encoded(s)})
		if s.Service != "" {
			target(s.ServiceRef())
		}
	}
	for _, output := range outputs {
		for _, item := range output.Items {
			if item.Fragment != nil {
				uses(&item.Fragment.Behavior)
				for _, upstream := range item.Fragment.Upstreams() {
					source(upstream.Source)
				}
			}
			if item.Route == nil {
				continue
			}
			target(item.Route.Owner)
			for i := range item.Route.Rules {
				rule := &item.Route.Rules[i]
				for _, behavior := range rule.Behaviors() {
					uses(behavior)
				}
				for _, upstream := range rule.Upstreams() {
					source(upstream.Source)
					if len(rule.Matches) > 0 {
						facts = append(facts, objects.Fact{Topic: http, Key: upstream.Source.ServiceRef().String()})
					}
					if upstream.Settings != nil && upstream.Settings.Backup != nil {
						source(*upstream.Settings.Backup)
					}
				}
			}
		}
	}
	return facts
}
