package reloader

import (
	"math/bits"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/nginx"
)

// staticTime is how long static lines wait for another reload to drop them.
const staticTime = 3 * time.Second

// staticFor lists the peers to write out. A new upstream has none until NGINX
// has resolved it, some milliseconds after the reload. That matters only to
// requests that were served before it, and dropping the lines costs a reload.
func (p *Pod) staticFor(next, live *loaded) map[string][]netip.AddrPort {
	if live == nil {
		return nil
	}
	inherit := sync.OnceValue(func() map[string]bool { return inheritTraffic(next.Items, live.Items) })
	static := map[string][]netip.AddrPort{}
	for _, u := range next.plan.Upstreams {
		if live.names.Filled(u.ID) {
			continue
		}
		if peers := p.table.Serving(u.ID); len(peers) > 0 && inherit()[u.Name] {
			static[u.ID] = peers
		}
	}
	return static
}

// inheritTraffic names the upstreams of the routes whose hostnames may have been served before.
func inheritTraffic(items, before []model.Item) map[string]bool {
	served, wild := map[model.Hostname]bool{}, false
	for _, item := range before {
		for name := range hostnames(item) {
			served[name], wild = true, wild || name.Wild()
		}
	}
	names := map[string]bool{}
	for _, item := range items {
		for name := range hostnames(item) {
			if served[name] || name.Wild() && len(served) > 0 ||
				wild && slices.ContainsFunc(name.Wider(), func(wider model.Hostname) bool { return served[wider] }) {
				for i := range item.Route.Rules {
					for _, u := range item.Route.Rules[i].Upstreams() {
						names[u.Name] = true
					}
				}
				break
			}
		}
	}
	return names
}

func hostnames(item model.Item) func(func(model.Hostname) bool) {
	return func(yield func(model.Hostname) bool) {
		if item.Route == nil {
			return
		}
		for _, bind := range item.Route.Binds {
			if len(bind.Hostnames) == 0 && !yield("") {
				return
			}
			for _, name := range bind.Hostnames {
				if !yield(name) {
					return
				}
			}
		}
	}
}

// zone is the memory of an upstream that has its own.
type zone struct{ asked, size int64 }

// zoneNeed has room for each peer twice: resolved, and as a static line.
func zoneNeed(peers int) int64 { return 48<<10 + int64(peers)*1280 }

// zonesFor gives each zone the size asked for, or more where the peers would not fit.
func (p *Pod) zonesFor(plan *nginx.Plan, live *loaded) map[string]zone {
	zones := map[string]zone{}
	for _, u := range plan.Upstreams {
		z := zone{u.Merged.ZoneSize, u.Merged.ZoneSize}
		if z.asked == 0 {
			continue
		}
		if need := zoneNeed(len(p.table.Serving(u.ID))); need > z.size {
			z.size = 2 << bits.Len64(uint64(need))
		}
		if live != nil && live.zones[u.ID].asked == z.asked {
			z.size = max(z.size, live.zones[u.ID].size)
		}
		zones[u.ID] = z
	}
	return zones
}

func grown(zones map[string]zone) map[string]int64 {
	sizes := map[string]int64{}
	for id, z := range zones {
		if z.size > z.asked {
			sizes[id] = z.size
		}
	}
	return sizes
}

// outdated says whether the configuration needs a reload though its release is the same.
func (p *Pod) outdated(live *loaded) bool {
	return len(live.static) > 0 && time.Since(live.since) >= staticTime || p.obstructs(live)
}

// obstructs says whether the configuration stands in the way of the current endpoints.
func (p *Pod) obstructs(live *loaded) bool {
	for id, static := range live.static {
		serving := p.table.Serving(id)
		for _, peer := range static {
			if _, stays := slices.BinarySearchFunc(serving, peer, netip.AddrPort.Compare); !stays {
				return true
			}
		}
	}
	for id, z := range live.zones {
		if zoneNeed(len(p.table.Serving(id))) > z.size {
			return true
		}
	}
	return false
}
