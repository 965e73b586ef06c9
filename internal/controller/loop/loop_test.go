package loop

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
)

func TestEarlyRequestsAreKeptUnlessGone(t *testing.T) {
	env := &Env{Synced: make(chan struct{})}
	close(env.Synced)
	q, work := NewQueue[string](env), priorityqueue.New[string]("")
	defer work.ShutDown()
	q.Add("route")
	q.Add("passing")
	q.Changed("passing", true)
	if err := q.Source().Start(t.Context(), work); err != nil {
		t.Fatal(err)
	}
	q.Add("gateway")
	if work.Len() != 2 {
		t.Fatalf("%d requests are queued", work.Len())
	}
	if first, _ := work.Get(); first != "route" {
		t.Errorf("the first request is %s", first)
	}
}
