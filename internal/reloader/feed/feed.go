// Package feed reads a Gateway's releases and endpoints from the Kubernetes API, and hands them to its pod.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/reloader"
)

// Pod is the part of reloader.Pod that is fed.
type Pod interface {
	Apply(context.Context, reloader.Release) release.Status
	Expect() (done func())
	Rest(context.Context)
	SetEndpoints([]model.Endpoints)
	WithdrawEndpoints([]model.Source)
	Stalled(error)
}

// tolerance is how long a fault may last before it is reported.
const tolerance = time.Second

type feed struct {
	api  *API
	name release.Name
	pod  Pod

	mu sync.Mutex
	// faults are by what they keep from being read.
	faults map[string]error
}

// Run feeds the pod until ctx ends. Whatever fails is tried again, and meanwhile the pod keeps what it has.
func Run(ctx context.Context, api *API, name release.Name, pod Pod) {
	f := &feed{api: api, name: name, pod: pod, faults: map[string]error{}}
	var running, read sync.WaitGroup
	defer running.Wait()

	owners := &owners{shards: map[model.Source]*shard{}}
	for i := range release.EndpointShards {
		s := &shard{feed: f, name: name.Endpoints(i), owners: owners}
		read.Add(1)
		running.Go(func() { f.follow(ctx, s.name, sync.OnceFunc(read.Done), s.take) })
	}
	manifests := make(chan *configMap, 1)
	running.Go(func() {
		f.follow(ctx, string(name), func() {}, func(manifest *configMap) {
			select {
			case <-manifests:
			default:
			}
			manifests <- manifest
		})
	})
	// A pod must not turn ready before it has the endpoints that exist.
	read.Wait()
	(&releases{feed: f, outdated: knownLines{}}).run(ctx, manifests)
}

// follow calls take with each state of a ConfigMap, and read once it has seen the first, if there is any.
func (f *feed) follow(ctx context.Context, name string, read func(), take func(*configMap)) {
	defer read()
	var (
		seen    metadata
		pause   backoff
		healthy = time.Now()
		begun   bool
	)
	takeNew := func(object *configMap) {
		if object.Metadata != seen {
			seen = object.Metadata
			take(object)
		}
	}
	for first := true; first || pause.wait(ctx); first = false {
		var err error
		if !begun {
			var object *configMap
			if object, err = get[configMap](ctx, f.api, "configmaps", name); err == nil {
				takeNew(object)
			}
			begun = err == nil || errors.Is(err, errNotFound)
		}
		if begun {
			read()
			var opened time.Time
			err = f.api.watch(ctx, name, func() { opened = time.Now(); f.report("watch "+name, nil) }, takeNew)
			if !opened.IsZero() && time.Since(opened) > tolerance {
				pause, healthy = 0, time.Now()
			}
		}
		if err != nil && ctx.Err() == nil && time.Since(healthy) > tolerance {
			f.report("watch "+name, fmt.Errorf("cannot watch ConfigMap %s: %w", name, err))
		}
	}
}

// report notes a fault, or with nil its end.
func (f *feed) report(subject string, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, known := f.faults[subject]
	switch {
	case err == nil && !known:
		return
	case err == nil:
		if delete(f.faults, subject); len(f.faults) == 0 {
			slog.Info("The release can be read again")
		}
	default:
		if len(f.faults) == 0 {
			slog.Warn("Cannot read the release; NGINX keeps what it has", "error", err)
		}
		f.faults[subject] = err
	}
	first := ""
	for subject := range f.faults {
		first = min(cmp.Or(first, subject), subject)
	}
	f.pod.Stalled(f.faults[first])
}
