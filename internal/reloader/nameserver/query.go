package nameserver

import (
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"strings"
	"time"

	dns "golang.org/x/net/dns/dnsmessage"

	"github.com/gatewright/gatewright/internal/nginx"
)

const (
	// maxDatagram is what NGINX reads, whatever DNS says.
	maxDatagram = 4096
	// fenceName is one that NGINX never asks for.
	fenceName = "fence." + nginx.PeerDomain
)

// query is a question, and the way back. "_service._tcp.ID.domain" asks for an
// upstream's targets, and "label.ID" for a target's addresses.
type query struct {
	id              uint16
	kind            dns.Type
	name            string
	upstream, label string

	socket *net.UDPConn
	from   netip.AddrPort
	stream net.Conn
}

func parseQuery(packet []byte) (q query, ok bool) {
	var parser dns.Parser
	header, err := parser.Start(packet)
	if err != nil {
		return q, false
	}
	question, err := parser.Question()
	if err != nil {
		return q, false
	}
	q = query{id: header.ID, kind: question.Type, name: question.Name.String()}
	if q.kind == dns.TypeSRV {
		q.upstream = strings.TrimSuffix(strings.TrimPrefix(q.name, "_"+nginx.PeerService+"._tcp."), "."+nginx.PeerDomain+".")
	} else {
		q.label, q.upstream, _ = strings.Cut(strings.TrimSuffix(q.name, "."), ".")
	}
	return q, true
}

// reply says whether the answer was sent whole.
func (q query) reply(code dns.RCode, ttl uint32, bodies ...dns.ResourceBody) bool {
	name, _ := dns.NewName(q.name) // it came from a query
	message := dns.Message{
		Header:    dns.Header{ID: q.id, Response: true, RecursionDesired: true, RecursionAvailable: true, RCode: code},
		Questions: []dns.Question{{Name: name, Type: q.kind, Class: dns.ClassINET}},
	}
	for _, body := range bodies {
		message.Answers = append(message.Answers, dns.Resource{Header: dns.ResourceHeader{Name: name, Class: dns.ClassINET, TTL: ttl}, Body: body})
	}
	packet, err := message.Pack()
	if q.stream != nil {
		_ = q.stream.SetWriteDeadline(time.Now().Add(time.Second))
		_, _ = q.stream.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(packet))), packet...))
		return err == nil
	}
	if len(packet) > maxDatagram {
		message.Truncated, message.Answers = true, nil
		packet, err = message.Pack()
	}
	_, _ = q.socket.WriteToUDPAddrPort(packet, q.from) // NGINX asks again for what is lost
	return err == nil && !message.Truncated
}

func (q query) refuse() { q.reply(dns.RCodeRefused, 0) }

// fence sends the asker an answer that it reads and drops.
func (q query) fence() {
	q.kind, q.name = dns.TypeA, fenceName+"."
	q.reply(dns.RCodeSuccess, 0)
}

func (q query) answerTargets(targets map[string]*target) {
	var bodies []dns.ResourceBody
	for label, t := range targets {
		bodies = append(bodies, &dns.SRVResource{Weight: 1, Port: t.port, Target: dns.MustNewName(label + "." + q.upstream + ".")})
	}
	q.reply(dns.RCodeSuccess, 0, bodies...)
}

func (q query) answerAddresses(addrs []netip.Addr, ttl uint32) bool {
	var bodies []dns.ResourceBody
	for _, addr := range addrs {
		switch {
		case addr.Is4() && q.kind == dns.TypeA:
			bodies = append(bodies, &dns.AResource{A: addr.As4()})
		case addr.Is6() && q.kind == dns.TypeAAAA:
			bodies = append(bodies, &dns.AAAAResource{AAAA: addr.As16()})
		}
	}
	return q.reply(dns.RCodeSuccess, ttl, bodies...)
}

func (q query) answerOutside(lookUp func(context.Context, string) ([]netip.Addr, error)) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	if addrs, err := lookUp(ctx, strings.TrimSuffix(q.name, ".")); err == nil {
		q.answerAddresses(addrs, 10)
	} else {
		q.reply(dns.RCodeServerFailure, 0)
	}
}

// Noise says whether a message in NGINX's error log only tells of a fence, or of a retired generation's refused query.
func Noise(message string) bool {
	return strings.HasSuffix(message, "unexpected DNS response for "+fenceName) || strings.Contains(message, "."+nginx.PeerDomain+" could not be resolved (5:")
}
