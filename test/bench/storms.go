package main

import (
	"fmt"
	"log"
	"sync/atomic"
	"time"
)

// storm gives the Gateway as many routes again. It returns once they are written, and sets over when all have their status.
func (b *bench) storm(prefix string, over *atomic.Bool) (last target) {
	go func() {
		if !b.awaitAccepted(prefix, b.n) {
			log.Fatal("gave up waiting for the status of the storm's routes")
		}
		over.Store(true)
	}()
	create := func(i int) {
		name := fmt.Sprint(prefix, i)
		b.shape.create(b, name, b.target(name), "s0")
	}
	parallel(1, b.n, create)
	create(0)
	return b.target(prefix + "0")
}

// neighbour times new routes on a small Gateway: at rest, and during a storm on the first.
func (b *bench) neighbour() {
	const name = "neighbour"
	first, made := target{host: name + ".bench.test"}, 0
	b.createHTTPRoute(name, "Gateway", name, first, "s0")
	b.createGateway(name)
	await("the neighbour", func() bool { return b.locate(name, &first) && answers(first, backend(0)) })
	measure := func(when string, done func() bool) {
		var live, status samples
		for ; len(live.ms) == 0 || !done(); time.Sleep(500 * time.Millisecond) {
			made++
			route := fmt.Sprint(name, made)
			t := target{addr: first.addr, host: route + ".bench.test"}
			b.createHTTPRoute(route, "Gateway", name, t, "s0")
			start := time.Now()
			live.add(until(start, func() bool { return answers(t, backend(0)) }))
			status.add(until(start, func() bool { return b.api.get(b.custom(httpRoutes) + "/" + route).accepted() }))
		}
		b.putTimes(name+" "+when+", new route", live)
		b.putTimes(name+" "+when+", its status", status)
	}
	settle(b.meters, *settleCap)
	measure("at rest", func() bool { return made >= *changes })

	var over atomic.Bool
	go b.storm("more", &over)
	measure("in a storm", over.Load)
}

// backlog times changes while the status of a storm's routes is still being written, and then the same at rest.
func (b *bench) backlog() {
	var over atomic.Bool
	last := b.storm("queued", &over)
	await("the storm's last route", func() bool { return answers(last, backend(0)) })
	measure := func(when string, done func() bool) {
		var routes, endpoints samples
		// After a second of quiet, a change is a lone one.
		for time.Sleep(time.Second); !done() && len(routes.ms) < *changes; time.Sleep(time.Second) {
			endpoints.time(b.moveEndpoint)
			routes.time(b.addRoute)
		}
		b.putTimes(when+", new route", routes)
		b.putTimes(when+", endpoint change", endpoints)
	}
	measure("status backlog", over.Load)
	await("the storm's status", over.Load)
	settle(b.meters, *waitCap)
	measure("no status backlog", func() bool { return false })
}
