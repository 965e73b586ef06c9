package releases

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/gatewright/gatewright/internal/endpoints"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// gateway is one Gateway's release in the making.
//
// The routes layer states what the Gateway serves, which outdates the layers
// that this concerns. The manifest is committed once each of those has staged
// again, and the routes layer does not move on before. So a route is never
// released without its guards, and a storm of routes cannot starve a commit.
type gateway struct {
	*Releases
	name      types.NamespacedName
	endpoints *endpointShards

	// mu is held for the whole of any layer's reconcile.
	mu     sync.Mutex
	object *layer.Gateway
	ledger ledger
	states map[*layer.Layer]*layerState
	// awaited layers have yet to stage for the routes that are staged.
	awaited map[*layer.Layer]bool
	// unconfirmed are the namespaces of new routes whose guards may not have reached us.
	unconfirmed map[string]bool
	// since is when the oldest uncommitted change was seen.
	since time.Time
	storm storm
	// closed is set once the Gateway is gone.
	closed bool
}

type layerState struct {
	run     *layer.Run
	content content
	outputs []*layer.Output
	// filled says whether content has ever been given outputs; reported whether the Board has the last ones.
	filled, reported bool
	// staged is nil while it has to be written; failure then says why it could not be.
	staged  *[]release.Shard
	failure error
	// uncommitted are the scopes whose guards differ from the committed ones.
	uncommitted map[model.Scope]bool
}

func (r *Releases) newGateway(name types.NamespacedName) *gateway {
	g := &gateway{Releases: r, name: name, states: map[*layer.Layer]*layerState{}, awaited: map[*layer.Layer]bool{}, unconfirmed: map[string]bool{}}
	for _, l := range r.layers {
		g.states[l] = &layerState{run: g.newRun(l), uncommitted: map[model.Scope]bool{}}
	}
	return g
}

func (g *gateway) newRun(l *layer.Layer) *layer.Run {
	return layer.NewRun(l, g.name, g.env.Store, g.env.Options, func() {
		if l == g.layers[0] {
			g.storm.noteChange(time.Now())
			g.env.Landing.Cancel(g.name)
		}
		g.enqueue(l, g.name)
	})
}

func (g *gateway) reconcileRoutes(ctx context.Context) (gone bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	l := g.layers[0]
	routes := g.states[l]
	if g.object != nil && g.ledger.disturbed() {
		g.ledger.committed = nil
	}
	if !g.owns(g.env.Store.Peek(&gatewayv1.Gateway{}, g.name)) {
		return true, nil
	}
	// With layers awaited, the commit asks for another reconcile.
	if g.ledger.committed != nil && (len(g.awaited) > 0 || routes.staged != nil && !routes.run.Stale()) {
		return false, nil
	}
	if rest := g.storm.rest(time.Now()); rest > 0 {
		time.AfterFunc(rest, func() { g.enqueue(l, g.name) })
		return false, nil
	}
	g.storm.built = time.Now()
	g.env.Landing.Begin(g.name)
	built, err := g.build(l)
	switch {
	case err != nil:
		g.env.Landing.Cancel(g.name)
		if g.object == nil {
			routes.run.Close()
		}
		return false, err
	case built.Gateway == nil || !g.owns(built.Gateway.Gateway):
		return true, nil
	case g.object == nil:
		g.open(built.Gateway)
	}
	g.object = built.Gateway
	g.noteNamespaces(built.Added)
	if err = g.load(ctx); err == nil {
		var work errgroup.Group
		work.Go(func() error { return g.stage(ctx, l) })
		work.Go(func() error { return g.confirmGuards(ctx) })
		err = work.Wait()
	}
	if routes.failure = err; err != nil {
		routes.staged = nil
		g.report(time.Time{}, nil)
		return false, err
	}
	for _, other := range g.layers[1:] {
		if state := g.states[other]; state.run.Stale() || state.staged == nil && state.failure == nil {
			g.awaited[other] = true
			g.enqueue(other, g.name)
		}
	}
	return false, g.commit(ctx)
}

// owns says whether this state is for obj, and not for an earlier Gateway of its name.
func (g *gateway) owns(obj client.Object) bool {
	if g.object == nil || obj != nil && obj.GetUID() == g.object.UID {
		return true
	}
	if obj != nil {
		g.enqueue(g.layers[0], g.name)
	}
	return false
}

// open lets the other layers begin, now that the routes have stated what the Gateway serves.
func (g *gateway) open(gw *layer.Gateway) {
	g.ledger.storage = newStorage(g.api, gw)
	g.endpoints = &endpointShards{storage: newStorage(g.api, gw), run: g.newRun(endpoints.Layer), board: g.env.Board, gateway: gw.Ref()}
	g.endpoints.content.plain.hash(release.EndpointShards)
	g.Releases.mu.Lock()
	g.gateways[g.name] = g
	g.Releases.mu.Unlock()
	g.enqueue(endpoints.Layer, g.name)
}

func (g *gateway) reconcileLayer(ctx context.Context, l *layer.Layer) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	state := g.states[l]
	if g.closed || g.ledger.committed == nil || state.staged != nil && !state.run.Stale() && !g.awaited[l] {
		return nil
	}
	built, err := g.build(l)
	switch {
	case err == nil && (built.Gateway == nil || built.Gateway.UID != g.object.UID):
		g.enqueue(g.layers[0], g.name)
		return nil
	case err == nil:
		err = g.stage(ctx, l)
	case slices.ContainsFunc(l.Kinds, func(k layer.Kind) bool { return k.Guard }):
		// Nobody knows which routes these guards cover, so no route may be released.
		g.env.Landing.Cancel(g.name)
		return err
	}
	if state.failure = err; err != nil {
		state.staged = nil
	}
	delete(g.awaited, l)
	return errors.Join(err, g.commit(ctx))
}

func (g *gateway) build(l *layer.Layer) (layer.Built, error) {
	if g.since.IsZero() {
		g.since = time.Now()
	}
	state := g.states[l]
	built, err := state.run.Build()
	if err != nil {
		return built, err
	}
	state.outputs, state.reported = built.Outputs, false
	if !built.Hold() {
		state.filled = true
		for _, scope := range state.content.replace(built.Outputs) {
			state.uncommitted[scope] = true
		}
	}
	return built, nil
}

// load reads the committed release if it is not known, and has every layer stage against it.
func (g *gateway) load(ctx context.Context) error {
	if g.ledger.committed != nil {
		return nil
	}
	files, err := g.ledger.load(ctx)
	if err != nil {
		return err
	}
	for l, state := range g.states {
		if state.staged, state.failure = nil, nil; !state.filled {
			state.run.Restore(files[l.Name])
		}
	}
	return nil
}

func (g *gateway) stage(ctx context.Context, l *layer.Layer) error {
	state := g.states[l]
	staged := g.ledger.intact[l.Name]
	if state.staged != nil {
		staged = *state.staged
	}
	var err error
	if state.filled {
		staged, err = g.ledger.stage(ctx, l, &state.content, staged)
	}
	state.staged = &staged
	return err
}

func (g *gateway) removeAll(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.object == nil {
		return nil
	}
	return errors.Join(g.ledger.remove(ctx, g.ledger.places()...), g.endpoints.remove(ctx, g.endpoints.places()...))
}

func (g *gateway) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	g.env.Landing.Cancel(g.name)
	if g.object != nil {
		g.endpoints.close()
		g.env.Board.Forget(g.object.Ref())
	}
	for _, state := range g.states {
		state.run.Close()
	}
}
