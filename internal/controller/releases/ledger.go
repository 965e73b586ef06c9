package releases

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// parallelCalls bounds the API calls that one reconcile has under way.
const parallelCalls = 8

// ledger stages shards and commits manifests. It never writes a part that the
// last confirmed manifest names, so a pod can always read a whole release.
type ledger struct {
	*storage
	// committed is nil until it has been read, and again once it is in doubt.
	committed *release.Manifest
	// intact has the committed shards that hold what their digests say, by layer.
	intact map[string][]release.Shard
}

// load reads the committed release, and returns each layer's Files.
func (l *ledger) load(ctx context.Context) (map[string][]model.Item, error) {
	l.forget()
	obj, err := l.get(ctx, place{name: string(l.name)})
	if err != nil {
		return nil, err
	}
	manifest := &release.Manifest{}
	if configMap, found := obj.(*corev1.ConfigMap); found {
		// One that cannot be read is replaced like one that is missing.
		if parsed, err := release.ParseManifest(configMap.Data[release.ManifestKey]); err == nil {
			manifest = parsed
		}
	}
	files, intact := map[string][]model.Item{}, map[string][]release.Shard{}
	for name, shards := range manifest.Layers {
		for _, shard := range shards {
			parts := make([]release.Part, len(shard.Parts))
			for i, part := range shard.Parts {
				if parts[i], err = l.read(ctx, place{part, shard.Secret}); err != nil {
					return nil, err
				}
			}
			text, err := release.Unpack(parts...)
			if err != nil || release.Digest(text) != shard.Digest {
				continue
			}
			intact[name] = append(intact[name], shard)
			if shard.Secret {
				items, _ := release.Decode(text) // the digest is right, so an operator wrote this
				files[name] = append(files[name], items...)
			}
		}
	}
	l.committed, l.intact = manifest, intact
	return files, nil
}

// stage writes those of a layer's shards that are neither committed nor in staged.
func (l *ledger) stage(ctx context.Context, of *layer.Layer, c *content, staged []release.Shard) ([]release.Shard, error) {
	// Each shard may leave its last part nearly empty, so a layer that is nearly full has few.
	spare := of.Parts() - (c.plain.size+c.secret.size)/release.MaxPart
	c.plain.cut(2 * spare / 3)
	c.secret.cut(spare / 3)
	existing := slices.Concat(l.intact[of.Name], staged)
	var wanted []release.Shard
	missing, count := map[int][]release.Part{}, 0
	for _, kind := range []*shards{&c.plain, &c.secret} {
		for _, s := range kind.all {
			if len(s.lines) == 0 {
				continue
			}
			shard := release.Shard{Digest: s.digest(), Secret: kind == &c.secret}
			if at := slices.IndexFunc(existing, func(e release.Shard) bool { return e.Digest == shard.Digest }); at >= 0 {
				shard = existing[at]
			} else {
				missing[len(wanted)] = release.Pack(s.inOrder()...)
			}
			count += len(shard.Parts) + len(missing[len(wanted)])
			wanted = append(wanted, shard)
		}
	}
	if count > of.Parts() {
		return nil, fmt.Errorf("the %s layer needs %d MiB and may have %d; move some of it to another Gateway", of.Name, count, of.Parts())
	}

	taken := placesOf(slices.Concat(l.committed.Layers[of.Name], wanted))
	writes, ctx := errgroup.WithContext(ctx)
	writes.SetLimit(parallelCalls)
	for _, i := range slices.Sorted(maps.Keys(missing)) {
		for _, part := range missing[i] {
			at := place{l.name.Part(of.Name, 0), wanted[i].Secret}
			for next := 1; slices.Contains(taken, at); next++ {
				at.name = l.name.Part(of.Name, next)
			}
			taken, wanted[i].Parts = append(taken, at), append(wanted[i].Parts, at.name)
			writes.Go(func() error { return l.write(ctx, at, of.Name, part) })
		}
	}
	return wanted, writes.Wait()
}

func placesOf(shards []release.Shard) (places []place) {
	for _, shard := range shards {
		for _, name := range shard.Parts {
			places = append(places, place{name, shard.Secret})
		}
	}
	return places
}

// commit writes next, unless it says the same as the committed manifest.
func (l *ledger) commit(ctx context.Context, next *release.Manifest) (wrote bool, _ error) {
	next.Version, next.Sequence = release.Version, l.committed.Sequence
	// That more is to come is no news by itself. That nothing is, ends the pods' wait.
	news := *next
	if news.More = next.More && l.committed.More; reflect.DeepEqual(&news, l.committed) {
		return false, nil
	}
	// The clock keeps the sequence growing when a manifest is lost.
	next.Sequence = max(next.Sequence+1, time.Now().UnixMilli())
	text, err := json.MarshalIndent(next, "", " ")
	if err == nil {
		err = l.writeManifest(ctx, text)
	}
	if err != nil {
		// The write may have gone through all the same.
		l.committed = nil
		return false, err
	}
	l.committed, l.intact = next, next.Layers
	return true, nil
}

// sweep deletes the Secrets that the manifest no longer names, as they hold old
// keys. A layer keeps as many spare ConfigMaps as it uses: those are rewritten in turn.
func (l *ledger) sweep(ctx context.Context, of *layer.Layer, exists func(place) bool) error {
	used := placesOf(l.committed.Layers[of.Name])
	var unused []place
	for i := range 2 * of.Parts() {
		for _, secret := range []bool{false, true} {
			at := place{l.name.Part(of.Name, i), secret}
			if (secret || i >= 2*len(used)) && !slices.Contains(used, at) && exists(at) {
				unused = append(unused, at)
			}
		}
	}
	return l.remove(ctx, unused...)
}
