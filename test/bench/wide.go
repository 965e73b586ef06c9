package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"slices"
	"strings"
	"time"
)

// unrelated counts the reconciles that Secrets, ConfigMaps and Pods cause when nothing refers to them.
func (b *bench) unrelated() {
	settle(b.meters, *settleCap)
	// The last change may still owe a follow-up.
	before := b.reconciles()
	await("the operator to rest", func() bool {
		last := before
		time.Sleep(5 * time.Second)
		before = b.reconciles()
		return before == last
	})
	for i := range 50 {
		b.api.create(b.core("secrets"), `{"metadata":{"name":"unrelated-%d"},"stringData":{"a":"b"}}`, i)
		b.api.create(b.core("configmaps"), `{"metadata":{"name":"unrelated-%d"},"data":{"a":"b"}}`, i)
		b.api.create(b.core("pods"), `{"metadata":{"name":"unrelated-%d"},
			"spec":{"schedulingGates":[{"name":"bench.test/never"}],"containers":[{"name":"none","image":"none"}]}}`, i)
	}
	settle(b.meters, *settleCap)
	caused := b.reconciles() - before
	b.putGoal("reconciles for 150 unrelated objects (0)", caused, caused == 0)
}

func (b *bench) reconciles() (total float64) {
	for _, pod := range b.api.list(b.operator.pods) {
		resp := must(http.Get("http://" + pod.Status.PodIP + ":9113/metrics"))
		text := must(io.ReadAll(resp.Body))
		resp.Body.Close()
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "controller_runtime_reconcile_total{") {
				total += number(line[strings.LastIndex(line, " "):])
			}
		}
	}
	if total == 0 {
		log.Fatal("the metrics of the operator show no reconcile at all")
	}
	return total
}

// restartOperator times a new operator's start on the full cluster, until it has followed a change.
func (b *bench) restartOperator() {
	old := b.api.list(b.operator.pods)
	b.api.delete(b.operator.pods)
	start := time.Now()
	await("the old operator to go", func() bool {
		return !slices.ContainsFunc(b.api.list(b.operator.pods), func(o object) bool { return o.Metadata.UID == old[0].Metadata.UID })
	})
	took, inTime := until(start, b.addRoute())
	b.putTime("operator deleted to new route live", took, inTime)
	b.findMeters()
	settle(b.meters, *waitCap)
	b.put("operator start: CPU s", b.operator.cpu())
	b.put("operator start: PSS MiB", b.operator.pss())
}

// rollingUpdate replaces every endpoint of one large Service under load, a quarter of a slice at a time.
func (b *bench) rollingUpdate() {
	const name, perSlice, perWrite = "rolling update", 100, 25
	n := *endpointsOf
	var ips []string
	for i := range n {
		ips = append(ips, backend(i))
	}
	b.createService("large")
	for first := 0; first < n; first += perSlice {
		b.createSlice("large", fmt.Sprint("large-", first), ips[first:min(first+perSlice, n)]...)
	}
	t := b.target("large")
	b.shape.create(b, "large", t, "large")
	await("the large Service", func() bool { return ask(t, "") != "" })
	settle(b.meters, *waitCap)

	l, stopLoad := startLoad(t)
	stop, writes := stopwatch(b.meters), 0
	for next := 0; next < n; next += perWrite {
		for i := next; i < min(next+perWrite, n); i++ {
			ips[i] = backend(n + i)
		}
		first := next - next%perSlice
		b.api.patch(fmt.Sprint(b.slices(), "/large-", first), "{%s}", endpoints(ips[first:min(first+perSlice, n)]...))
		writes++
		time.Sleep(100 * time.Millisecond)
	}
	// The newest addresses are among thousands, so finding one takes some asking, which this time includes.
	newest := ips[max(0, n-perWrite):]
	took, inTime := until(time.Now(), func() bool {
		for range 50 {
			if slices.Contains(newest, ask(t, "")) {
				return true
			}
		}
		return false
	})
	used, _ := stop()
	stopLoad()
	b.putTime(name+": last write followed after", took, inTime)
	b.put(name+": operator CPU ms per write", used[0]/float64(writes)*1e3)
	b.putLoad(name, l)
}

// gatewaysWithPods fit the one node. Further Gateways get all else, and count as answering once they have an address.
const gatewaysWithPods = 100

// manyGateways starts further Gateways, and then measures what changes to the first cost with them there.
func (b *bench) manyGateways() {
	name := func(i int) string { return fmt.Sprint("other-", i) }
	t, start, next := target{host: "other.bench.test"}, time.Now(), 0
	b.createCustom("gateway.nginx.org/v1alpha2/nginxproxies", "NginxProxy", "no-pods", `"kubernetes":{"deployment":{"replicas":0}}`)
	parallel(0, *gatewayCount, func(i int) {
		b.createHTTPRoute(name(i), "Gateway", name(i), t, "s0")
		if i < gatewaysWithPods {
			b.createGateway(name(i))
		} else {
			b.createGateway(name(i), `,"infrastructure":{"parametersRef":{"group":"gateway.nginx.org","kind":"NginxProxy","name":"no-pods"}}`)
		}
	})
	took, inTime := until(start, func() bool {
		for ; next < *gatewayCount; next++ {
			if !b.locate(name(next), &t) || next < gatewaysWithPods && !answers(t, backend(0)) {
				return false
			}
		}
		return true
	})
	b.putTime("many Gateways: all answer", took, inTime)
	others := podMeter("other Gateways' pods", b.ns, fmt.Sprintf("%[1]s,%[1]s!=%s", gatewayLabel, gatewayName))
	others.find(b.api)
	settle(b.meters, *waitCap)
	measureIdle([]*meter{others})
	b.put("many Gateways: PSS MiB, operator", b.operator.pss())
	// So many pods' idle work varies by more than a change could add, so the two rates stand side by side.
	stop := stopwatch([]*meter{others})
	b.isolated("many Gateways: new route on one", b.meters, b.addRoute)
	used, wall := stop()
	b.put("many Gateways: millicores of the others' pods, at rest", others.idle*1e3)
	b.put("many Gateways: millicores of the others' pods, during those changes", used[0]/wall*1e3)
}
