// Package release is the format between the operator and a Gateway's pods: a
// manifest, the parts that it names, and the endpoint shards beside them.
package release

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gatewright/gatewright/internal/model"
)

// Version is the format's. A pod keeps what it serves when it meets a later one.
const Version = 1

// ManifestKey is the manifest's key in its ConfigMap.
const ManifestKey = "manifest.json"

// EndpointShards is how many ConfigMaps hold a Gateway's endpoints. Each is
// overwritten in place, outside the manifest, and exists once it was needed.
const EndpointShards = 8

// Manifest commits one state of every layer.
type Manifest struct {
	Version int `json:"version"`
	// Sequence grows with each commit.
	Sequence int64 `json:"sequence"`
	// Generation is the Gateway's.
	Generation int64              `json:"generation"`
	Layers     map[string][]Shard `json:"layers"`
	// Closed scopes answer 500, because a guard on them could not be written.
	Closed []model.Scope `json:"closed,omitempty"`
	// More says that the operator already has further changes, so a pod may wait for their manifest.
	More bool `json:"more,omitempty"`
}

// Shard is some of a layer's items.
type Shard struct {
	// Digest is that of the items' text.
	Digest string `json:"digest"`
	Secret bool   `json:"secret,omitempty"`
	// Parts name the ConfigMaps or Secrets that, joined, hold the shard.
	Parts []string `json:"parts"`
}

// ParseManifest reads a manifest of this version or an earlier one.
func ParseManifest(text string) (*Manifest, error) {
	var m Manifest
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, fmt.Errorf("read the release manifest: %w", err)
	}
	if m.Version < 1 || m.Version > Version {
		return nil, fmt.Errorf("the release has format %d, and this program reads up to %d", m.Version, Version)
	}
	return &m, nil
}

// Name is the manifest's name, and the start of all others.
type Name string

// NameFor includes the Gateway's UID, so that nobody can take the names before it exists.
func NameFor(workload, uid string) Name {
	return Name(strings.TrimRight(workload, ".-") + "-" + Digest([]byte(uid))[:8])
}

// Part names one of a layer's ConfigMaps or Secrets. A layer has twice as many
// names as it may fill, so that staging never overwrites what is committed.
func (n Name) Part(layer string, i int) string { return fmt.Sprintf("%s-%s-%d", n, layer, i) }

// Endpoints names an endpoint shard.
func (n Name) Endpoints(shard int) string { return n.Part("endpoints", shard) }

// All lists every name that a release can use, given the most parts of each layer.
func (n Name) All(maxParts map[string]int) []string {
	names := []string{string(n)}
	for shard := range EndpointShards {
		names = append(names, n.Endpoints(shard))
	}
	for _, layer := range slices.Sorted(maps.Keys(maxParts)) {
		for i := range 2 * maxParts[layer] {
			names = append(names, n.Part(layer, i))
		}
	}
	return names
}

// Digest identifies some text, however it is cut into pieces.
func Digest(text ...[]byte) string {
	hash := sha256.New()
	for _, piece := range text {
		hash.Write(piece)
	}
	return hex.EncodeToString(hash.Sum(make([]byte, 0, sha256.Size))[:16])
}
