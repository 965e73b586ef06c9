//go:build chaos

package chaos

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/gatewright/gatewright/test/e2e/cluster"
)

func (s *site) editRoute(i int) {
	host := fmt.Sprintf("edit-%d.test", i)
	s.Kubectl("patch", "httproute", "open", "--type=merge", "-p", `{"spec": {"hostnames": ["open.test", "`+host+`"]}}`)
	s.mark()
	s.each(host+"/", 200, "")
}

const grpcRoute = `
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: calls}
spec:
  parentRefs: [{name: gateway}]
  hostnames: [calls.test]
  rules: [{backendRefs: [{name: app, port: 80}]}]`

// openCall opens a gRPC stream to a Backend, for the rest of the test. Each call of echo sends a message there and back.
func openCall(t *testing.T, address, host string) (echo func() error) {
	conn, err := grpc.NewClient(address, grpc.WithAuthority(host), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableRetry())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/test.Echo/Stream")
	if err != nil {
		t.Fatal(err)
	}
	echo = func() error {
		// A stream that hangs must fail too.
		defer time.AfterFunc(cluster.Patience, func() { conn.Close() }).Stop()
		return errors.Join(stream.SendMsg(new(emptypb.Empty)), stream.RecvMsg(new(emptypb.Empty)))
	}
	if err := echo(); err != nil {
		t.Fatal(err)
	}
	return echo
}

func TestStreams(t *testing.T) {
	s := newSite(t, twoPods)
	direct := cluster.At(t, s.GatewayPods("gateway")[0].Status.PodIP+":80")
	s.Apply(grpcRoute)
	direct.Expect("calls.test/", 200, s.backend.Answer())
	s.withstand("A backend rolls under an open WebSocket and gRPC stream", func() {
		streams := map[string]func() error{"WebSocket": direct.Stream("open.test/"), "gRPC stream": openCall(t, direct.Address, "calls.test")}
		for i := range 20 {
			// The streams must outlast their workers' retirement too.
			if i == 10 {
				s.editRoute(i)
			}
			s.backend.Move()
			s.mark()
			s.each("open.test/", 200, s.backend.Answer())
			s.each("calls.test/", 200, s.backend.Answer())
			for name, echo := range streams {
				if err := echo(); err != nil {
					t.Fatalf("the %s broke: %v", name, err)
				}
			}
		}
	})
}

func TestEndlessEdits(t *testing.T) {
	s := newSite(t, twoPods)
	pod := &s.GatewayPods("gateway")[0]
	direct := cluster.At(t, pod.Status.PodIP+":80")
	s.withstand("90 route edits, each with a WebSocket left open", func() {
		var counts, sizes []float64
		var streams []func() error
		for i := range 90 {
			// Left silent, they would time out before the bound is reached.
			streams = slices.DeleteFunc(append(streams, direct.Stream("open.test/")), func(echo func() error) bool { return echo() != nil })
			s.editRoute(i)
			workers, size := cluster.Workers(pod), 0.0
			for _, pid := range workers {
				memory, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup") // it may have ended
				size += numberAfter("Pss:", string(memory)) / 1024
			}
			counts, sizes = append(counts, float64(len(workers))), append(sizes, size)
		}
		for what, values := range map[string][]float64{"workers": counts, "MiB in workers": sizes} {
			early, late := slices.Max(values[:70]), slices.Max(values[70:])
			t.Logf("at most %.0f %s in the first 70 edits, %.0f in the last 20", early, what, late)
			if late > 1.1*early || late == 0 {
				t.Errorf("the %s pile up", what)
			}
		}
	})
}
