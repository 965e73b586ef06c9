package nameserver

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"github.com/gatewright/gatewright/internal/nginx"
)

// worker asks as NGINX does, one step at a time.
type worker struct {
	t    *testing.T
	conn net.Conn
}

func (w worker) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w worker) ask(name dns.Name, kind dns.Type) dns.Message {
	w.t.Helper()
	packet, err := (&dns.Message{Questions: []dns.Question{{Name: name, Type: kind, Class: dns.ClassINET}}}).Pack()
	w.must(err)
	_, err = w.conn.Write(packet)
	w.must(err)
	return w.read()
}

func (w worker) read() (message dns.Message) {
	w.t.Helper()
	packet := make([]byte, maxDatagram)
	n, err := w.conn.Read(packet)
	w.must(err)
	w.must(message.Unpack(packet[:n]))
	return message
}

// A reload copies the peers that the worker has. Were it thought to have the new ones, the old would stay for good.
func TestAnAnswerThatWasOnlyReadIsNotTaken(t *testing.T) {
	w, s := worker{t: t}, New()
	s.Set("a", []netip.AddrPort{netip.MustParseAddrPort("10.0.0.1:80")}, Grouped)
	g, err := s.Open([]string{"a"}, nil, nil)
	w.must(err)
	defer g.Close()
	w.conn, err = net.Dial("udp4", g.Addresses()[0])
	w.must(err)
	defer w.conn.Close()
	w.must(w.conn.SetDeadline(time.Now().Add(time.Minute)))

	target := w.ask(dns.MustNewName("_"+nginx.PeerService+"._tcp.a."+nginx.PeerDomain+"."), dns.TypeSRV).Answers[0].Body.(*dns.SRVResource).Target
	w.ask(target, dns.TypeA)
	w.ask(target, dns.TypeAAAA)

	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := g.Await(brief, 0); !errors.Is(err, context.DeadlineExceeded) || g.Filled("a") {
		t.Fatalf("the answer counts as taken while the worker is still busy with it: %v", err)
	}

	go func() {
		for packet := make([]byte, maxDatagram); ; {
			if _, err := w.conn.Read(packet); err != nil {
				return
			}
		}
	}()
	w.must(g.Await(t.Context(), 0))
	if !g.Filled("a") {
		t.Error("the answer does not count as taken, though the worker has read on")
	}
}
