// Package memory keeps a process small while it has nothing to do.
package memory

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// TrimWhenIdle gives back the memory that a burst of work took, which Go would keep for minutes. It never returns.
func TrimWhenIdle() {
	const (
		quiet      = 256 << 10
		worthwhile = 2 << 20
	)
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var last, trimmed uint64
	for range time.Tick(2 * time.Second) {
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		if allocated-last < quiet && allocated-trimmed > max(worthwhile, live/3) {
			if debug.FreeOSMemory(); trimmed == 0 {
				releaseProgram()
			}
			trimmed = allocated
		}
		last = allocated
	}
}
