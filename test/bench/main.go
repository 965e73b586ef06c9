// Bench measures the installed operator through standard objects, beside a hand-written NGINX in the same run.
// It needs the cluster of hack/cluster without Docker, where it can read every process. Use "make bench".
package main

import (
	"flag"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	class      = flag.String("class", "nginx", "GatewayClass name")
	operator   = flag.String("operator", "gatewright-system/app.kubernetes.io/name=gatewright", "NAMESPACE/SELECTOR of the operator's pods")
	sizes      = flag.String("sizes", "10,1000,5000", "numbers of routes, each with its own Service")
	shapeName  = flag.String("shape", "hosts", "what the routes look like: "+strings.Join(slices.Sorted(maps.Keys(shapes)), ", "))
	phaseNames = flag.String("phases", "routes,endpoints,churn,throughput,unrelated", "what to measure besides start, bulk creation and rest: "+
		strings.Join(slices.Sorted(maps.Keys(phases)), ", "))
	changes      = flag.Int("changes", 20, "isolated changes of each kind, for propagation time and CPU per change")
	churn        = flag.Int("churn", 30, "changes of each kind under load, one a second")
	endpointsOf  = flag.Int("endpoints", 5000, "endpoints of the Service in the phase rolling")
	gatewayCount = flag.Int("gateways", 100, "further Gateways in the phase gateways")
	featureNames = flag.String("features", "", "the features to measure in the phase features (default: all)")
	waitCap      = flag.Duration("cap", 2*time.Minute, "longest single wait; a time-out is a result")
	phaseCap     = flag.Duration("phase-cap", 5*time.Minute, "make no more isolated changes of a kind after this long")
	settleCap    = flag.Duration("settle", 15*time.Second, "longest wait for the metered processes to go quiet after a change")
	idleFor      = flag.Duration("idle", 20*time.Second, "time over which idle CPU is measured")
	roundFor     = flag.Duration("round", 5*time.Second, "length of each round of full load")
	nginxImage   = flag.String("nginx-image", "docker.io/library/nginx:1.31", "image of the hand-written NGINX and of the throughput backend")
	valkey       = flag.String("valkey", "valkey-server", "the program that counts the shared rate limit")
	keep         = flag.Bool("keep", false, "leave the objects behind (a new cluster is quicker than deleting 15,000)")
	jsonPath     = flag.String("json", "bench.json", "where the JSON goes; rewritten after each figure")
)

var phases = map[string]func(*bench){
	"routes":     (*bench).routeChanges,
	"endpoints":  func(b *bench) { b.isolated("endpoint change", b.meters, b.moveEndpoint) },
	"churn":      (*bench).churn,
	"throughput": (*bench).throughput,
	"unrelated":  (*bench).unrelated,
	"restart":    (*bench).restartOperator,
	"rotation":   (*bench).rotation,
	"rolling":    (*bench).rollingUpdate,
	"gateways":   (*bench).manyGateways,
	"neighbour":  (*bench).neighbour,
	"backlog":    (*bench).backlog,
	"features":   (*bench).features,
}

func main() {
	flag.Parse()
	columns, shape, steps := parseSizes(), lookUp(shapes, "shape", *shapeName), []func(*bench){}
	for name := range strings.FieldsFuncSeq(*phaseNames, isComma) {
		steps = append(steps, lookUp(phases, "phase", name))
	}
	if strings.Contains(*phaseNames, "rotation") && !shape.tls {
		log.Fatal("the phase rotation needs -shape https")
	}
	if hasDefaultRoute() {
		log.Fatal(`this network has a route out: use "make bench", on the cluster without Docker`)
	}
	report.Args = os.Args[1:]
	api, backendPort := newKube(), serveBackends()
	for _, n := range columns {
		newBench(api, shape, n, backendPort).run(steps)
	}
	printTable(columns)
}

func isComma(r rune) bool { return r == ',' }

func parseSizes() (columns []int) {
	for s := range strings.SplitSeq(*sizes, ",") {
		n, err := strconv.Atoi(s)
		if err != nil || n < 2 || n > 50000 || *changes < 1 || *churn < 1 || *changes+*churn > 1000 {
			log.Fatal("sizes go from 2 to 50000; -changes and -churn are positive and at most 1000 together")
		}
		columns = append(columns, n)
	}
	return columns
}

func lookUp[V any](table map[string]V, what, name string) V {
	v, ok := table[name]
	if !ok {
		log.Fatalf("there is no %s %q; there are: %s", what, name, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	return v
}

// hasDefaultRoute guards against sending full load anywhere but to the closed cluster.
func hasDefaultRoute() bool {
	for line := range strings.Lines(string(must(os.ReadFile("/proc/net/route")))) {
		if f := strings.Fields(line); len(f) > 1 && f[1] == "00000000" {
			return true
		}
	}
	return false
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
