package releases

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/status"
)

// commit writes the manifest if the layers agree. A layer that could not be
// written stays as it was, and whatever its newer guards cover is closed.
func (g *gateway) commit(ctx context.Context) error {
	if len(g.awaited) > 0 || g.states[g.layers[0]].staged == nil {
		return nil
	}
	routes := g.states[g.layers[0]].run
	next := &release.Manifest{Generation: g.object.Generation, Layers: map[string][]release.Shard{}, More: routes.Stale()}
	for l, state := range g.states {
		shards := g.ledger.intact[l.Name]
		if state.staged != nil {
			shards = *state.staged
		} else {
			next.Closed = slices.AppendSeq(next.Closed, maps.Keys(state.uncommitted))
		}
		if len(shards) > 0 {
			next.Layers[l.Name] = shards
		}
	}
	slices.Sort(next.Closed)
	before := g.ledger.committed
	wrote, err := g.ledger.commit(ctx, next)
	var since time.Time
	if wrote {
		since = g.since
	}
	g.storm.noteCommit(time.Now(), next.More)
	g.since = time.Time{}
	g.report(since, err)
	if err != nil {
		// Whichever layer's commit failed, it is the routes layer that reads the release again.
		time.AfterFunc(time.Second, func() { g.enqueue(g.layers[0], g.name) })
		return err
	}
	if routes.Stale() {
		g.enqueue(g.layers[0], g.name)
	}
	for l, state := range g.states {
		if state.staged != nil {
			clear(state.uncommitted)
		}
		if wrote && !slices.Equal(placesOf(before.Layers[l.Name]), placesOf(next.Layers[l.Name])) {
			err = errors.Join(err, g.ledger.sweep(ctx, l, g.exists))
		}
	}
	return err
}

func (g *gateway) exists(at place) bool {
	return g.ledger.has(at) || g.env.Store.Peek(at.empty(), types.NamespacedName{Namespace: g.name.Namespace, Name: at.name}) != nil
}

// report posts the layers' verdicts once the pods serve what they are about, so
// that status is true and its writes do not compete with the change. With a
// since, the wait counts as the latency of a change.
func (g *gateway) report(since time.Time, failure error) {
	outputs := map[string][]*layer.Output{}
	for _, l := range g.layers {
		state := g.states[l]
		if !state.reported {
			outputs[l.Name], state.reported = state.outputs, true
		}
		failure = errors.Join(failure, state.failure)
	}
	var sequence int64
	if g.ledger.committed != nil {
		sequence = g.ledger.committed.Sequence
	}
	if g.states[g.layers[0]].run.Stale() {
		g.env.Landing.Cancel(g.name)
	} else {
		g.env.Landing.Committed(g.name, sequence)
	}
	ref := g.object.Ref()
	g.pods.Await(g.name, sequence, since, func() {
		g.env.Landing.Served(g.name, sequence)
		if g.find(g.name) == g {
			for name, said := range outputs {
				g.env.Board.Set(name, ref, said)
			}
			g.env.Board.Set(status.Release, ref, notWritten(ref, failure))
		}
	})
}

func notWritten(gateway model.Ref, failure error) []*layer.Output {
	if failure == nil {
		return nil
	}
	return []*layer.Output{{Verdicts: []layer.Verdict{
		layer.Remark(gateway, layer.False(gatewayv1.GatewayConditionProgrammed, "ReleaseNotWritten", failure.Error())),
	}}}
}
