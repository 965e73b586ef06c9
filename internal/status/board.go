// Package status collects what the layers and the pods have to say about each object.
package status

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
)

// Board holds the current verdicts of every speaker. It is safe for concurrent use.
type Board struct {
	controller gatewayv1.GatewayController
	changed    func(model.Ref)

	mu       sync.Mutex
	speakers map[speaker]*layer.Outputs
	verdicts map[model.Ref][]posted
	live     map[model.Ref]bool
	outdated []model.Ref
}

type speaker struct {
	name    string
	gateway model.Ref
}

type posted struct {
	by      *speaker
	verdict *layer.Verdict
}

// NewBoard makes a Board. changed is told of each object whose Report may differ; it must not block.
func NewBoard(controller string, changed func(model.Ref)) *Board {
	return &Board{
		controller: gatewayv1.GatewayController(controller), changed: changed,
		speakers: map[speaker]*layer.Outputs{}, verdicts: map[model.Ref][]posted{}, live: map[model.Ref]bool{},
	}
}

// unlock tells of the outdated objects afterwards, so that changed may ask the Board.
func (b *Board) unlock() {
	outdated := b.outdated
	b.outdated = nil
	b.mu.Unlock()
	for _, object := range outdated {
		b.changed(object)
	}
}

// Set replaces what a speaker says under a Gateway or, with the zero Ref, under none.
func (b *Board) Set(name string, gateway model.Ref, outputs []*layer.Output) {
	b.mu.Lock()
	defer b.unlock()
	b.set(speaker{name, gateway}, outputs)
}

func (b *Board) set(by speaker, outputs []*layer.Output) {
	if b.speakers[by] == nil {
		b.speakers[by] = &layer.Outputs{}
	}
	added, removed := b.speakers[by].Replace(outputs)
	for _, output := range removed {
		for i := range output.Verdicts {
			verdict := &output.Verdicts[i]
			left := slices.DeleteFunc(b.verdicts[verdict.Object], func(p posted) bool { return p.verdict == verdict && *p.by == by })
			if b.verdicts[verdict.Object] = left; len(left) == 0 {
				delete(b.verdicts, verdict.Object)
			}
			b.outdated = append(b.outdated, verdict.Object)
		}
	}
	for _, output := range added {
		for i := range output.Verdicts {
			verdict := &output.Verdicts[i]
			b.verdicts[verdict.Object] = append(b.verdicts[verdict.Object], posted{&by, verdict})
			b.outdated = append(b.outdated, verdict.Object)
		}
	}
}

// Forget takes back all that was said under a Gateway.
func (b *Board) Forget(gateway model.Ref) {
	b.mu.Lock()
	defer b.unlock()
	for by := range b.speakers {
		if by.gateway == gateway {
			b.set(by, nil)
			delete(b.speakers, by)
		}
	}
	delete(b.live, gateway)
}

// Heard says whether a speaker has spoken under a Gateway.
func (b *Board) Heard(name string, gateway model.Ref) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.speakers[speaker{name, gateway}] != nil
}

// setLive says whether a Gateway's pods serve its release.
func (b *Board) setLive(gateway model.Ref, live bool) {
	b.mu.Lock()
	defer b.unlock()
	if b.live[gateway] == live {
		return
	}
	b.live[gateway] = live
	for object, verdicts := range b.verdicts {
		if slices.ContainsFunc(verdicts, func(p posted) bool { return p.by.gateway == gateway }) {
			b.outdated = append(b.outdated, object)
		}
	}
}

// GatewayOf is one of the Gateways under which an object is spoken of, or else the zero Ref.
func (b *Board) GatewayOf(object model.Ref) model.Ref {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.verdicts[object] {
		if p.by.gateway != (model.Ref{}) {
			return p.by.gateway
		}
	}
	return model.Ref{}
}

// Report returns all that is said about an object.
func (b *Board) Report(object model.Ref) layer.Report {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := slices.Clone(b.verdicts[object])
	// The order must not depend on who spoke first, or a restart would rewrite messages.
	slices.SortStableFunc(all, func(x, y posted) int {
		return cmp.Or(x.by.gateway.Compare(y.by.gateway), cmp.Compare(y.verdict.Generation, x.verdict.Generation),
			strings.Compare(x.by.name, y.by.name), strings.Compare(gist(x.verdict), gist(y.verdict)))
	})
	report := layer.Report{Controller: b.controller}
	for _, p := range all {
		report.Verdicts = append(report.Verdicts, layer.Reported{Verdict: p.verdict, Gateway: p.by.gateway, Live: b.live[p.by.gateway]})
	}
	return report
}

func gist(verdict *layer.Verdict) (text string) {
	if verdict.Parent == nil {
		for _, condition := range verdict.Conditions {
			text += condition.Message
		}
	}
	return text
}
