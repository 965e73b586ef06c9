package main

import (
	"context"
	"fmt"
	"log"
	"path"
	"strings"
	"sync"
	"time"
)

const (
	gatewayName  = "bench"
	gatewayLabel = "gateway.networking.k8s.io/gateway-name"
)

// bench is one run at one size, in a namespace of its own.
// Route i is named r<i> and has the Service s<i>, whose one endpoint is first backend(i).
type bench struct {
	api         *kube
	shape       shape
	n           int
	ns          string
	backendPort int

	operator, pod *meter
	meters        []*meter

	ip     string // the Gateway's
	routes int    // made so far
	moves  int    // endpoint changes made so far
	// bulkLag is the time from the last write of the bulk creation until its route answered.
	bulkLag time.Duration
	// These pods start when a phase first needs them.
	yardstick func() *yardstick
	origin    func() (podIP string)
}

func newBench(api *kube, s shape, n, backendPort int) *bench {
	b := &bench{api: api, shape: s, n: n, ns: fmt.Sprintf("bench-%d", n), backendPort: backendPort}
	operatorNamespace, selector, _ := strings.Cut(*operator, "/")
	b.operator = podMeter("operator", operatorNamespace, selector)
	b.pod = podMeter("NGINX pod", b.ns, gatewayLabel+"="+gatewayName)
	b.meters = []*meter{b.operator, b.pod, {name: "API server", comms: []string{"kube-apiserver", "etcd"}}}
	b.yardstick, b.origin = sync.OnceValue(b.startYardstick), sync.OnceValue(b.startOrigin)
	return b
}

func (b *bench) core(plural string) string { return "/api/v1/namespaces/" + b.ns + "/" + plural }

// custom is the API path of a resource that is given as group/version/plural.
func (b *bench) custom(resource string) string {
	return "/apis/" + path.Dir(resource) + "/namespaces/" + b.ns + "/" + path.Base(resource)
}

func (b *bench) slices() string { return b.custom("discovery.k8s.io/v1/endpointslices") }

func (b *bench) createCustom(resource, kind, name, spec string, args ...any) {
	b.api.create(b.custom(resource), `{"apiVersion":%q,"kind":%q,"metadata":{"name":%q},"spec":{%s}}`,
		path.Dir(resource), kind, name, fmt.Sprintf(spec, args...))
}

// services leaves room for the routes that the phases add.
func (b *bench) services() int { return b.n + 4**changes + *churn + 1 }

func (b *bench) route(i int) target { return b.target(fmt.Sprint("r", i)) }

func (b *bench) createRoute(i int) {
	b.shape.create(b, fmt.Sprint("r", i), b.route(i), fmt.Sprint("s", i))
}

func (b *bench) run(phases []func(*bench)) {
	b.api.create("/api/v1/namespaces", `{"metadata":{"name":%q}}`, b.ns)
	if b.shape.ingress {
		defer b.borrowIngressClass()()
	}
	defer b.cleanUp()
	parallel(0, b.services(), func(i int) {
		name := fmt.Sprint("s", i)
		b.createService(name)
		b.createSlice(name, name, backend(i))
	})
	b.addRoute()
	b.findMeters()
	settle(b.meters, *waitCap)
	if !b.startGateway("Gateway created to first 200, one route") || !b.bulk() {
		return
	}
	b.atRest()
	for _, phase := range phases {
		phase(b)
	}
	b.api.delete(b.custom(gatewayAPI+"/gateways") + "/" + gatewayName)
	await("the Gateway to go", func() bool { return !answers(b.route(0), backend(0)) })
	settle(b.meters, *waitCap)
	b.startGateway("Gateway created to first 200, all routes present")
}

func (b *bench) cleanUp() {
	if *keep {
		return
	}
	b.api.delete("/api/v1/namespaces/" + b.ns)
	for len(b.api.list("/api/v1/namespaces?fieldSelector=metadata.name="+b.ns)) > 0 {
		time.Sleep(time.Second)
	}
}

func (b *bench) findMeters() (missing []string) {
	for _, m := range b.meters {
		if !m.find(b.api) {
			missing = append(missing, m.name)
		}
	}
	return missing
}

// createGateway takes further fields of the spec, each with a comma before it.
func (b *bench) createGateway(name string, more ...string) {
	b.createCustom(gatewayAPI+"/gateways", "Gateway", name,
		`"gatewayClassName":%q,"allowedListeners":{"namespaces":{"from":"Same"}},"listeners":[{"name":"http","port":80,"protocol":"HTTP"}]%s`,
		*class, strings.Join(more, ""))
}

// gatewayIP is empty until the Gateway has an address.
func (b *bench) gatewayIP(name string) string {
	for _, a := range b.api.get(b.custom(gatewayAPI+"/gateways") + "/" + name).Status.Addresses {
		return a.Value
	}
	return ""
}

// locate points a target at a Gateway, and says whether that has an address.
func (b *bench) locate(gateway string, t *target) bool {
	ip := b.gatewayIP(gateway)
	t.addr = ip + ":80"
	return ip != ""
}

func (b *bench) startGateway(name string) bool {
	b.createGateway(gatewayName)
	took, inTime := until(time.Now(), func() bool {
		b.ip = b.gatewayIP(gatewayName)
		return b.ip != "" && answers(b.route(0), backend(0))
	})
	if missing := b.findMeters(); inTime && missing != nil {
		log.Fatal("nothing to meter for ", missing)
	}
	b.putTime(name, took, inTime)
	return inTime
}

// bulk makes the other routes with 8 writers, beside a running Gateway. Times count from the first write.
func (b *bench) bulk() bool {
	settle(b.meters, *settleCap)
	stop, start := stopwatch(b.meters), time.Now()
	var wg sync.WaitGroup
	var accepted time.Duration
	var allAccepted bool
	wg.Go(func() {
		allAccepted = b.awaitAccepted("r", b.n)
		accepted = time.Since(start)
	})
	var moving sync.WaitGroup
	last, over := b.n-1, make(chan struct{})
	moving.Go(func() { b.moveDuringStorm(over) })
	parallel(1, last, b.createRoute)
	b.createRoute(last)
	wrote := time.Since(start)
	lag, inTime := until(time.Now(), func() bool { return answers(b.route(last), backend(last)) })
	b.routes, b.bulkLag = b.n, lag
	b.putTime("bulk: last write to its answer", lag, inTime)
	close(over)
	moving.Wait()
	next := 0
	took, inTime := until(start, func() bool {
		for next < b.n && answers(b.route(next), backend(next)) {
			next++
		}
		return next == b.n
	})
	wg.Wait()
	b.putTime("bulk: API writes done", wrote, true)
	b.putTime("bulk: every route asked and answered", took, inTime)
	if !inTime {
		b.put("bulk: routes that answered before the first that did not", float64(next))
	}
	b.putTime("bulk: all routes Accepted", accepted, allAccepted)
	statusLag := max(0, accepted-wrote-lag).Seconds()
	b.putGoal("bulk status after the last route answers, s (at most 10)", statusLag, allAccepted && statusLag <= 10)
	quiet := settle(b.meters, *waitCap)
	b.putTime("bulk: all quiet again", time.Since(start), quiet)
	used, _ := stop()
	for i, m := range b.meters {
		b.put("bulk: CPU s, "+m.name, used[i])
	}
	return inTime
}

// awaitAccepted says whether, in time, so many routes whose names have the prefix got their status.
func (b *bench) awaitAccepted(prefix string, count int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), *waitCap)
	defer cancel()
	seen := map[string]bool{}
	return b.api.watch(ctx, b.custom(b.shape.resource), func(o object) bool {
		if o.accepted() && strings.HasPrefix(o.Metadata.Name, prefix) {
			seen[o.Metadata.Name] = true
		}
		return len(seen) == count
	})
}

func (b *bench) atRest() {
	// The programs give memory back once they are idle. Counted as idle work, that would be taken off each change's.
	time.Sleep(5 * time.Second)
	measureIdle(b.meters)
	for _, m := range b.meters {
		b.put("idle millicores, "+m.name, m.idle*1e3)
		b.put("idle PSS MiB, "+m.name, m.pss())
	}
}

func parallel(from, to int, do func(int)) {
	var wg sync.WaitGroup
	for w := range 8 {
		wg.Go(func() {
			for i := from + w; i < to; i += 8 {
				do(i)
			}
		})
	}
	wg.Wait()
}
