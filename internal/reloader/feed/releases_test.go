package feed

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

func TestAStormIsWaitedOut(t *testing.T) {
	const gap = 70 * time.Millisecond
	manifest := func(sequence int, more bool) *configMap {
		return &configMap{Data: map[string]string{release.ManifestKey: fmt.Sprintf(`{"version":1,"sequence":%d,"more":%t}`, sequence, more)}}
	}
	for name, c := range map[string]struct {
		pod  releases
		last int
		want int
		wait time.Duration
	}{
		"a lone change":          {releases{applied: "any", took: time.Second}, 0, 0, 0},
		"a storm that ends":      {releases{applied: "any", took: time.Second}, 9, 9, 9 * gap},
		"a storm that does not":  {releases{applied: "any", took: time.Second}, 1000, 57, 4 * time.Second},
		"a quick pod":            {releases{applied: "any"}, 1000, 14, minStormPause},
		"a slow pod":             {releases{applied: "any", took: time.Minute}, 1000, 142, maxStormPause},
		"a pod that is starting": {releases{}, 9, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			manifests, began := make(chan *configMap), time.Now()
			go func() {
				for i := 1; i <= c.last; i++ {
					select {
					case <-time.After(gap):
						manifests <- manifest(i, i < c.last)
					case <-t.Context().Done():
						return
					}
				}
			}()
			got := c.pod.lastOfStorm(t.Context(), manifest(0, c.last > 0), manifests)
			if m, _ := release.ParseManifest(got.Data[release.ManifestKey]); m.Sequence != int64(c.want) || time.Since(began) != c.wait {
				t.Errorf("%s: took %d after %v, want %d after %v", name, m.Sequence, time.Since(began), c.want, c.wait)
			}
		})
	}
}

func TestAKnownLineIsNotDecodedAgain(t *testing.T) {
	file := func(name string) []byte { return release.Encode(model.Item{File: &model.File{Name: name}}) }
	known := knownLines{}
	before, _ := known.decode(file("old"))
	known.add(before)
	after, err := known.decode(append(file("new"), file("old")...))
	if err != nil || len(after) != 2 || after[0].item.File.Name != "new" || after[1].item.File != before[0].item.File {
		t.Errorf("%+v, %v", after, err)
	}
}
