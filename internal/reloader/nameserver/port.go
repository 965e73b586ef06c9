package nameserver

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
)

// port is one loopback port. NGINX turns to TCP for an answer that is too long for UDP.
type port struct {
	number int
	udp    *net.UDPConn
	tcp    net.Listener
}

func listen(g *Generation) (_ *port, err error) {
	for range 10 {
		p := new(port)
		if p.udp, err = net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
			break
		}
		if p.tcp, err = net.Listen("tcp4", p.udp.LocalAddr().String()); err != nil {
			p.udp.Close()
			continue
		}
		p.number = p.udp.LocalAddr().(*net.UDPAddr).Port
		_ = p.udp.SetReadBuffer(1 << 20) // the system grants what it can
		go p.serveUDP(g)
		go p.serveTCP(g)
		return p, nil
	}
	return nil, fmt.Errorf("open a port for NGINX's resolver: %w", err)
}

func (p *port) serveUDP(g *Generation) {
	for packet := make([]byte, 512); ; {
		n, from, err := p.udp.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if asking, ok := parseQuery(packet[:max(n, 0)]); ok {
			asking.socket, asking.from = p.udp, from
			g.serve(asking)
		}
	}
}

func (p *port) serveTCP(g *Generation) {
	for {
		conn, err := p.tcp.Accept()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			var size uint16
			for binary.Read(conn, binary.BigEndian, &size) == nil {
				packet := make([]byte, size)
				if _, err := io.ReadFull(conn, packet); err != nil {
					return
				}
				if asking, ok := parseQuery(packet); ok {
					asking.stream = conn
					g.serve(asking)
				}
			}
		}()
	}
}
