package nginx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// NGINX asks the reloader for an upstream's peers, by SRV query for ID.PeerDomain.
const (
	PeerDomain  = "endpoints"
	PeerService = "peers"
)

type upstreamKey struct {
	name   string
	stream bool
}

// upstream has an upstream written, with its Service's policies.
func (l *linker) upstream(u *model.Upstream, stream bool) *Upstream {
	key := upstreamKey{u.Name, stream}
	if known := l.upstreams[key]; known != nil {
		return known
	}
	merged := &Upstream{Upstream: u, Stream: stream}
	if !stream {
		merged.Merged.ZoneSize = l.plan.Settings.ZoneSize
		merged.Merged.UseClusterIP = &l.plan.Settings.UseClusterIP
		for _, policy := range l.upstreamPolicies(u) {
			mergeUpstream(&merged.Merged, policy.value)
			merged.owners = append(merged.owners, policy.owner)
			if policy.value.Method != "" {
				merged.balancer = policy.owner
			}
		}
	}
	if u.Settings != nil {
		mergeUpstream(&merged.Merged, u.Settings)
	}
	if !canProbe(u, merged.Merged.Health) {
		merged.Merged.Health = nil
	}
	s := u.Source
	merged.ID = release.Digest([]byte(strings.Join(seq(u.Name, s.Namespace, s.Service, s.Host, strconv.Itoa(int(s.Port)), s.Selector,
		model.Switch(s.UDP), model.Switch(stream), model.Switch(merged.Merged.ZoneSize > 0), model.Switch(l.large())), " ")))[:20]
	if merged.alias = u.Name; l.large() && !stream {
		merged.alias = prefixOf(merged.ID) + "." + u.Name
	}
	l.upstreams[key] = merged
	l.plan.Upstreams = append(l.plan.Upstreams, merged)
	return merged
}

// prefixOf spreads names over lengths and first bytes. NGINX compares every upstream's name with
// every other, three times, which takes half of a reload unless those tell them apart.
func prefixOf(id string) string {
	return id[:2+strings.IndexByte("0123456789abcdef", id[len(id)-1])]
}

// large releases get a prefix on each upstream's name.
// Snippets may name an upstream, so with any the names stay.
func (l *linker) large() bool {
	if len(l.routes) > manyRoutes && l.first("large?") {
		raw := func(b *model.Behavior) bool { return b.Snippets != nil }
		large := true
		for _, r := range l.routes {
			for i := range r.Rules {
				large = large && !slices.ContainsFunc(r.Rules[i].Behaviors(), raw)
			}
		}
		for _, fragments := range l.fragments {
			large = large && !slices.ContainsFunc(fragments, func(f *model.Fragment) bool { return raw(&f.Behavior) })
		}
		l.plan.prefixed = large
	}
	return l.plan.prefixed
}

// reach notes one way in which a route reaches the upstream.
func (u *Upstream) reach(route model.Ref, protocol model.UpstreamProtocol, tls *model.BackendTLS) {
	way := "by " + string(protocol)
	if tls != nil {
		way += idOf(tls)
	}
	if u.way == "" {
		u.way, u.TLS, u.owners = way, tls, append(u.owners, route)
	}
	u.mixed = u.mixed || u.way != way
}

func (l *linker) upstreamPolicies(u *model.Upstream) (all []owned[*model.UpstreamSettings]) {
	for _, scope := range serviceScopes(u) {
		for _, fragment := range l.fragments[scope] {
			if fragment.Upstream != nil {
				all = append(all, owned[*model.UpstreamSettings]{fragment.Owner, fragment.Upstream})
			}
		}
	}
	return all
}

func serviceScopes(u *model.Upstream) []model.Scope {
	service := u.Source.ServiceRef()
	if u.PortName == "" {
		return []model.Scope{model.ScopeOf(service, "")}
	}
	return []model.Scope{model.ScopeOf(service, ""), model.ScopeOf(service, u.PortName)}
}

func mergeUpstream(s, over *model.UpstreamSettings) {
	*s = model.UpstreamSettings{
		Method: cmp.Or(over.Method, s.Method), HashKey: cmp.Or(over.HashKey, s.HashKey),
		ZoneSize: cmp.Or(over.ZoneSize, s.ZoneSize), UseClusterIP: cmp.Or(over.UseClusterIP, s.UseClusterIP),
		KeepAlive: cmp.Or(over.KeepAlive, s.KeepAlive), KeepAliveRequests: cmp.Or(over.KeepAliveRequests, s.KeepAliveRequests),
		KeepAliveTime: cmp.Or(over.KeepAliveTime, s.KeepAliveTime), KeepAliveTimeout: cmp.Or(over.KeepAliveTimeout, s.KeepAliveTimeout),
		MaxFails: cmp.Or(over.MaxFails, s.MaxFails), FailTimeout: cmp.Or(over.FailTimeout, s.FailTimeout),
		MaxConns: cmp.Or(over.MaxConns, s.MaxConns), Backup: cmp.Or(over.Backup, s.Backup), Health: cmp.Or(over.Health, s.Health),
	}
}

func (l *linker) writeUpstreams(http, stream *writer) {
	l.writeVacant(http)
	for _, u := range l.plan.Upstreams {
		w := http
		if u.Stream {
			w = stream
		}
		w.as(u.owners[0], func() { w.block("upstream", seq(u.alias), func() { l.writeUpstream(w, u) }) })
	}
}

func (l *linker) writeUpstream(w *writer, u *Upstream) {
	s := &u.Merged
	l.writeMethod(w, u)
	l.writeZone(w, u)
	options := peerOptions(s)
	w.do("server", append(seq(u.ID+"."+PeerDomain, "service="+PeerService, "resolve"), options...)...)
	for _, peer := range l.peers.Static[u.ID] {
		w.do("server", append(seq(peer.String()), options...)...)
	}
	if u.Sticky != nil {
		w.do("sticky", stickyOptions(u.Sticky)...)
	}
	if s.KeepAlive != nil && u.mixed && *s.KeepAlive > 0 {
		w.do("keepalive", fmt.Sprint(min(*s.KeepAlive, maxKeepAlive)), "local")
	} else if s.KeepAlive != nil {
		w.do("keepalive", fmt.Sprint(min(*s.KeepAlive, maxKeepAlive)))
	} else if idle := defaultKeepAlive(len(l.plan.Upstreams)); idle != "" && !u.Stream {
		w.do("keepalive", idle, "local")
	}
	if s.KeepAliveRequests != nil {
		w.do("keepalive_requests", fmt.Sprint(*s.KeepAliveRequests))
	}
	for _, limit := range []struct {
		name string
		time time.Duration
	}{{"keepalive_time", s.KeepAliveTime}, {"keepalive_timeout", s.KeepAliveTimeout}} {
		if limit.time > 0 {
			w.do(limit.name, model.FormatDuration(limit.time))
		}
	}
}

// defaultKeepAlive raises NGINX's 32 idle connections, which a busy upstream
// outgrows, where that is cheap: each takes its memory whether it is used or not.
func defaultKeepAlive(upstreams int) string {
	switch {
	case upstreams <= 16:
		return "256"
	case upstreams <= 32:
		return "128"
	case upstreams <= 256:
		return "64"
	}
	return ""
}

func (l *linker) writeZone(w *writer, u *Upstream) {
	switch size := max(u.Merged.ZoneSize, l.peers.ZoneSizes[u.ID]); {
	case u.Merged.ZoneSize > 0 && u.Stream:
		w.do("zone", u.Name+"_stream", model.FormatSize(size))
	case u.Merged.ZoneSize > 0:
		w.do("zone", u.Name, model.FormatSize(size))
	case u.Stream:
		w.do("zone", "gw_streams", "32m")
	default:
		// One zone for all reloads much sooner than one each. Pages that it does not use cost nothing.
		w.do("zone", "gw_upstreams", "64m")
	}
}

func (l *linker) writeMethod(w *writer, u *Upstream) {
	method := cmp.Or(u.Merged.Method, "random two least_conn")
	nearest := method
	switch {
	case strings.HasPrefix(method, "random two least_time"):
		nearest = "random two least_conn"
	case strings.HasPrefix(method, "least_time") && l.env.Version[0] == 1 && l.env.Version[1] < 31:
		nearest = "least_conn"
	}
	if nearest != method {
		l.plan.Substitutes = append(l.plan.Substitutes, model.Refusal{
			Owner:   cmp.Or(u.balancer, u.owners[0]),
			Message: fmt.Sprintf("this NGINX has no balancing method %q, so upstream %s uses %q", method, u.Name, nearest),
		})
	}
	switch words := strings.Fields(nearest); words[0] {
	case "round_robin":
	case "hash":
		w.do("hash", append(seq(l.value(u.Merged.HashKey, nil)), words[1:]...)...)
	default:
		w.do(words[0], words[1:]...)
	}
}

func peerOptions(s *model.UpstreamSettings) (options []string) {
	if s.MaxFails != nil {
		options = append(options, fmt.Sprint("max_fails=", *s.MaxFails))
	} else if s.FailTimeout == 0 {
		// By NGINX's default, one request that times out takes an endpoint from every route for ten seconds.
		options = append(options, "max_fails=0")
	}
	if s.FailTimeout > 0 {
		// NGINX reads whole seconds here.
		options = append(options, "fail_timeout="+model.FormatDuration((s.FailTimeout+time.Second-1).Truncate(time.Second)))
	}
	if s.MaxConns > 0 {
		options = append(options, fmt.Sprint("max_conns=", s.MaxConns))
	}
	return options
}

func stickyOptions(cookie *model.Cookie) []string {
	options := seq("cookie", cookie.Name)
	for _, attribute := range cookieAttributes(cookie, "expires") {
		name, value, hasValue := strings.Cut(attribute, "=")
		if name = strings.ToLower(name); name == "samesite" {
			value = strings.ToLower(value)
		}
		if hasValue {
			name += "=" + value
		}
		options = append(options, name)
	}
	return options
}

// cookieAttributes lists a cookie's attributes, with its lifetime in seconds under the given name.
func cookieAttributes(cookie *model.Cookie, lifetime string) []string {
	attributes := seq("Path=" + cmp.Or(cookie.Path, "/"))
	add := func(set bool, attribute string) {
		if set {
			attributes = append(attributes, attribute)
		}
	}
	add(cookie.Domain != "", "Domain="+cookie.Domain)
	add(cookie.MaxAge > 0, fmt.Sprint(lifetime, "=", max(1, int64(cookie.MaxAge/time.Second))))
	add(cookie.SameSite != "", "SameSite="+cookie.SameSite)
	add(cookie.Secure, "Secure")
	add(cookie.HTTPOnly, "HttpOnly")
	return attributes
}

// maxKeepAlive is all that a worker could keep. NGINX fills 160 bytes for each, used or not.
const maxKeepAlive = 65535
