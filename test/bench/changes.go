package main

import (
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"time"
)

// A change makes its writes and returns a test of whether NGINX has followed.
type change func() (followed func() bool)

// samples are the times of changes. Those that are late timed out.
type samples struct {
	ms   []float64
	late int
}

func (s *samples) add(took time.Duration, inTime bool) {
	s.ms = append(s.ms, took.Seconds()*1e3)
	if !inTime {
		s.late++
	}
}

// time makes a change, and counts from the return of its write.
func (s *samples) time(do change) {
	followed := do()
	s.add(until(time.Now(), followed))
}

func (b *bench) addRoute() func() bool {
	i := b.routes
	b.routes++
	b.createRoute(i)
	return func() bool { return answers(b.route(i), backend(i)) }
}

func (b *bench) moveEndpoint() func() bool { return b.setEndpoint(1, b.unusedBackend()) }

// unusedBackend was never an endpoint. The ones that were go on answering.
func (b *bench) unusedBackend() string {
	b.moves++
	return backend(b.services() + b.moves)
}

func (b *bench) setEndpoint(route int, ip string) func() bool {
	b.api.patch(fmt.Sprint(b.slices(), "/s", route), "{%s}", endpoints(ip))
	return func() bool { return answers(b.route(route), ip) }
}

// moveDuringStorm times endpoint changes of route 0 until it is told to stop, and then puts the endpoint back.
func (b *bench) moveDuringStorm(stop <-chan struct{}) {
	var times samples
	for {
		select {
		case <-time.After(1500 * time.Millisecond): // NGINX asks again a second after each answer
			times.time(func() func() bool { return b.setEndpoint(0, b.unusedBackend()) })
		case <-stop:
			if len(times.ms) > 0 {
				await("the first endpoint", b.setEndpoint(0, backend(0)))
				b.putTimes("bulk: endpoint change meanwhile", times)
			}
			return
		}
	}
}

func (b *bench) routeChanges() {
	ours := b.isolated("new route", b.meters, b.addRoute)
	y := b.yardstick()
	reload := b.isolated("yardstick reload", []*meter{y.meter}, y.addRoute)
	allowed := reload*1.25 + 30
	b.putGoal("new route / (yardstick reload x 1.25 + 30 ms) (at most 1)", ours/allowed, ours <= allowed)
	// The last write may find a reload under way, and NGINX rests 100 ms between two.
	var twice []float64
	for range min(5, *changes) {
		start := time.Now()
		until(start, y.addRoute())
		took, _ := until(start, y.addRoute())
		twice = append(twice, took.Seconds()*1e3)
		settle([]*meter{y.meter}, *settleCap)
	}
	b.put("yardstick, two reloads in a row: p50 ms", median(twice))
	share := b.bulkLag.Seconds() * 1e3 / median(twice)
	b.putGoal("bulk: last write to its answer / two reloads in a row (at most 1)", share, share <= 1)
}

// rotation replaces one host's certificate.
func (b *bench) rotation() {
	t, serial := b.route(1), int64(1)
	b.isolated("certificate rotation", b.meters, func() func() bool {
		serial++
		b.api.patch(b.core("secrets/r1"), "{%s}", certificate(t.host, serial))
		return func() bool {
			c, err := dial(t, requestCap)
			if err != nil {
				return false
			}
			defer c.Close()
			secure := c.Conn.(*tls.Conn)
			c.allow(requestCap)
			return secure.Handshake() == nil && secure.ConnectionState().PeerCertificates[0].SerialNumber.Int64() == serial
		}
	})
}

// isolated times changes one at a time, each from the return of its write, with quiet in between. It returns the median in ms.
func (b *bench) isolated(name string, meters []*meter, do change) float64 {
	var times samples
	stop, start := stopwatch(meters), time.Now()
	for len(times.ms) < *changes && time.Since(start) < *phaseCap {
		times.time(do)
		settle(meters, *settleCap)
		time.Sleep(rand.N(500 * time.Millisecond)) // keeps out of step with any timer
	}
	used, wall := stop()
	b.putTimes(name, times)
	for i, m := range meters {
		b.put(name+": CPU ms each, above idle, "+m.name, (used[i]-m.idle*wall)/float64(len(times.ms))*1e3)
	}
	return median(times.ms)
}

func (b *bench) churn() {
	b.underLoad("route churn", b.addRoute)
	b.underLoad("endpoint churn", b.moveEndpoint)
}

// underLoad makes one change a second while keep-alive clients use routes 0 and 1.
// Before each change one more long connection opens, as on a server where they keep coming.
func (b *bench) underLoad(name string, do change) {
	l, stop := startLoad(b.route(0), b.route(1))
	var followed func() bool
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for range *churn {
		if field("/proc/meminfo", "MemAvailable:") > 6<<20 { // each may pin a whole old configuration
			l.long(b.route(0))
		}
		<-tick.C
		followed = do()
	}
	took, inTime := until(time.Now(), followed)
	time.Sleep(2 * time.Second)
	for _, m := range []*meter{b.operator, b.pod} {
		b.put(name+": PSS MiB at the end, "+m.name, m.pss())
	}
	stop()
	b.putTime(name+": last change followed after", took, inTime)
	b.putLoad(name, l)
	settle(b.meters, *waitCap)
}
