package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os/exec"
	"regexp"
	"sync"
	"sync/atomic"
	"time"
)

// A contender takes full load in turns with others.
type contender struct {
	name   string
	target target
	header string
	client func(*contender) outcome
	meter  *meter

	rps, cpu         []float64
	requests, failed float64
}

func (c *contender) headerLine() string {
	if c.header == "" {
		return ""
	}
	return c.header + "\r\n"
}

type outcome struct{ requests, perSecond, failed float64 }

const connections = 64

func (c *contender) round() {
	before := c.meter.cpu()
	o := c.client(c)
	if o.requests <= o.failed {
		log.Fatalf("%s served nothing: %+v", c.name, o)
	}
	c.cpu = append(c.cpu, (c.meter.cpu()-before)*1e6/o.requests)
	c.rps = append(c.rps, o.perSecond)
	c.requests, c.failed = c.requests+o.requests, c.failed+o.failed
}

// run starts a load generator, and returns a function that adds up the numbers that a pattern captures in its output.
func (c *contender) run(program, host string, args ...string) (sum func(pattern string) float64) {
	ctx, cancel := context.WithTimeout(context.Background(), *roundFor+*waitCap)
	defer cancel()
	scheme := "http"
	if c.target.tls {
		scheme = "https"
	}
	if c.header != "" {
		args = append(args, "--header", c.header)
	}
	out, err := exec.CommandContext(ctx, program, append(args, scheme+"://"+host+"/"+c.target.path)...).CombinedOutput()
	if err != nil {
		log.Fatalf("%s for %s: %v\n%s", program, c.name, err, out)
	}
	return func(pattern string) (total float64) {
		for _, m := range regexp.MustCompile(pattern).FindAllSubmatch(out, -1) {
			total += number(string(m[1]))
		}
		return total
	}
}

// wrk speaks HTTP/1.1, and cannot send a host name in TLS.
func wrk(c *contender) outcome {
	sum := c.run("wrk", c.target.addr, "-t1", fmt.Sprint("-c", connections), fmt.Sprintf("-d%.0fs", max(1, roundFor.Seconds())),
		"--header", "Host: "+c.target.host)
	return outcome{sum(`(\d+) requests in`), sum(`Requests/sec:\s*(\S+)`), sum(`(?:connect|read|write|timeout|3xx responses:) (\d+)`)}
}

// h2load speaks HTTP/2. It mishandles a connection that the server ends, as NGINX does after 1,000 requests,
// so its rounds are counted, not timed.
func h2load(c *contender) outcome {
	sum := c.run("h2load", c.target.host, fmt.Sprint("--clients=", connections), fmt.Sprint("--requests=", connections*990), "--connect-to="+c.target.addr)
	return outcome{sum(`(\d+) done`), sum(`(\S+) req/s,`), sum(`(\d+) failed`)}
}

// ownClient can show a certificate, which the other two cannot. It takes more of the cores than wrk, so compare it with itself.
func ownClient(c *contender) outcome {
	var clients sync.WaitGroup
	var requests, failed atomic.Int64
	start := time.Now()
	for range connections {
		clients.Go(func() {
			for time.Since(start) < *roundFor {
				conn := must(dial(c.target, requestCap))
				for open := true; open && time.Since(start) < *roundFor; requests.Add(1) {
					response, _, err := conn.get(c.target, c.headerLine())
					if err != nil || response.StatusCode != http.StatusOK {
						failed.Add(1)
					}
					open = err == nil && !response.Close
				}
				conn.Close()
			}
		})
	}
	clients.Wait()
	return outcome{float64(requests.Load()), float64(requests.Load()) / time.Since(start).Seconds(), float64(failed.Load())}
}

// compete gives each contender three rounds and reports medians.
// Client, proxy and backend share the machine's cores, so the proxy's CPU per request is the steadier figure.
func (b *bench) compete(contenders []*contender) {
	for range 3 {
		for _, c := range contenders {
			settle(b.meters, *settleCap)
			c.round()
		}
	}
	for _, c := range contenders {
		b.putSamples("requests/s, "+c.name, c.rps)
		b.put("requests/s, "+c.name, median(c.rps))
		b.put("proxy CPU us per request, "+c.name, median(c.cpu))
		b.put("failed requests, "+c.name, c.failed)
	}
}

// throughput compares the Gateway's last route with the yardstick's.
func (b *bench) throughput() {
	const name = "zlast"
	ours := &contender{name: "Gateway", target: b.target(name), client: wrk, meter: b.pod}
	if b.shape.tls {
		ours.client = h2load
	}
	origin, y := b.origin(), b.yardstick()
	b.shape.create(b, name, ours.target, "origin")
	theirs := &contender{name: "yardstick", target: y.serve(name, origin+":80"), client: ours.client, meter: y.meter}
	await("the throughput route", func() bool { return answers(ours.target, "ok") })
	// A reload, such as the one that settles the new upstream, would fall into a round.
	time.Sleep(*settleCap)
	b.compete([]*contender{ours, theirs})
	share := median(ours.rps) / median(theirs.rps)
	b.putGoal("requests/s as a share of the yardstick's (at least 0.9)", share, share >= 0.9)
	b.put("requests per CPU second as a share of the yardstick's", median(theirs.cpu)/median(ours.cpu))
}
