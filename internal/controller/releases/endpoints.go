package releases

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gatewright/gatewright/internal/endpoints"
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/status"
)

// endpointShards are overwritten in place, outside the manifest and its lock:
// a change costs one write, and never waits for a route.
type endpointShards struct {
	*storage
	board   *status.Board
	gateway model.Ref

	mu      sync.Mutex
	run     *layer.Run
	content content
	// said are the outputs with verdicts.
	said []*layer.Output
	// written has the digest of what each shard holds, or nothing where that is in doubt.
	written [release.EndpointShards]string
	closed  bool
}

func (e *endpointShards) reconcile(ctx context.Context) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.disturbed() {
		e.forget()
		clear(e.written[:])
	}
	if e.closed {
		return nil
	}
	if e.run.Stale() {
		built, err := e.run.Build()
		if err != nil || built.Gateway == nil || built.Gateway.Release() != e.name {
			return err
		}
		e.content.replace(built.Outputs)
		e.said = slices.DeleteFunc(built.Outputs, func(o *layer.Output) bool { return len(o.Verdicts) == 0 })
	}
	var writes errgroup.Group
	for i, s := range e.content.plain.all {
		if s.digest() != e.written[i] {
			writes.Go(func() error { return e.writeShard(ctx, i, s) })
		}
	}
	err := writes.Wait()
	e.board.Set(endpoints.Layer.Name, e.gateway, append(notWritten(e.gateway, err), e.said...))
	return err
}

func (e *endpointShards) writeShard(ctx context.Context, i int, s *shard) error {
	at, held := place{name: e.name.Endpoints(i)}, e.written[i]
	e.written[i] = ""
	if held == "" {
		part, err := e.read(ctx, at)
		if err != nil {
			return err
		}
		if text, err := release.Unpack(part); err == nil {
			held = release.Digest(text)
		}
	}
	if held != s.digest() {
		parts := release.Pack(s.inOrder()...)
		if len(parts) > 1 {
			return fmt.Errorf("ConfigMap %s cannot hold its endpoints; move some routes to another Gateway", at.name)
		}
		if err := e.write(ctx, at, endpoints.Layer.Name, parts[0]); err != nil {
			return err
		}
	}
	e.written[i] = s.digest()
	return nil
}

func (e *endpointShards) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	e.run.Close()
}
