package nameserver

import (
	"net/netip"
	"slices"
	"time"
)

const (
	// Timeout is NGINX's resolver_timeout. No query is held for more than half of it.
	Timeout = 48 * time.Hour
	// After a reload NGINX asks for every name at once, and one socket holds only so many queries.
	namesPerPort = 200
	// window bounds the answers on their way, because NGINX's sockets overflow too.
	window = 128
	// lastOrders is how long retired workers may still need a change.
	lastOrders = 3 * time.Second
)

// Generation answers the workers of one configuration, on ports of their own.
type Generation struct {
	server    *Server
	ports     []*port
	questions map[string]*question
	retired   time.Time

	waiting  []*question
	underWay int
	watchdog *time.Timer
}

// question is what a generation knows of one name.
type question struct {
	wanted *record
	// taken is the version that NGINX is known to have, if any.
	taken int64
	// filled is set once NGINX has taken any.
	filled bool

	held    bool
	since   time.Time
	query   query
	waiting bool

	// sent is the last answer, until it is confirmed. NGINX still has owed queries for its targets to make.
	sent    *record
	targets map[string]*target
	owed    int
	// streamed is set if any of their answers went over TCP.
	streamed bool
}

// settled says whether NGINX has the peers that it should.
func (q *question) settled() bool {
	return q.taken == q.wanted.version
}

func (q *question) confirm() {
	if q.sent != nil {
		q.taken, q.filled, q.sent = q.sent.version, true, nil
	}
}

// Open makes the generation that follows parent, which may be nil. NGINX copies
// the peers of each upstream that the two share. Those in again are answered even so.
func (s *Server) Open(ids []string, parent *Generation, again []string) (*Generation, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := &Generation{server: s, questions: make(map[string]*question, len(ids))}
	questions, ports := make([]question, len(ids)), 2+len(ids)/namesPerPort
	for i, id := range ids {
		q := &questions[i]
		q.wanted, g.questions[id] = s.records[id], q
		if q.wanted.layout == Apart {
			ports = max(ports, 2+2*maxAnswer/namesPerPort)
		}
		if parent == nil || parent.questions[id] == nil {
			continue
		}
		before := parent.questions[id]
		q.filled = before.filled
		if before.sent == nil && !slices.Contains(again, id) {
			q.taken = before.taken
		}
	}
	for range ports {
		p, err := listen(g)
		if err != nil {
			g.close()
			return nil, err
		}
		g.ports = append(g.ports, p)
	}
	s.generations[g] = true
	return g, nil
}

// Addresses are for NGINX's resolver directive.
func (g *Generation) Addresses() (all []string) {
	for _, p := range g.ports {
		all = append(all, p.udp.LocalAddr().String())
	}
	return all
}

// Filled says whether NGINX has taken peers for a name, and will carry them over a reload.
func (g *Generation) Filled(id string) bool {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	q := g.questions[id]
	return q != nil && q.filled
}

// Retire notes that the workers take no new connections.
func (g *Generation) Retire() {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	g.retired = time.Now()
}

// Doubt has every name answered again, after a worker died with answers in its hands.
func (g *Generation) Doubt() {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	for _, q := range g.questions {
		q.held = false
		if q.sent != nil {
			q.taken, q.sent = 0, nil
		}
	}
}

// Close frees the ports.
func (g *Generation) Close() {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	g.close()
}

func (g *Generation) close() {
	delete(g.server.generations, g)
	for _, p := range g.ports {
		p.udp.Close()
		p.tcp.Close()
	}
	g.waiting = nil
}

// asked takes a query for a name's targets.
func (g *Generation) asked(q *question, asking query) {
	resent := asking.id == q.query.id && !q.since.IsZero()
	if !resent {
		q.since = time.Now()
		q.confirm()
	}
	q.query, q.held = asking, true
	if resent && q.sent == nil && !g.retired.IsZero() && time.Since(g.retired) > lastOrders {
		// This stops the resends of workers that stay for their streams. They keep their peers.
		q.held = false
		asking.refuse()
		return
	}
	g.consider(q)
}

// consider answers a held query if NGINX has anything to learn.
func (g *Generation) consider(q *question) {
	if q.held && !q.waiting && (!q.settled() || q.sent != nil || time.Since(q.since) > Timeout/2) {
		q.waiting, g.waiting = true, append(g.waiting, q)
		g.pump()
	}
}

func (g *Generation) pump() {
	for len(g.waiting) > 0 && g.underWay < window {
		q := g.waiting[0]
		q.waiting, g.waiting = false, g.waiting[1:]
		if !q.held {
			continue
		}
		q.held, q.sent, q.targets, q.streamed = false, q.wanted, q.wanted.targets(), false
		q.owed = 2 * len(q.targets) // A and AAAA
		g.underWay += q.owed
		q.query.answerTargets(q.targets)
	}
	if len(g.waiting) == 0 {
		return
	}
	if g.watchdog == nil {
		g.watchdog = time.AfterFunc(time.Hour, func() {
			g.server.mu.Lock()
			defer g.server.mu.Unlock()
			g.underWay = 0
			g.pump()
		})
	}
	g.watchdog.Reset(250 * time.Millisecond)
}

// serve takes one query of any kind.
func (g *Generation) serve(asking query) {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	q := g.questions[asking.upstream]
	switch {
	case q == nil:
		go asking.answerOutside(g.server.Outside)
	case asking.label == "" && asking.stream != nil:
		asking.answerTargets(q.targets)
	case asking.label == "":
		g.asked(q, asking)
	default:
		var addrs []netip.Addr
		if t := q.targets[asking.label]; t != nil {
			addrs = t.addrs
		}
		q.streamed = q.streamed || asking.stream != nil
		if asking.answerAddresses(addrs, 0) && q.owed > 0 {
			q.owed, g.underWay = q.owed-1, max(0, g.underWay-1)
			g.pump()
		}
	}
}
