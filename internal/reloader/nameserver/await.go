package nameserver

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Await returns when NGINX has every change made between a mark and now.
//
// NGINX's next query would confirm an answer, but only a second later. Its sockets tell sooner: one worker takes all answers,
// one at a time, so when it has read them all, and after that one more, it is done with them.
func (g *Generation) Await(ctx context.Context, mark int64) error {
	due := map[*question]int64{}
	g.server.mu.Lock()
	for _, q := range g.questions {
		if !q.settled() && q.wanted.version > mark {
			due[q] = q.wanted.version
		}
	}
	g.server.mu.Unlock()
	if len(due) == 0 {
		return nil
	}

	var answers map[*question]*record
	var worker query
	err := poll(ctx, func() bool {
		answers, worker = g.delivered(due)
		return len(due) == 0 || len(answers) > 0 && drained(g.ports)
	})
	if err != nil || len(due) == 0 {
		return err
	}
	worker.fence()
	if err := poll(ctx, func() bool { return drained(g.ports) }); err != nil {
		return err
	}
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	for q, answer := range answers {
		if q.sent == answer {
			q.confirm()
		}
	}
	return nil
}

func poll(ctx context.Context, holds func() bool) error {
	for pause := 200 * time.Microsecond; ; pause = min(pause+pause/4, 10*time.Millisecond) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if holds() {
			return nil
		}
	}
}

// delivered drops from due what is confirmed. If the rest is wholly sent over UDP, it lists that, and gives a way to the worker.
func (g *Generation) delivered(due map[*question]int64) (answers map[*question]*record, worker query) {
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	answers = map[*question]*record{}
	for q, version := range due {
		switch {
		case q.taken >= version || q.settled():
			delete(due, q)
		case q.sent == nil || q.sent.version < version || q.owed > 0 || q.streamed:
			return nil, worker
		default:
			answers[q], worker = q.sent, q.query
		}
	}
	return answers, worker
}

// drained says whether NGINX has read all that was sent from these ports, and lost none.
func drained(ports []*port) bool {
	const remote, queues, drops = 2, 4, 12
	table, err := os.ReadFile("/proc/self/net/udp")
	for line := range strings.Lines(string(table)) {
		fields := strings.Fields(line)
		if len(fields) <= drops {
			continue
		}
		_, hex, _ := strings.Cut(fields[remote], ":")
		number, _ := strconv.ParseUint(hex, 16, 16)
		ours := slices.ContainsFunc(ports, func(p *port) bool { return p.number == int(number) })
		if ours && (!strings.HasSuffix(fields[queues], ":00000000") || fields[drops] != "0") {
			return false
		}
	}
	return err == nil
}
