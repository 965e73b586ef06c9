package master

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/gatewright/gatewright/internal/reloader/system"
)

// Retired workers stay for as long as their streams do, each with a whole
// configuration. Past these bounds the oldest are closed.
const (
	maxGenerations = 64
	// maxRetiredMemory holds where the container has no limit of its own.
	maxRetiredMemory = 2 << 30
)

const (
	// brief is longer than workers stay for kept-alive connections alone.
	brief = 3 * time.Second
	// maxPause spaces the reloads of a pod whose budget is nearly spent.
	maxPause = 10 * time.Second
	// remeasure is how long sizes are trusted while no worker comes or goes. Reading them is slow.
	remeasure = 15 * time.Second
)

// Rest waits out the pause between two reloads. It is better to batch changes than to close streams.
func (m *Master) Rest(ctx context.Context) {
	for ctx.Err() == nil {
		m.mu.Lock()
		left := m.pause - time.Since(m.loaded)
		m.mu.Unlock()
		if left <= 0 {
			return
		}
		time.Sleep(min(left, 100*time.Millisecond))
	}
}

func (m *Master) boundRetired() {
	var known []int
	var measured time.Time
	for tick := time.Tick(time.Second); ; {
		select {
		case <-m.done:
			return
		case <-tick:
		}
		m.mu.Lock()
		var generations [][]int
		lingering := 0
		for _, g := range m.retired {
			if generations = append(generations, slices.Clone(g.workers)); time.Since(g.since) > brief {
				lingering++
			}
		}
		m.mu.Unlock()
		if now := append(slices.Concat(generations...), lingering); !slices.Equal(now, known) || time.Since(measured) > remeasure {
			known, measured = now, time.Now()
			m.bound(generations, lingering)
		}
	}
}

// bound takes the retired generations, oldest first, and how many of them stay for their streams.
func (m *Master) bound(generations [][]int, lingering int) {
	sizes, budget := make([]int64, len(generations)), int64(maxRetiredMemory)
	if len(generations) > 0 {
		budget = m.memoryBudget()
	}
	for i, workers := range generations {
		for _, pid := range workers {
			if m.owns(pid) {
				sizes[i] += system.Memory(pid)
				continue
			}
			m.mu.Lock()
			m.exited(pid) // the notice was lost
			m.mu.Unlock()
		}
	}
	for _, workers := range generations[:excess(sizes, budget)] {
		slog.Warn("Closing the connections of the oldest NGINX workers, to bound memory", "pids", workers, "generations", len(generations))
		m.signal(&Generation{workers: workers}, syscall.SIGTERM)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pause = 0; lingering > 0 {
		m.pause = max(pauseFor(sizes, budget), pauseAmong(lingering))
	}
}

// pauseFor is nothing up to a tenth of the budget, and maxPause from half of it.
func pauseFor(sizes []int64, budget int64) time.Duration {
	var used int64
	for _, size := range sizes {
		used += size
	}
	if used == 0 || used <= budget/10 {
		return 0
	}
	return time.Duration(float64(maxPause) * min(1, 2*float64(used)/float64(max(budget, 1))))
}

// pauseAmong slows the way to maxGenerations, which small configurations reach long before their budget.
func pauseAmong(generations int) time.Duration {
	const few, each, most = 8, 200 * time.Millisecond, 3 * time.Second
	return min(time.Duration(max(0, generations-few))*each, most)
}

// memoryBudget leaves room for the next reload, which needs about as much again as now serves.
func (m *Master) memoryBudget() int64 {
	limit := system.Own.MemoryLimit()
	if limit == 0 {
		return maxRetiredMemory
	}
	current, _ := m.Workers()
	var serving int64
	for _, pid := range append(current, m.process.Pid, os.Getpid()) {
		serving += system.Memory(pid)
	}
	return limit/10*9 - 2*serving
}

// excess is how many of the oldest generations must go. The newest never does:
// it may still hold ordinary requests.
func excess(sizes []int64, budget int64) int {
	var total int64
	for i, size := range slices.Backward(sizes) {
		total += size
		if kept := len(sizes) - i; kept > 1 && (total > budget || kept > maxGenerations) {
			return i + 1
		}
	}
	return 0
}
