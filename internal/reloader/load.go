package reloader

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/nginx"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/reloader/master"
	"github.com/gatewright/gatewright/internal/reloader/nameserver"
)

const (
	// resolverMark stands for the ports of a generation, which would make every configuration differ.
	resolverMark = "127.0.0.1:53"
	// followedLevel is the least that NGINX must log for the reloader to follow it.
	followedLevel = "notice"
	defaultLevel  = "warn"

	// patience is for the first endpoints of a new upstream, and again for NGINX to take them.
	patience   = 2 * time.Second
	retryAfter = 5 * time.Second
)

// loaded is a release as NGINX has it.
type loaded struct {
	*Release
	plan *nginx.Plan
	// digest is that of the configuration without static and zones.
	digest      string
	static      map[string][]netip.AddrPort
	zones       map[string]zone
	names       *nameserver.Generation
	since       time.Time
	connections int64
	// refusals are those of the quarantine and the jobs.
	refusals []model.Refusal
}

// converge makes NGINX serve the wanted release, less what it refuses.
func (p *Pod) converge() {
	p.lost()
	mark := p.names.Now()
	p.setEndpointsOf(p.wanted)
	p.quarantine.review(p.wanted.Items)
	err := p.loadAround(p.wanted, mark)
	if p.life.Err() != nil {
		return
	}
	p.retryAt = time.Time{}
	live := p.live.Load()
	if err != nil {
		slog.Error("Cannot apply a release", "sequence", p.wanted.Sequence, "error", err)
		p.retryAt = time.Now().Add(retryAfter)
		p.reviewIn(retryAfter)
		if live != nil {
			p.lost()
			_ = p.loadAround(live.Release, mark) // the first error is the one to tell
			live = p.live.Load()
		}
	}
	p.status.update(func(s *standing) {
		s.live, s.failed = live, err
		p.findings(s)
	})
}

func (p *Pod) setEndpointsOf(r *Release) {
	var all []model.Endpoints
	for _, item := range r.Items {
		if item.Endpoints != nil {
			all = append(all, *item.Endpoints)
		}
	}
	if all != nil {
		p.table.Set(all)
		r.Items = slices.DeleteFunc(slices.Clone(r.Items), func(item model.Item) bool { return item.Endpoints != nil })
	}
}

// loadAround loads a release, and again without each owner that NGINX refuses.
func (p *Pod) loadAround(r *Release, mark int64) error {
	for {
		plan, err := p.load(r, mark)
		refusal, refused := errors.AsType[*master.Refusal](err)
		if !refused || p.life.Err() != nil || !p.blame(r, plan, refusal) {
			return err
		}
	}
}

// link leaves out what is in quarantine, and the owners in without.
func (p *Pod) link(r *Release, env nginx.Env, without ...model.Ref) *nginx.Plan {
	env.Refused = p.quarantine.owners()
	for _, owner := range without {
		env.Refused[owner] = ""
	}
	items := make([]model.Item, 0, len(r.Items))
	for _, item := range r.Items {
		if item.Settings != nil {
			item.Settings = p.takeLogSettings(*item.Settings)
		}
		if item.Listener == nil || !p.quarantine.holds(item.Listener) {
			items = append(items, item)
		}
	}
	return nginx.Link(items, r.Closed, &env)
}

// takeLogSettings applies them here, and leaves NGINX a level at which it can be followed.
func (p *Pod) takeLogSettings(settings model.Settings) *model.Settings {
	level := defaultLevel
	settings.Main = slices.DeleteFunc(slices.Clone(settings.Main), func(d model.Directive) bool {
		if d.Name != "error_log" || len(d.Args) != 2 {
			return false
		}
		level = d.Args[1]
		return master.Quieter(level, followedLevel)
	})
	p.log.Set(level, settings.JSONErrorLog)
	if own := p.options.LogLevel; own != nil && own.UnmarshalText([]byte(settings.LogLevel)) != nil {
		own.Set(slog.LevelInfo)
	}
	return &settings
}

// load returns the plan that it tried.
func (p *Pod) load(r *Release, mark int64) (*nginx.Plan, error) {
	began, live, env := time.Now(), p.live.Load(), *p.env
	if p.nginx.Load() == nil {
		live = nil
	}
	connections := p.connections.Load()
	env.Connections = int(connections)
	plan := p.link(r, env)
	next := &loaded{Release: r, connections: connections, plan: plan, digest: release.Digest(plan.Conf), refusals: p.quarantine.refusals()}
	p.table.Track(plan)
	if err := p.writeFiles(plan); err != nil {
		return plan, err
	}
	for _, j := range p.jobs {
		next.refusals = append(next.refusals, j.Apply(plan)...)
	}
	p.within(patience, p.table.Await)

	if live != nil && live.digest == next.digest && !p.outdated(live) {
		next.static, next.zones, next.names, next.since = live.static, live.zones, live.names, live.since
	} else {
		next.static, next.zones = p.staticFor(next, live), p.zonesFor(plan, live)
		if peers := (nginx.Peers{Static: next.static, ZoneSizes: grown(next.zones)}); len(peers.Static)+len(peers.ZoneSizes) > 0 {
			plan.Amend(peers)
		}
		linked := time.Now()
		if err := p.reload(next, live); err != nil {
			return plan, err
		}
		mark, next.since = 0, time.Now()
		slog.Debug("Reloaded NGINX", "sequence", r.Sequence, "link", linked.Sub(began), "reload", time.Since(linked), "static", len(next.static))
		if len(next.static) > 0 {
			p.reviewIn(staticTime)
		}
	}
	plan.DropConf()
	p.table.Keep(plan.Upstreams)
	p.live.Store(next)
	p.within(patience, func(ctx context.Context) { _ = next.names.Await(ctx, mark) })
	p.serving.Store(true)
	p.reviewIn(0)
	return plan, nil
}

func (p *Pod) within(limit time.Duration, wait func(context.Context)) {
	ctx, cancel := context.WithTimeout(p.life, limit)
	defer cancel()
	wait(ctx)
}

// reload hands NGINX a configuration, and starts it if live is nil.
func (p *Pod) reload(next, live *loaded) (err error) {
	ids := make([]string, len(next.plan.Upstreams))
	for i, u := range next.plan.Upstreams {
		ids[i] = u.ID
	}
	var parent *nameserver.Generation
	if live != nil {
		parent = live.names
	}
	// A zone that was too small holds only some of its peers.
	if next.names, err = p.names.Open(ids, parent, slices.Collect(maps.Keys(grown(next.zones)))); err != nil {
		return err
	}
	// Users' text has no line breaks, so it cannot be taken for the directive.
	const directive = "\n    resolver "
	conf := bytes.ReplaceAll(next.plan.Conf, []byte(directive+resolverMark+";"), []byte(directive+strings.Join(next.names.Addresses(), " ")+";"))

	// The file is whole at all times, for whoever runs "nginx -T".
	good, fresh := p.options.Conf+".good", p.options.Conf+".new"
	os.Remove(good)
	_ = os.Link(p.options.Conf, good) // there is none at first
	defer os.Remove(good)
	if err = os.WriteFile(fresh, conf, 0o640); err == nil {
		err = os.Rename(fresh, p.options.Conf)
	}
	if err == nil {
		err = p.signal(&master.Generation{Ended: next.names.Close, Respawned: next.names.Doubt})
	}
	if err != nil {
		next.names.Close()
		_ = os.Rename(good, p.options.Conf)
	} else if parent != nil {
		parent.Retire()
	}
	return err
}

func (p *Pod) signal(workers *master.Generation) (err error) {
	defer func(began time.Time) {
		result := "loaded"
		if err != nil {
			result = "refused"
		}
		p.reloadTimes.WithLabelValues(result).Observe(time.Since(began).Seconds())
	}(time.Now())
	if m := p.nginx.Load(); m != nil {
		return m.Reload(p.life, workers)
	}
	p.removeSockets()
	m, err := master.Start(p.life, master.Command{Program: p.options.NGINX, Conf: p.options.Conf, Stdout: p.options.Stdout, Log: p.log}, workers)
	p.nginx.Store(m)
	return err
}

// removeSockets clears away those of an NGINX that died. The jobs' own stay.
func (p *Pod) removeSockets() {
	sockets, _ := filepath.Glob(p.env.Socket("*"))
	for _, socket := range sockets {
		if !slices.ContainsFunc(jobSockets, func(name string) bool { return socket == p.env.Socket(name) }) {
			os.Remove(socket)
		}
	}
}

func (p *Pod) writeFiles(plan *nginx.Plan) error {
	files := make(map[string]string, len(plan.Written))
	for file := range plan.Written {
		files[file] = file
	}
	p.files.Set(files)
	return createFiles(plan)
}

func createFiles(plan *nginx.Plan) error {
	for _, dir := range plan.Dirs {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
	}
	for file, data := range plan.Written {
		if info, err := os.Stat(file); err == nil && info.Size() == int64(len(data)) {
			continue
		}
		if err := cmp.Or(os.MkdirAll(path.Dir(file), 0o750), os.WriteFile(file, data, 0o640)); err != nil {
			return err
		}
	}
	return nil
}
