package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

// A figure is one measured number. TimedOut means that the truth is more than Value. Verdict is set where there is a goal.
type figure struct {
	Routes   int     `json:"routes"`
	Name     string  `json:"name"`
	Value    float64 `json:"value"`
	TimedOut bool    `json:"timedOut,omitempty"`
	Verdict  string  `json:"verdict,omitempty"`
}

func (f figure) String() string {
	s := strconv.FormatFloat(f.Value, 'g', 3, 64)
	if f.Value >= 100 {
		s = strconv.FormatFloat(f.Value, 'f', 0, 64)
	}
	if f.TimedOut {
		s = ">" + s
	}
	if f.Verdict != "" {
		s += " " + f.Verdict
	}
	return s
}

var report = struct {
	Args    []string             `json:"args"`
	Figures []figure             `json:"figures"`
	Samples map[string][]float64 `json:"samples"`
}{Samples: map[string][]float64{}}

func record(f figure) {
	log.Printf("%d routes: %s = %v", f.Routes, f.Name, f)
	report.Figures = append(report.Figures, f)
	check(os.WriteFile(*jsonPath, must(json.MarshalIndent(report, "", " ")), 0o644))
}

func (b *bench) put(name string, v float64) { record(figure{Routes: b.n, Name: name, Value: v}) }

func (b *bench) putTime(name string, d time.Duration, inTime bool) {
	record(figure{Routes: b.n, Name: name + ", s", Value: d.Seconds(), TimedOut: !inTime})
}

// putGoal records a figure that has to hold on any machine, as it compares two things measured in this run.
func (b *bench) putGoal(name string, v float64, met bool) {
	f := figure{Routes: b.n, Name: "goal: " + name, Value: v, Verdict: "MISSED"}
	if met {
		f.Verdict = "met"
	}
	record(f)
}

func (b *bench) putSamples(name string, samples []float64) {
	report.Samples[fmt.Sprintf("%d routes: %s", b.n, name)] = samples
}

func (b *bench) putTimes(name string, s samples) {
	b.putSamples(name+", ms", s.ms)
	b.put(name+": samples", float64(len(s.ms)))
	if len(s.ms) == 0 {
		return
	}
	record(figure{Routes: b.n, Name: name + ": p50 ms", Value: median(s.ms), TimedOut: 2*s.late > len(s.ms)})
	record(figure{Routes: b.n, Name: name + ": p99 ms", Value: quantile(s.ms, 0.99), TimedOut: s.late > 0})
}

func printTable(columns []int) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer w.Flush()
	var names []string
	cells := map[string]map[int]string{}
	for _, f := range report.Figures {
		if cells[f.Name] == nil {
			names, cells[f.Name] = append(names, f.Name), map[int]string{}
		}
		cells[f.Name][f.Routes] = f.String()
	}
	fmt.Fprintf(w, "shape %s; routes:", *shapeName)
	for _, n := range columns {
		fmt.Fprintf(w, "\t%d", n)
	}
	for _, name := range names {
		fmt.Fprintf(w, "\n%s", name)
		for _, n := range columns {
			fmt.Fprintf(w, "\t%s", cells[name][n])
		}
	}
	fmt.Fprintln(w)
}

// quantile is by nearest rank: the p99 of fewer than 100 samples is the worst one.
func quantile(v []float64, q float64) float64 {
	if len(v) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(v))[int(math.Ceil(q*float64(len(v))))-1]
}

func median(v []float64) float64 { return quantile(v, 0.5) }
