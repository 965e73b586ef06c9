package main

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A meter reads the CPU time and memory of some pods, or of processes with given names.
type meter struct {
	name    string
	pods    string   // API path that lists the pods, or
	comms   []string // process names
	cgroups []string // the pods' folders, as of the last find
	idle    float64  // cores used when nothing happens
}

func podMeter(name, ns, selector string) *meter {
	return &meter{name: name, pods: "/api/v1/namespaces/" + ns + "/pods?labelSelector=" + url.QueryEscape(selector)}
}

// find looks the pods up again and says whether there is anything to meter.
func (m *meter) find(api *kube) bool {
	if m.pods != "" {
		m.cgroups = nil
		for _, pod := range api.list(m.pods) {
			// cgroup v2 and v1, each with and without a folder for the pod's quality of service
			for _, parent := range []string{"kubepods", "kubepods/*", "cpuacct/kubepods", "cpuacct/kubepods/*"} {
				m.cgroups = append(m.cgroups, must(filepath.Glob("/sys/fs/cgroup/"+parent+"/pod"+pod.Metadata.UID))...)
			}
		}
	}
	return len(m.pids()) > 0
}

func (m *meter) pids() (pids []string) {
	for _, dir := range m.cgroups {
		for _, file := range must(filepath.Glob(dir + "/*/cgroup.procs")) {
			pids = append(pids, strings.Fields(slurp(file))...)
		}
	}
	if m.comms != nil {
		for _, file := range must(filepath.Glob("/proc/[0-9]*/comm")) {
			if slices.Contains(m.comms, strings.TrimSpace(slurp(file))) {
				pids = append(pids, filepath.Base(filepath.Dir(file)))
			}
		}
	}
	return pids
}

// cpu is the seconds used so far, ended children included.
func (m *meter) cpu() (s float64) {
	for _, dir := range m.cgroups {
		s += number(slurp(dir+"/cpuacct.usage"))/1e9 + field(dir+"/cpu.stat", "usage_usec")/1e6
	}
	if m.comms != nil {
		for _, pid := range m.pids() {
			_, stat, _ := strings.Cut(slurp("/proc/"+pid+"/stat"), ") ")
			if f := strings.Fields(stat); len(f) > 14 {
				s += (number(f[11]) + number(f[12]) + number(f[13]) + number(f[14])) / 100
			}
		}
	}
	return s
}

// pss is the proportional set size in MiB.
func (m *meter) pss() (mib float64) {
	for _, pid := range m.pids() {
		mib += field("/proc/"+pid+"/smaps_rollup", "\nPss:") / 1024
	}
	return mib
}

// stopwatch returns a function that gives each meter's CPU seconds, and the wall seconds, since now.
func stopwatch(ms []*meter) func() ([]float64, float64) {
	start, before := time.Now(), make([]float64, len(ms))
	for i, m := range ms {
		before[i] = m.cpu()
	}
	return func() ([]float64, float64) {
		used := make([]float64, len(ms))
		for i, m := range ms {
			used[i] = m.cpu() - before[i]
		}
		return used, time.Since(start).Seconds()
	}
}

func measureIdle(ms []*meter) {
	stop := stopwatch(ms)
	time.Sleep(*idleFor)
	used, wall := stop()
	for i, m := range ms {
		m.idle = used[i] / wall
	}
}

// settle waits for a second in which the meters together use under 0.15 cores.
func settle(ms []*meter, limit time.Duration) bool {
	for end := time.Now().Add(limit); time.Now().Before(end); {
		stop := stopwatch(ms)
		time.Sleep(time.Second)
		used, wall := stop()
		total := 0.0
		for _, s := range used {
			total += s
		}
		if total < 0.15*wall {
			return true
		}
	}
	return false
}

// slurp gives "" for a file that is gone, as those of ended processes are.
func slurp(path string) string {
	b, _ := os.ReadFile(path)
	return string(b)
}

func number(s string) float64 {
	f, _ := strconv.ParseFloat(strings.TrimSpace(s), 64)
	return f
}

// field is the number that follows a label in a file.
func field(path, label string) float64 {
	_, rest, _ := strings.Cut(slurp(path), label)
	for value := range strings.FieldsSeq(rest) {
		return number(value)
	}
	return 0
}
