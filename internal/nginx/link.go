package nginx

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// linker holds the state of one Link. Servers are written first, and ask on the
// way for the upstreams, variables and zones that they need.
type linker struct {
	env   *Env
	plan  *Plan
	peers Peers

	listeners []*model.Listener
	routes    []*route
	fragments map[model.Scope][]*model.Fragment
	closed    map[model.Scope]bool
	ledger    ledger

	// main, http and stream take what is declared for those contexts; exits the exit servers.
	main, http, stream, exits writer
	declared                  map[string]bool
	upstreams                 map[upstreamKey]*Upstream
	// sharedPorts carry both HTTPS and TLS that NGINX does not open.
	sharedPorts []int32
	baseHeaders []model.Header
	names       int
	// decodedPath is set once a server has a value with the decoded path, in which a line break would begin a header.
	decodedPath bool
}

// Link writes the configuration for a release. The order of items does not matter.
func Link(items []model.Item, closed []model.Scope, env *Env) *Plan {
	l := newLinker(items, closed, env)
	ports := l.ports()
	l.baseHeaders = l.requestDefaults()
	for _, fragment := range l.fragments[model.GatewayScope] {
		l.declareFor(fragment.Owner, &fragment.Behavior)
	}
	defaults, servers, streams := &writer{depth: 1}, &writer{depth: 1}, &writer{depth: 1}
	for _, p := range ports {
		l.writeServers(servers, p)
		l.writeStreams(streams, p)
	}
	l.settleDoubts()
	l.writeHTTPDefaults(defaults)
	l.plan.finish = func(peers Peers) {
		var conf writer
		l.peers = peers
		l.writeConf(&conf, defaults, servers, streams)
		l.plan.Conf, l.plan.spans = conf.text, conf.spans
	}
	l.plan.finish(Peers{})
	return l.plan
}

func newLinker(items []model.Item, closed []model.Scope, env *Env) *linker {
	l := &linker{
		env: env,
		plan: &Plan{
			Written: map[string][]byte{}, Files: map[string][]byte{}, Chains: map[string]*Chain{},
			Relays: map[string]*Relay{}, Traces: map[string]*model.Trace{}, WAFs: map[string]*model.WAF{},
		},
		fragments: map[model.Scope][]*model.Fragment{}, closed: map[model.Scope]bool{},
		declared: map[string]bool{}, upstreams: map[upstreamKey]*Upstream{},
		ledger: ledger{told: map[naming]bool{}, useful: map[naming]bool{}},
		http:   writer{depth: 1}, stream: writer{depth: 1}, exits: writer{depth: 1},
	}
	for _, scope := range closed {
		l.closed[scope] = true
	}
	var fragments []*model.Fragment
	for _, item := range items {
		switch {
		case item.Settings != nil:
			l.plan.Settings = *item.Settings
		case item.Listener != nil:
			l.listeners = append(l.listeners, item.Listener)
		case item.Route != nil:
			l.routes = append(l.routes, &route{Route: item.Route, refused: l.refused(item.Route.Owner)})
		case item.Fragment != nil:
			fragments = append(fragments, item.Fragment)
		case item.File != nil:
			l.plan.Files[item.File.Name] = item.File.Data
		}
	}
	slices.SortFunc(l.listeners, func(a, b *model.Listener) int { return strings.Compare(a.ID, b.ID) })
	slices.SortFunc(l.routes, func(a, b *route) int { return model.Older(a.Route, b.Route) })
	slices.SortFunc(fragments, func(a, b *model.Fragment) int { return a.Owner.Compare(b.Owner) })
	for age, r := range l.routes {
		r.age = age
		l.plan.Routes = append(l.plan.Routes, r.Owner)
	}
	for _, fragment := range fragments {
		l.addFragment(fragment)
	}
	return l
}

func (l *linker) addFragment(fragment *model.Fragment) {
	if l.refused(fragment.Owner) {
		if fragment.Guard {
			l.closed[fragment.Scope] = true
		}
		return
	}
	l.fragments[fragment.Scope] = append(l.fragments[fragment.Scope], fragment)
	l.declare(&l.main, fragment.Owner, fragment.Main)
}

func (l *linker) refused(owner model.Ref) bool {
	_, refused := l.env.Refused[owner]
	return refused
}

// refuse reports what the linker itself could not do for an owner.
func (l *linker) refuse(owner model.Ref, format string, args ...any) {
	refusal := model.Refusal{Owner: owner, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(l.plan.Refusals, refusal) {
		l.plan.Refusals = append(l.plan.Refusals, refusal)
	}
}

// first says whether this is the first time that key is asked about.
func (l *linker) first(key string) bool {
	seen := l.declared[key]
	l.declared[key] = true
	return !seen
}

// declare writes those of the directives that w does not have yet.
func (l *linker) declare(w *writer, owner model.Ref, directives []model.Directive) {
	for _, d := range directives {
		if l.first("directive " + idOf(d)) {
			w.as(owner, func() { l.write(w, d) })
		}
	}
}

// declareFor writes what a Behavior needs outside its server.
func (l *linker) declareFor(owner model.Ref, b *model.Behavior) {
	l.declare(&l.http, owner, b.Declarations)
	if b.Snippets != nil {
		l.snippet(&l.main, "main", owner, b.Snippets.Main)
		l.snippet(&l.http, "http", owner, b.Snippets.HTTP)
	}
}

// snippet writes an owner's text once for each place.
func (l *linker) snippet(w *writer, place string, owner model.Ref, text string) {
	if text != "" && l.first("snippet "+place+" "+owner.String()+" "+text) {
		w.as(owner, func() { w.raw(text) })
	}
}

func (l *linker) write(w *writer, directives ...model.Directive) {
	for _, d := range directives {
		args := d.Args
		switch {
		case d.File != "":
			args = append(seq(l.file(d.File)), args...)
		case d.Dir != "":
			args = append(seq(l.dir(d.Dir)), args...)
		}
		if d.Block == nil {
			w.do(d.Name, args...)
		} else {
			w.block(d.Name, args, func() { l.write(w, d.Block...) })
		}
	}
}

// file is the path at which NGINX finds a File.
func (l *linker) file(name string) string {
	data := l.plan.Files[name]
	at := path.Join(l.env.RunDir, "files", release.Digest(data))
	l.plan.Written[at] = data
	return at
}

// dir is the path of a writable folder.
func (l *linker) dir(name string) string {
	at := path.Join(l.env.TempDir, path.Clean("/"+name))
	if l.first("dir " + at) {
		l.plan.Dirs = append(l.plan.Dirs, at)
	}
	return at
}

// idOf names plain data by its content.
func idOf[T any](value T) string {
	text, _ := json.Marshal(value) // plain data cannot fail
	return release.Digest(text)[:16]
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
