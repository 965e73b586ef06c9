package statuses

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/util/workqueue"

	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/status"
)

func TestGatewaysTakeTurnsAtStatusWrites(t *testing.T) {
	var queue workqueue.TypedRateLimitingInterface[model.Ref]
	board := status.NewBoard("", func(object model.Ref) { queue.Add(object) })
	queue = newQueue("", board, workqueue.DefaultTypedControllerRateLimiter[model.Ref]())
	defer queue.ShutDown()
	gateway := func(name string) model.Ref { return model.Ref{Kind: "Gateway", Name: name} }
	route := func(name string) model.Ref { return model.Ref{Kind: "HTTPRoute", Name: name} }
	judge := func(under, routes string) {
		output := &layer.Output{}
		for name := range strings.FieldsSeq(routes) {
			output.Verdicts = append(output.Verdicts, layer.Remark(route(name)))
		}
		board.Set("routes", gateway(under), []*layer.Output{output})
	}
	expect := func(want string) {
		t.Helper()
		var got []string
		for queue.Len() > 0 {
			object, _ := queue.Get()
			queue.Done(object)
			got = append(got, object.Name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("the order is %v, want %s", got, want)
		}
	}

	judge("busy", "a b c d")
	judge("quiet", "x y")
	queue.Add(gateway("busy"))
	queue.Add(route("b"))
	expect("a x busy b y c d")

	// The watch tells of new objects before any Gateway has judged them.
	for name := range strings.FieldsSeq("e f g z") {
		queue.Add(route(name))
	}
	judge("third", "z")
	expect("e z f g")

	// These leave their lane while they wait, and come back.
	judge("quiet", "x y")
	judge("quiet", "")
	judge("quiet", "y x")
	if queue.Len() != 2 {
		t.Errorf("%d objects wait, want 2", queue.Len())
	}
	expect("x y")
}
