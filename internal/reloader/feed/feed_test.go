package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/reloader"
)

const name release.Name = "gw"

// world is both the API server and the pod.
type world struct {
	t  *testing.T
	mu sync.Mutex

	objects map[string]configMap
	version int
	gets    map[string]int
	down    bool
	// muted watches send nothing.
	muted bool

	applied   []string
	endpoints map[string]string
	stalled   error
}

func (w *world) with(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	watched, watching := strings.CutPrefix(r.URL.Query().Get("fieldSelector"), "metadata.name=")
	if !watching {
		watched = path.Base(r.URL.Path)
	}
	var sent metadata
	for ; r.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
		var object configMap
		var found, down, muted bool
		w.with(func() {
			object, found = w.objects[watched]
			if down, muted = w.down, w.muted; !watching {
				w.gets[watched]++
			}
		})
		switch {
		case down || r.Header.Get("Authorization") != "Bearer token":
			panic(http.ErrAbortHandler)
		case !watching && !found:
			http.NotFound(out, r)
		case !watching && strings.Contains(r.URL.Path, "/secrets/"):
			_ = json.NewEncoder(out).Encode(secret{Data: map[string][]byte{release.PlainKey: []byte(object.Data[release.PlainKey])}})
		case !watching:
			_ = json.NewEncoder(out).Encode(object)
		case found && !muted && object.Metadata != sent:
			text, _ := json.Marshal(object)
			fmt.Fprintf(out, `{"type":"MODIFIED","object":%s}`+"\n", text)
			sent = object.Metadata
		}
		if !watching {
			return
		}
		_ = http.NewResponseController(out).Flush()
	}
}

func (w *world) put(name, key, text string) {
	w.with(func() {
		w.version++
		w.objects[name] = configMap{Metadata: metadata{"uid", fmt.Sprint(w.version)}, Data: map[string]string{key: text}}
	})
}

// stage writes a part with one item that has this name.
func (w *world) stage(part, item string) release.Shard {
	text := release.Encode(model.Item{File: &model.File{Name: item}})
	w.put(part, release.PlainKey, string(text))
	return release.Shard{Digest: release.Digest(text), Parts: []string{part}, Secret: part == "secret"}
}

func (w *world) commit(version int, sequence int64, shards ...release.Shard) {
	text, _ := json.Marshal(release.Manifest{Version: version, Sequence: sequence, Layers: map[string][]release.Shard{"routes": shards}})
	w.put(string(name), release.ManifestKey, string(text))
}

// setEndpoints takes pairs such as "a=10.0.0.1:80".
func (w *world) setEndpoints(pairs ...string) {
	var text []byte
	for _, pair := range pairs {
		service, address, _ := strings.Cut(pair, "=")
		endpoints := model.Endpoints{Source: model.Source{Service: service}, Ready: []netip.AddrPort{netip.MustParseAddrPort(address)}}
		text = append(text, release.Encode(model.Item{Endpoints: &endpoints})...)
	}
	w.put(name.Endpoints(3), release.PlainKey, string(text))
}

func (w *world) Apply(_ context.Context, r reloader.Release) release.Status {
	state := fmt.Sprint(r.Sequence)
	for _, item := range r.Items {
		state += " " + item.File.Name
	}
	w.with(func() { w.applied = append(w.applied, fmt.Sprint(state, " ", w.endpoints)) })
	return release.Status{Sequence: r.Sequence}
}

func (w *world) SetEndpoints(all []model.Endpoints) {
	for _, e := range all {
		w.with(func() { w.endpoints[e.Source.Service] = e.Ready[0].String() })
	}
}

func (w *world) WithdrawEndpoints(sources []model.Source) {
	for _, source := range sources {
		w.with(func() { delete(w.endpoints, source.Service) })
	}
}

func (w *world) Expect() func() { return func() {} }

func (w *world) Rest(context.Context) {}

func (w *world) Stalled(err error) { w.with(func() { w.stalled = err }) }

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{t: t, objects: map[string]configMap{}, gets: map[string]int{}, endpoints: map[string]string{}}
}

func (w *world) run() {
	server, token := httptest.NewServer(w), path.Join(w.t.TempDir(), "token")
	if err := os.WriteFile(token, []byte("token\n"), 0o600); err != nil {
		w.t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { Run(w.t.Context(), &API{server.Client(), server.URL, token}, name, w) })
	w.t.Cleanup(func() {
		running.Wait()
		server.Close()
	})
}

func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	for end := time.Now().Add(20 * time.Second); ; time.Sleep(time.Millisecond) {
		var done bool
		var state string
		w.with(func() {
			done, state = holds(), fmt.Sprintf("applied %q, endpoints %v, stalled %v", w.applied, w.endpoints, w.stalled)
		})
		if done {
			return
		}
		if time.Now().After(end) {
			w.t.Fatalf("never %s: %s", what, state)
		}
	}
}

func (w *world) awaitApplied(want ...string) {
	w.t.Helper()
	w.await(fmt.Sprintf("applied %q", want), func() bool { return slices.Equal(w.applied, want) && w.stalled == nil })
}

func (w *world) awaitStalled(words string) {
	w.t.Helper()
	w.await("stalled with "+words, func() bool { return strings.Contains(fmt.Sprint(w.stalled), words) })
}

func TestReadsOnlyWhatChanged(t *testing.T) {
	w := newWorld(t)
	key := w.stage("secret", "key")
	w.setEndpoints("a=10.0.0.1:80", "b=10.0.0.2:80")
	w.commit(1, 1, key, w.stage("part-0", "old"))
	w.run()
	const first = "1 key old map[a:10.0.0.1:80 b:10.0.0.2:80]"
	w.awaitApplied(first)

	w.setEndpoints("a=10.0.0.3:80")
	w.await("changed endpoints", func() bool { return fmt.Sprint(w.endpoints) == "map[a:10.0.0.3:80]" })
	w.commit(1, 2, key, w.stage("part-1", "new"))
	w.awaitApplied(first, "2 key new map[a:10.0.0.3:80]")
	w.await("one read of the secret", func() bool { return w.gets["secret"] == 1 })
}

func TestAppliesOnlyWholeReleases(t *testing.T) {
	w := newWorld(t)
	first := w.stage("part-0", "first")
	w.stage("part-0", "edited")
	w.commit(1, 1, first)
	w.run()
	w.awaitStalled("part-0 does not hold")

	// The watch lags, so only a direct read finds the manifest that the part belongs to.
	w.with(func() { w.muted = true })
	w.commit(1, 3, w.stage("part-0", "third"))
	w.awaitApplied("3 third map[]")
}

func TestKeepsWhatItHas(t *testing.T) {
	w := newWorld(t)
	w.commit(1, 1, w.stage("part-0", "first"))
	w.run()
	w.awaitApplied("1 first map[]")
	w.commit(release.Version+1, 2, w.stage("part-1", "later"))
	w.awaitStalled("format")
	w.commit(1, 3, w.stage("part-1", "third"))
	w.awaitApplied("1 first map[]", "3 third map[]")
}

func TestConvergesAfterAnOutage(t *testing.T) {
	w := newWorld(t)
	w.setEndpoints("a=10.0.0.1:80")
	w.commit(1, 1, w.stage("part-0", "first"))
	w.run()
	w.awaitApplied("1 first map[a:10.0.0.1:80]")

	w.with(func() { w.down = true })
	w.awaitStalled("cannot watch")
	w.setEndpoints("a=10.0.0.2:80")
	w.commit(1, 2, w.stage("part-1", "second"))
	w.with(func() { w.down = false })
	w.await("caught up", func() bool {
		return w.stalled == nil && w.endpoints["a"] == "10.0.0.2:80" && strings.HasPrefix(w.applied[len(w.applied)-1], "2 second")
	})
}
