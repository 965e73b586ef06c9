//go:build nginx

package reloader

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/reloader"
)

func (p *pod) spread(host string, requests int) map[string]int {
	answers := map[string]int{}
	for range requests {
		answers[p.get(host)]++
	}
	return answers
}

func TestEndpointsChangeWithoutReload(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.endpoints("a")
	p.apply(route("a", "a", with(model.UpstreamSettings{Method: "round_robin"})))
	defer p.keepWorkers()()
	p.expect("a", 503)
	otherPort := netip.AddrPortFrom(backend(2).Addr(), backendPorts[1])
	for _, ready := range [][]netip.AddrPort{
		{backend(1)},
		nil,
		{backend(1), otherPort, netip.AddrPortFrom(netip.IPv6Loopback(), backendPorts[0])},
	} {
		p.endpoints("a", ready...)
		p.settle()
		want := map[string]int{}
		for _, peer := range ready {
			want[peer.String()] = 6 / len(ready)
		}
		if ready == nil {
			want["503"] = 6
		}
		if got := p.spread("a", 6); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("requests went to %v, want %v", got, want)
		}
	}
	if log := p.log.String(); strings.Contains(log, "DNS") {
		t.Errorf("the log tells of the reloader's own answers:\n%s", log)
	}
}

func TestNewHostNeedsOneReload(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.endpoints("a", backend(1))
	p.endpoints("b", backend(2))
	p.apply(route("a", "a"))
	p.apply(route("a", "a"), route("b", "b"))
	p.expect("b", backend(2))
	conf, err := os.ReadFile(p.options.RunDir + "/nginx.conf")
	must(t, err)
	if strings.Contains(string(conf), backend(2).String()) {
		t.Errorf("the configuration has a line that another reload must drop:\n%s", conf)
	}
}

func TestStaticPeersWaitForAnExpectedRelease(t *testing.T) {
	t.Parallel()
	p := start(t)
	written := func(peer netip.AddrPort) bool {
		conf, err := os.ReadFile(p.options.RunDir + "/nginx.conf")
		must(t, err)
		return strings.Contains(string(conf), peer.String())
	}
	for i := range 3 {
		p.endpoints(fmt.Sprint("s", i), backend(i))
	}
	p.apply(route("a", "s0"))
	done := p.Expect()
	p.apply(route("a", "s1"))
	p.endpoints("s1", backend(50))
	eventually(t, "a peer that leaves is dropped even so", func() bool { return !written(backend(1)) })

	p.apply(route("a", "s2"))
	time.Sleep(4 * time.Second)
	if !written(backend(2)) {
		t.Error("NGINX was reloaded to drop a static peer, with a release on its way")
	}
	done()
	eventually(t, "the peer is dropped when no release comes", func() bool { return !written(backend(2)) })
	p.await("a", backend(2))
}

func TestEditsUnderLoadFailNoRequest(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.endpoints("s0", backend(0))
	p.apply(route("a", "s0"))
	defer p.load("a")()
	for i := 1; i <= 20; i++ {
		service := fmt.Sprint("s", i)
		p.endpoints(service, backend(i))
		p.apply(route("a", service))
		p.expect("a", backend(i))
	}
	// The last upstream still has its address as a line of the configuration.
	p.endpoints("s20", backend(50))
	eventually(t, "the old address is unused", func() bool { return p.spread("a", 20)[backend(50).String()] == 20 })
}

func TestFiveThousandEndpoints(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.endpoints("a", backend(0))
	p.apply(route("a", "a", with(model.UpstreamSettings{Method: "round_robin"})))
	defer p.keepWorkers()()
	p.endpoints("a", backends(1, 5001)...)
	p.settle()
	if got := p.spread("a", 5000); len(got) != 5000 || got[backend(0).String()] > 0 {
		t.Errorf("5,000 requests had %d different answers", len(got))
	}
}

func TestSmallZoneGrows(t *testing.T) {
	t.Parallel()
	p := start(t)
	p.endpoints("a", backend(0))
	p.apply(route("a", "a", with(model.UpstreamSettings{Method: "round_robin", ZoneSize: 64 << 10})))
	p.endpoints("a", backends(1, 401)...)
	p.settle()
	if got := p.spread("a", 400); len(got) != 400 {
		t.Errorf("400 requests had %d different answers", len(got))
	}
}

func TestPodsHashAlike(t *testing.T) {
	t.Parallel()
	items := []model.Item{
		route("plain", "a", with(model.UpstreamSettings{Method: "hash", HashKey: "${request_uri}"})),
		route("consistent", "b", with(model.UpstreamSettings{Method: "hash consistent", HashKey: "${request_uri}"})),
	}
	// So many endpoints need answers over TCP.
	old, young := start(t), start(t)
	for _, service := range []string{"a", "b"} {
		old.endpoints(service, backends(150, 400)...)
		young.endpoints(service, backends(0, 300)...)
	}
	old.apply(items...)
	young.apply(items...)
	old.endpoints("a", backends(0, 300)...)
	old.endpoints("b", backends(0, 300)...)
	old.settle()
	for _, host := range []string{"plain", "consistent"} {
		answers := map[string]bool{}
		for key := range 50 {
			target := fmt.Sprint(host, "/", key)
			answers[young.get(target)] = true
			old.expect(target, young.get(target))
		}
		if len(answers) < 30 {
			t.Errorf("%s: 50 keys had the answers %v", host, answers)
		}
	}
}

func TestOtherSourcesOfPeers(t *testing.T) {
	t.Parallel()
	socket, err := net.ListenPacket("udp", "[::1]:0")
	must(t, err)
	server := &dns.Server{PacketConn: socket, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply, question := new(dns.Msg).SetReply(query), query.Question[0]
		address := map[string]string{"outside.test.": backend(5).Addr().String(), "loopback.test.": "127.0.0.1"}[question.Name]
		if record, err := dns.NewRR(question.Name + " A " + address); err == nil && address != "" && question.Qtype == dns.TypeA {
			reply.Answer = []dns.RR{record}
		}
		_ = w.WriteMsg(reply)
	})}
	go server.ActivateAndServe() //nolint:errcheck // it ends with the socket
	defer socket.Close()

	p, port := start(t), int32(backendPorts[0])
	at := func(s model.Source) func(*model.Rule) {
		return func(rule *model.Rule) { rule.Actions[0].Upstream.Source = s }
	}
	clustered := model.Source{Namespace: "ns", Service: "c", Port: port}
	p.SetEndpoints([]model.Endpoints{{Source: clustered, Ready: backends(1, 2), ClusterIP: backend(2).Addr()}})
	p.endpoints("main")
	p.endpoints("spare", backend(3))
	p.endpoints("tcp", backend(6))
	stream := route("", "tcp")
	stream.Route.Binds[0].Listener = "5000"
	p.apply(
		model.Item{Settings: &model.Settings{Resolver: &model.Resolver{Servers: []string{socket.LocalAddr().String()}}}},
		route("cluster", "c", at(clustered), with(model.UpstreamSettings{UseClusterIP: new(true)})),
		route("backup", "main", with(model.UpstreamSettings{Backup: new(source("spare"))})),
		route("outside", "o", at(model.Source{Host: "outside.test", Port: port})),
		route("loopback", "l", at(model.Source{Host: "loopback.test", Port: port})),
		route("unknown", "u", at(model.Source{Host: "unknown.test", Port: port})),
		listener(model.TCP, 5000), stream,
	)
	defer p.keepWorkers()()
	p.expect("cluster", backend(2))
	p.expect("backup", backend(3))
	p.expect("outside", backend(5))
	p.expect("loopback", 503)
	p.expect("unknown", 503)

	p.endpoints("main", backend(4))
	p.endpoints("tcp", backend(7))
	p.settle()
	p.expect("backup", backend(4))
	if got := p.own(5000, "/"); got != backend(7).String() {
		t.Errorf("the TCP route answers %s, want %s", got, backend(7))
	}
}

func TestGrowingLargeFailsNoRequest(t *testing.T) {
	t.Parallel()
	p := start(t)
	var items []model.Item
	for i := range 501 {
		name := fmt.Sprint("r", i)
		p.endpoints(name, backend(i))
		items = append(items, route(name, name))
	}
	p.apply(items[:500]...)
	defer p.load("r499")()
	for _, routes := range []int{501, 500} {
		p.apply(items[:routes]...)
		p.settle()
		conf, err := os.ReadFile(p.options.RunDir + "/nginx.conf")
		must(t, err)
		if plain := strings.Contains(string(conf), "upstream ns_r499_80 "); plain != (routes == 500) {
			t.Errorf("with %d routes, upstreams have their plain names: %v", routes, plain)
		}
		if !strings.Contains(p.own(9113, "/metrics"), `backend="ns_r499_80"`) {
			t.Error("the metrics lack the plain name")
		}
	}
}

func TestEveryUpstreamHasRoomForAnIdleConnection(t *testing.T) {
	t.Parallel()
	p := start(t, func(o *reloader.Options) { o.Workers = 1 })
	var items []model.Item
	for i := range 2200 {
		name := fmt.Sprint("r", i)
		p.endpoints(name, backend(i))
		items = append(items, route(name, name))
	}
	p.apply(items...)
	defer p.keepWorkers()()
	for i := range items {
		p.expect(fmt.Sprint("r", i), backend(i))
	}
}

func TestTextThatLooksLikeTheResolverStaysText(t *testing.T) {
	t.Parallel()
	const text = "a\n    resolver 127.0.0.1:53;"
	p := start(t)
	p.apply(route("a", "a", func(r *model.Rule) { r.Actions = []model.Action{{Respond: &model.Response{Body: text}}} }))
	p.expect("a", text)
}

// A full upstream finds no peer, as a worker does when another takes new endpoints under it.
func TestOnlyARequestThatWasSentNowhereIsPassedOnAgain(t *testing.T) {
	t.Parallel()
	p := start(t)
	held, err := net.Listen("tcp", p.options.Address+":0")
	must(t, err)
	defer held.Close()
	p.endpoints("full", netip.MustParseAddrPort(held.Addr().String()))
	p.endpoints("refusing", netip.AddrPortFrom(backend(1).Addr(), 9))
	p.apply(route("full", "full", with(model.UpstreamSettings{MaxConns: 1})), route("refusing", "refusing"))

	go p.get("full")
	conn, err := held.Accept()
	must(t, err)
	defer conn.Close()
	p.expect("refusing", 502)
	p.expect("full", 503)
	eventually(t, "the request is tried twice", func() bool { return strings.Count(p.log.String(), "no live upstreams") == 2 })
	if tries := strings.Count(p.log.String(), "Connection refused"); tries != 1 {
		t.Errorf("a request that an endpoint refused was tried %d times", tries)
	}
}
