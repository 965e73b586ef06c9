// Package nginx links the items of a release into one NGINX configuration.
package nginx

import (
	"net/netip"
	"path"

	"github.com/gatewright/gatewright/internal/model"
)

// Env is what a configuration depends on besides the release: the pod.
type Env struct {
	// RunDir is writable and in memory. It holds sockets and Files.
	RunDir string
	// TempDir is writable, for request bodies and caches.
	TempDir string
	// WAFDir is shared with the WAF containers.
	WAFDir string
	// Version is NGINX's, such as {1, 30, 6}.
	Version [3]int
	// StreamModule is the module to load, unless it is built in.
	StreamModule string
	// SystemCAs is a file with the authorities that the system trusts.
	SystemCAs string
	// User is set where NGINX would otherwise drop root for another.
	User    string
	Workers int
	IPv6    bool
	// Address is the one address to listen on. Empty is all.
	Address string
	// Main and HTTP are the reloader's own directives.
	Main, HTTP []model.Directive
	// Vacant is a loopback address at which NGINX answers 503 for upstreams with no peers.
	Vacant netip.AddrPort
	// Connections is how many a worker can hold besides one for each upstream, unless the Settings say.
	Connections int
	// Resolver is the arguments of the resolver directive, and ResolverTimeout its timeout.
	Resolver        []string
	ResolverTimeout string
	// Refused owners are closed or left out.
	Refused map[model.Ref]string
}

// Socket is the path of one of the pod's Unix sockets.
func (e *Env) Socket(name string) string { return path.Join(e.RunDir, name+".sock") }

// The pod's sockets. The reloader listens on the first two.
const (
	// ChecksSocket runs a Chain.
	ChecksSocket = "checks"
	// RelaySocket does what a Relay says.
	RelaySocket = "relay"
	// ExitSocket is the way back into NGINX, to an upstream. The Host header is
	// the exit's ID, and HostHeader and ClientHeader stand for the real Host and
	// client. An unknown exit answers 421 with UnknownExitHeader.
	ExitSocket = "exit"
)

// Headers between NGINX and the reloader. None reaches a backend.
const (
	HostHeader        = "X-Gatewright-Host"
	ClientHeader      = "X-Gatewright-Client"
	UnknownExitHeader = "X-Gatewright-Unknown-Exit"
	// FailedHeader marks an exit's response as NGINX's own: no backend answered.
	FailedHeader = "X-Gatewright-Failed"
	// RelayHeader is the ID of a Relay.
	RelayHeader = "X-Gatewright-Relay"
)

// Plan is a configuration, and what the reloader must do for it to work.
type Plan struct {
	Conf []byte
	// Written are the files that Conf names, by path. A path changes with the content.
	Written map[string][]byte
	// Dirs are the folders that Conf needs.
	Dirs []string
	// Files are all of the release's, by name.
	Files     map[string][]byte
	Settings  model.Settings
	Upstreams []*Upstream
	// Chains, Relays, Traces and WAFs are by an ID that changes with their content.
	Chains map[string]*Chain
	Relays map[string]*Relay
	Traces map[string]*model.Trace
	WAFs   map[string]*model.WAF
	// Routes are those that are served, and Certificates the Files that listeners and hosts present.
	Routes       []model.Ref
	Certificates []string
	// Refusals and Substitutes are the linker's own, apart from Env.Refused.
	Refusals    []model.Refusal
	Substitutes []model.Refusal
	Idle        []model.Idle

	spans    []span
	prefixed bool
	finish   func(Peers)
}

// Peers is what the endpoints of a Plan's upstreams mean for its Conf, by Upstream.ID.
type Peers struct {
	// Static are server lines for upstreams that NGINX has yet to resolve.
	Static map[string][]netip.AddrPort
	// ZoneSizes raise the zones that are too small.
	ZoneSizes map[string]int64
}

// Amend writes the upstreams of Conf again.
func (p *Plan) Amend(peers Peers) { p.finish(peers) }

// DropConf frees Conf, and all that it was made from.
func (p *Plan) DropConf() { p.Conf, p.spans, p.finish = nil, nil, nil }

// Upstream is a model.Upstream with its policies applied.
type Upstream struct {
	*model.Upstream
	// ID is the name under which NGINX asks for the peers. NGINX carries them over
	// a reload while it, the upstream's name and the zone's stay the same.
	ID     string
	Merged model.UpstreamSettings
	// TLS is how requests reach it, with the Gateway's client certificate filled in.
	TLS *model.BackendTLS
	// Stream upstreams serve TCP, UDP and TLS routes.
	Stream bool

	// alias is the name in the configuration.
	alias  string
	owners []model.Ref
	// balancer is the policy that chose the method, if any did.
	balancer model.Ref
	// mixed upstreams are reached in more than one way, so locations may not share connections.
	mixed bool
	way   string
}

// Chain is the checks of one rule, outermost first.
type Chain struct {
	Checks []model.Check
	// Exits hold, for each check with an Upstream, the exit that leads to it.
	Exits []string
	// Facts are the names whose values NGINX wants back, in order.
	Facts []string
}

// Relay takes a request that NGINX cannot serve alone, after its guards.
type Relay struct {
	Retry *model.Retry
	// Exit leads to the upstream. The relay connects to Upstream's endpoints itself
	// where only it can check TLS.SANs, and for old workers whose exit is gone.
	Exit     string
	Upstream string
	Protocol model.UpstreamProtocol
	TLS      *model.BackendTLS
}
