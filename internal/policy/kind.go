// Package policy makes a layer of a policy kind or a filter kind. It holds what
// all kinds share: attachment, conflicts, failing closed and status.
package policy

import (
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
)

// Kind describes a kind of policy that attaches to Gateways, routes or Services.
// P is a pointer to its API type.
type Kind[P client.Object] struct {
	// Name and MaxParts are the layer's.
	Name     string
	MaxParts int
	// Guard policies close their targets while they are invalid or in conflict.
	Guard bool
	// Standard is for Gateway API's own policies. They get no Programmed
	// condition, and the loser of a conflict leaves its target to the winner.
	Standard bool
	// Affected is the type of the condition that Gateways and routes get. It is optional.
	Affected string

	Targets func(P) []Target
	Status  func(P) *gatewayv1.PolicyStatus
	// Fields names what a policy sets. Of two on one target that share a field,
	// the newer loses as a whole. Without it, policies never conflict.
	Fields func(P) []string
	// Validate finds the faults that a policy has by itself, so that such a
	// policy wins no conflict. It is optional.
	Validate func(P) error
	// Render translates a policy for all its targets under a Gateway. An error
	// is the policy's Accepted condition; the Result's Conditions count even then.
	Render func(*objects.Reader, *layer.Gateway, P) (Result, error)

	// byTarget tells the sections of a target apart, and byObject does not.
	byTarget, byObject *objects.Index[P]
}

// Result is what a policy or a filter renders.
type Result struct {
	// Fragment gets its owner, its scope and Guard from the caller.
	Fragment model.Fragment
	Files    []model.File
	// Conditions add to the usual ones, or replace those of their type.
	Conditions []metav1.Condition
}

// Target is an object in the policy's namespace, or a named port of one.
type Target struct {
	Kind, Name, Section string
}

// Targets converts the usual references.
func Targets(refs ...gatewayv1.LocalPolicyTargetReference) []Target {
	targets := make([]Target, len(refs))
	for i, ref := range refs {
		targets[i] = Target{Kind: string(ref.Kind), Name: string(ref.Name)}
	}
	return targets
}

// Ref names the target of a policy in a namespace.
func (t Target) Ref(namespace string) model.Ref {
	return model.Ref{Kind: t.Kind, Namespace: namespace, Name: t.Name}
}

const (
	accepted   = string(gatewayv1.PolicyConditionAccepted)
	programmed = "Programmed"
)

func newObject[T client.Object]() T {
	return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
}

// Layer makes the kind's layer. Call it once, as the package starts.
func (k *Kind[P]) Layer() *layer.Layer {
	k.byTarget = k.indexBy(func(object, section string) string { return object + "#" + section })
	k.byObject = k.indexBy(func(object, _ string) string { return object })
	l := &layer.Layer{
		Name: k.Name, MaxParts: k.MaxParts, Audit: k.audit,
		Kinds: []layer.Kind{{Object: newObject[P](), Guard: k.Guard, Status: k.status}},
	}
	l.Build = func(r *objects.Reader, gw *layer.Gateway) []*layer.Output { return k.build(r, gw, l.MaxBytes()) }
	return l
}

func (k *Kind[P]) indexBy(key func(object, section string) string) *objects.Index[P] {
	return objects.NewIndex(func(p P) (keys []string) {
		for _, target := range k.Targets(p) {
			keys = append(keys, key(target.Ref(p.GetNamespace()).String(), target.Section))
		}
		return keys
	})
}

func (k *Kind[P]) build(r *objects.Reader, gw *layer.Gateway, maxBytes int64) []*layer.Output {
	outputs := objects.Each(r, layer.Targeting(r, gw, k.byObject), gw, func(r *objects.Reader, p P) *layer.Output { return k.attach(r, gw, p, nil) })
	return layer.Fit(outputs, maxBytes, func(at int) layer.Claim {
		owner := outputs[at].Items[len(outputs[at].Items)-1].Fragment.Owner
		p, found := objects.Get[P](r, owner.Namespace, owner.Name)
		if !found {
			// It was deleted just now, and another build follows. Its targets stay as they were.
			kept := outputs[at]
			return layer.Claim{Owner: owner, Refuse: func(error) *layer.Output { return kept }}
		}
		return layer.Claim{Owner: owner, Created: p.GetCreationTimestamp().Unix(), Refuse: func(err error) *layer.Output { return k.attach(r, gw, p, err) }}
	})
}

// attach applies a policy to its targets or, given a reason, refuses it.
func (k *Kind[P]) attach(r *objects.Reader, gw *layer.Gateway, p P, err error) *layer.Output {
	targets := slices.DeleteFunc(k.Targets(p), func(t Target) bool { return !gw.Serves(r, t.Ref(p.GetNamespace())) })
	if len(targets) == 0 {
		return nil
	}
	var result Result
	if err == nil {
		err = k.standing(r, p, map[string]error{})
	}
	if err == nil {
		result, err = k.Render(r, gw, p)
	}
	output, conditions := &layer.Output{}, k.conditions(result, err)
	fragment, serves := result.Fragment, err == nil
	if serves {
		output.AddFiles(result.Files...)
	} else if k.Guard && (!k.Standard || !conflicted(err)) {
		fragment, serves = model.Fragment{Behavior: model.Behavior{Closed: err.Error()}}, true
	}
	for _, target := range targets {
		ref := target.Ref(p.GetNamespace())
		if serves {
			own := fragment
			own.Owner, own.Scope, own.Guard = layer.RefOf(p), model.ScopeOf(ref, target.Section), k.Guard
			output.Items = append(output.Items, model.Item{Fragment: &own})
		}
		verdict := layer.Judge(p, conditions...)
		if verdict.Parent = new(layer.AsParent(ref)); ref.Kind == "Service" {
			verdict.Parent = new(layer.AsParent(gw.Ref()))
		} else if k.Affected != "" && serves {
			output.Verdicts = append(output.Verdicts, layer.Remark(ref, layer.True(k.Affected, "PolicyAffected", "A "+layer.KindOf(p)+" applies to it")))
		}
		output.Verdicts = append(output.Verdicts, verdict)
	}
	return output
}

func conflicted(err error) bool {
	return layer.ReasonOf(err, "") == string(gatewayv1.PolicyReasonConflicted)
}

func (k *Kind[P]) conditions(result Result, err error) []metav1.Condition {
	conditions := []metav1.Condition{
		layer.True(accepted, accepted, "The Policy is accepted"), layer.True(programmed, programmed, "The Policy is programmed"),
	}
	if err != nil {
		message, reason := err.Error(), "Reconciling"
		if conflicted(err) {
			reason = "Overridden"
		}
		if k.Guard && (!k.Standard || !conflicted(err)) {
			message += ". Until then, its targets answer 500"
		}
		conditions = []metav1.Condition{
			layer.False(accepted, layer.ReasonOf(err, gatewayv1.PolicyReasonInvalid), message), layer.False(programmed, reason, "The Policy is not accepted"),
		}
	}
	if k.Standard {
		conditions = conditions[:1]
	}
	for _, condition := range result.Conditions {
		meta.SetStatusCondition(&conditions, condition)
	}
	return conditions
}
