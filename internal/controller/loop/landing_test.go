package loop

import (
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

func TestStatusGivesWayOnlyToItsGatewaysLastChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Landing
		ours, other := types.NamespacedName{Name: "ours"}, types.NamespacedName{Name: "other"}
		expect := func(when string, want time.Duration) {
			began := time.Now()
			if l.GiveWay(ours); time.Since(began) != want {
				t.Errorf("%s, a write waits %v, want %v", when, time.Since(began), want)
			}
		}
		l.Committed(other, 1)
		expect("while another Gateway lands", 0)
		l.Begin(ours)
		l.Served(ours, 1)
		expect("while the change is being written", giveWay)
		l.Cancel(ours)
		expect("in a storm", 0)
		l.Committed(ours, 3)
		l.Served(ours, 2)
		expect("while the pods are behind", giveWay)
		time.AfterFunc(95*time.Millisecond, func() { l.Served(ours, 3) })
		expect("until they have caught up", 95*time.Millisecond)
	})
}
