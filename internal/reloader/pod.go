// Package reloader runs NGINX in a Gateway's pod, and does beside it what NGINX cannot.
package reloader

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/nginx"
	"github.com/gatewright/gatewright/internal/release"
	"github.com/gatewright/gatewright/internal/reloader/checks"
	"github.com/gatewright/gatewright/internal/reloader/endpoints"
	"github.com/gatewright/gatewright/internal/reloader/master"
	"github.com/gatewright/gatewright/internal/reloader/metrics"
	"github.com/gatewright/gatewright/internal/reloader/nameserver"
	"github.com/gatewright/gatewright/internal/reloader/recent"
	"github.com/gatewright/gatewright/internal/reloader/relay"
	"github.com/gatewright/gatewright/internal/reloader/tracing"
	"github.com/gatewright/gatewright/internal/reloader/wafsync"
)

// job does some of a plan's work beside NGINX.
type job interface {
	Run(context.Context) error
	// Apply comes before NGINX loads the plan.
	Apply(*nginx.Plan) []model.Refusal
}

var jobSockets = []string{nginx.ChecksSocket, nginx.RelaySocket}

// Pod is one NGINX and the jobs beside it.
type Pod struct {
	options     Options
	env         *nginx.Env
	log         *master.Log
	names       *nameserver.Server
	table       *endpoints.Table
	waf         *wafsync.Job
	checks      *checks.Job
	jobs        []job
	files       recent.Table[string]
	status      *board
	reloadTimes *prometheus.HistogramVec

	// life ends when NGINX is told to stop.
	life    context.Context
	end     context.CancelFunc
	running chan struct{}
	// review takes a token when supervise may have something to do.
	review  chan struct{}
	nginx   atomic.Pointer[master.Master]
	live    atomic.Pointer[loaded]
	serving atomic.Bool
	leaving atomic.Bool
	// expecting is set while a release is on its way.
	expecting atomic.Bool
	// connections is how many each worker should be able to hold.
	connections atomic.Int64

	// mu is held while NGINX is being changed.
	mu         sync.Mutex
	wanted     *Release
	retryAt    time.Time
	quarantine quarantine
}

// New inspects the NGINX at hand and prepares the folders.
func New(options Options) (*Pod, error) {
	options.Conf = cmp.Or(options.Conf, path.Join(options.RunDir, "nginx.conf"))
	options.ReadyPath = cmp.Or(options.ReadyPath, "/readyz")
	options.Stderr = cmp.Or(options.Stderr, io.Discard)
	env, err := findEnv(options)
	if err != nil {
		return nil, err
	}
	p := &Pod{
		options: options, env: env, names: nameserver.New(), waf: wafsync.New(env), checks: checks.New(env), reloadTimes: newReloadTimes(),
		log:    &master.Log{Out: options.Stderr, Hide: nameserver.Noise},
		status: newBoard(), running: make(chan struct{}), review: make(chan struct{}, 1),
	}
	p.life, p.end = context.WithCancel(context.Background())
	p.table = endpoints.New(env, p.names, p.review)
	p.log.Crowded = p.makeRoom
	p.connections.Store(firstConnections)
	p.names.Outside = p.table.LookUp
	p.files.Dropped = func(file string) { os.Remove(file) }
	traffic, err := metrics.New(env)
	if err != nil {
		return nil, err
	}
	spans, err := tracing.New(env)
	p.checks.Troubled = func() { go p.noteFindings() }
	p.jobs = []job{p.checks, p.waf, relay.New(env, p.table.Serving), traffic, spans}
	return p, err
}

// Run serves until ctx ends and NGINX has stopped. NGINX starts with the first release.
func (p *Pod) Run(ctx context.Context) error {
	// The jobs serve NGINX, so they outlive it.
	afterNGINX, stopJobs := context.WithCancel(context.Background())
	defer stopJobs()
	defer p.end()
	group, jobsRun := errgroup.WithContext(afterNGINX)
	if err := p.listen(jobsRun, group); err != nil {
		return err
	}
	for _, j := range p.jobs {
		group.Go(func() error { return j.Run(jobsRun) })
	}
	p.awaitSockets(jobsRun)
	go p.supervise()
	go p.followWAF()
	close(p.running)

	select {
	case <-ctx.Done():
	case <-jobsRun.Done():
	}
	p.stop()
	stopJobs()
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// awaitSockets returns when the jobs that NGINX calls on are listening.
func (p *Pod) awaitSockets(ctx context.Context) {
	for _, name := range jobSockets {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if conn, err := net.Dial("unix", p.env.Socket(name)); err == nil {
				conn.Close()
				break
			}
		}
	}
}

func (p *Pod) stop() {
	grace, cancel := context.WithTimeout(context.Background(), p.options.Grace)
	defer cancel()
	p.leaving.Store(true)
	if p.serving.Load() {
		// Connections keep coming until every node has heard that the pod is leaving.
		time.Sleep(min(p.options.Linger, p.options.Grace/2))
	}
	p.end()
	p.mu.Lock()
	defer p.mu.Unlock()
	if m := p.nginx.Load(); m != nil {
		m.Stop(grace)
	}
	p.table.Keep(nil)
}

// supervise reloads or restarts NGINX where no new release asks for it.
func (p *Pod) supervise() {
	for {
		var died <-chan struct{}
		m := p.nginx.Load()
		if m != nil {
			died = m.Done()
		}
		select {
		case <-p.life.Done():
			return
		case <-p.review:
		case <-died:
			p.serving.Store(false)
			if p.life.Err() == nil {
				slog.Error("NGINX's master process ended; starting another")
			}
		}
		p.mu.Lock()
		if p.life.Err() == nil && p.wanted != nil && p.due() {
			p.converge()
		}
		p.mu.Unlock()
	}
}

func (p *Pod) due() bool {
	live := p.live.Load()
	switch {
	case p.lost():
		return true
	case !p.retryAt.IsZero():
		return !time.Now().Before(p.retryAt)
	}
	outdated := p.outdated
	if p.expecting.Load() {
		outdated = p.obstructs
	}
	return p.quarantine.expired() || live != nil && (outdated(live) || live.connections < p.connections.Load())
}

// lost says whether the master has died since it was last asked.
func (p *Pod) lost() bool {
	if m := p.nginx.Load(); m != nil {
		select {
		case <-m.Done():
			p.nginx.Store(nil)
			p.serving.Store(false)
			return true
		default:
		}
	}
	return false
}

func (p *Pod) reviewIn(delay time.Duration) {
	time.AfterFunc(delay, func() {
		select {
		case p.review <- struct{}{}:
		default:
		}
	})
}

func (p *Pod) followWAF() {
	for {
		select {
		case <-p.life.Done():
			return
		case <-p.waf.Changed():
			p.noteFindings()
		}
	}
}

func (p *Pod) noteFindings() { p.status.update(p.findings) }

func (p *Pod) findings(s *standing) {
	s.late, s.lateSubstitutes = p.waf.Findings()
	s.outages = p.checks.Troubles()
}

// Apply returns when NGINX serves the release, or the Status says why not.
func (p *Pod) Apply(ctx context.Context, r Release) release.Status {
	select {
	case <-p.running:
	case <-p.life.Done():
	case <-ctx.Done():
		return release.Status{Error: ctx.Err().Error()}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return release.Status{Error: "the pod is stopping"}
	}
	p.wanted = &r
	p.converge()
	return p.status.current()
}

// Expect says that a release is on its way, until done is called. A reload that can wait is left to that release, and so cannot hold it up.
func (p *Pod) Expect() (done func()) {
	p.expecting.Store(true)
	return func() {
		p.expecting.Store(false)
		p.reviewIn(0)
	}
}

// Rest returns when another reload is welcome, which is at once unless retired workers are piling up.
func (p *Pod) Rest(ctx context.Context) {
	if m := p.nginx.Load(); m != nil {
		m.Rest(ctx)
	}
}

// Stalled reports why no release can be read, or with nil that one can again.
func (p *Pod) Stalled(err error) {
	p.status.update(func(s *standing) { s.stalled = err })
}

// SetEndpoints replaces the endpoints of the Sources listed, and leaves others as they are.
func (p *Pod) SetEndpoints(all []model.Endpoints) { p.table.Set(all) }

// WithdrawEndpoints forgets Sources, each as soon as no route uses it.
func (p *Pod) WithdrawEndpoints(sources []model.Source) { p.table.Withdraw(sources) }

// Settle returns when NGINX uses the endpoints last set, and no reload is pending.
func (p *Pod) Settle(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	live := p.live.Load()
	if live == nil {
		return errors.New("NGINX has not started")
	}
	if err := live.names.Await(ctx, 0); err != nil {
		return err
	}
	if live.since = (time.Time{}); p.outdated(live) {
		p.converge()
	}
	return nil
}

// Workers lists the process IDs of the workers that take new connections.
func (p *Pod) Workers() []int {
	current, _ := p.workers()
	return current
}

func (p *Pod) workers() (current []int, retired int) {
	if m := p.nginx.Load(); m != nil {
		return m.Workers()
	}
	return nil, 0
}
