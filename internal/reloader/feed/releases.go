package feed

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/reloader"
)

// releases applies one manifest after another, and skips those that a later one has overtaken.
type releases struct {
	*feed
	applied string
	// took is how long the last release took to load.
	took time.Duration
	// shards are by digest, and outdated has the lines of those that a fetch is replacing.
	shards   map[string][]line
	outdated knownLines
}

// In a storm of changes a pod spends a fifth of its time on reloads, so the last change seldom finds one under way.
// A longer pause would leave more routes, and their status, to the storm's end.
const (
	stormPause    = 4
	minStormPause = time.Second
	maxStormPause = 10 * time.Second
)

func (r *releases) run(ctx context.Context, manifests <-chan *configMap) {
	var (
		pause   backoff
		retry   <-chan time.Time
		failing time.Time
		// overtaken is set while the watch is behind a manifest that was read directly.
		overtaken *configMap
	)
	for {
		var object *configMap
		var err error
		select {
		case <-ctx.Done():
			return
		case object = <-manifests:
			if overtaken != nil && older(object, overtaken) {
				continue
			}
			overtaken, err = nil, r.applyLatest(ctx, object, manifests)
		case <-retry:
			r.pod.Rest(ctx)
			// A part that does not match was most likely overwritten for a later manifest.
			if object, err = get[configMap](ctx, r.api, "configmaps", string(r.name)); err == nil {
				overtaken, err = object, r.apply(ctx, object.Data[release.ManifestKey])
			}
		}
		if err == nil {
			pause, retry, failing = 0, nil, time.Time{}
			r.report("release", nil)
			continue
		}
		if retry = pause.next(); failing.IsZero() {
			failing = time.Now()
		} else if time.Since(failing) > tolerance {
			r.report("release", err)
		}
	}
}

// applyLatest applies a manifest, or one that overtakes it before a reload is due.
func (r *releases) applyLatest(ctx context.Context, object *configMap, manifests <-chan *configMap) error {
	defer r.pod.Expect()()
	object = r.lastOfStorm(ctx, object, manifests)
	// The rest counts from the last reload, so the time of the storm is part of it.
	r.pod.Rest(ctx)
	select {
	case object = <-manifests:
	default:
	}
	return r.apply(ctx, object.Data[release.ManifestKey])
}

// lastOfStorm follows the manifests for as long as each says that more is to come, within a bound.
func (r *releases) lastOfStorm(ctx context.Context, object *configMap, manifests <-chan *configMap) *configMap {
	if r.applied == "" {
		return object // a starting pod serves nothing meanwhile
	}
	bound := time.After(min(max(stormPause*r.took, minStormPause), maxStormPause))
	for {
		if manifest, err := release.ParseManifest(object.Data[release.ManifestKey]); err != nil || !manifest.More {
			return object
		}
		select {
		case object = <-manifests:
		case <-bound:
			return object
		case <-ctx.Done():
			return object
		}
	}
}

func older(a, b *configMap) bool {
	first, errA := release.ParseManifest(a.Data[release.ManifestKey])
	second, errB := release.ParseManifest(b.Data[release.ManifestKey])
	return errA == nil && errB == nil && a.Metadata.UID == b.Metadata.UID && first.Sequence < second.Sequence
}

func (r *releases) apply(ctx context.Context, text string) error {
	if text == r.applied && text != "" {
		return nil
	}
	began := time.Now()
	manifest, err := release.ParseManifest(text)
	if err != nil {
		return err
	}
	var shards []release.Shard
	for _, layer := range slices.Sorted(maps.Keys(manifest.Layers)) {
		shards = append(shards, manifest.Layers[layer]...)
	}
	if err := r.fetch(ctx, shards); err != nil {
		return err
	}
	var items []model.Item
	for _, shard := range shards {
		for _, l := range r.shards[shard.Digest] {
			items = append(items, l.item)
		}
	}
	fetched := time.Now()
	status := r.pod.Apply(ctx, reloader.Release{Sequence: manifest.Sequence, Generation: manifest.Generation, Items: items, Closed: manifest.Closed})
	if r.applied, r.took = text, time.Since(fetched); status.Error == "" {
		slog.Info("Serving a release", "sequence", status.Sequence, "read", fetched.Sub(began).String(), "load", r.took.String())
	}
	return nil
}

// fetch leaves the cache with these shards and no others.
func (r *releases) fetch(ctx context.Context, shards []release.Shard) error {
	var (
		mu    sync.Mutex
		group errgroup.Group
	)
	group.SetLimit(8)
	cached := r.shards
	r.shards = map[string][]line{}
	for digest, lines := range cached {
		if !slices.ContainsFunc(shards, func(s release.Shard) bool { return s.Digest == digest }) {
			r.outdated.add(lines)
		}
	}
	for _, shard := range shards {
		group.Go(func() (err error) {
			lines, found := cached[shard.Digest]
			if !found {
				if lines, err = r.read(ctx, shard); err != nil {
					return err
				}
			}
			mu.Lock()
			defer mu.Unlock()
			r.shards[shard.Digest] = lines
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	r.outdated = knownLines{}
	return nil
}

func (r *releases) read(ctx context.Context, shard release.Shard) (_ []line, err error) {
	parts := make([]release.Part, len(shard.Parts))
	for i, name := range shard.Parts {
		if parts[i], err = r.api.part(ctx, name, shard.Secret); err != nil {
			return nil, err
		}
	}
	text, err := release.Unpack(parts...)
	if err != nil || release.Digest(text) != shard.Digest {
		return nil, fmt.Errorf("%s does not hold what the release's manifest says", strings.Join(shard.Parts, ", "))
	}
	return r.outdated.decode(text)
}
