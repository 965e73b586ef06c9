package master

import (
	"slices"
	"testing"
	"time"
)

func TestParseBuild(t *testing.T) {
	const version = "nginx version: nginx/1.31.2\nconfigure arguments: "
	for text, want := range map[string]string{
		"--prefix=/etc/nginx --modules-path=/usr/lib/nginx/modules --with-stream --with-stream_ssl_module": "",
		"--prefix=/usr/share/nginx --modules-path=/usr/lib/m --with-stream=dynamic":                        "/usr/lib/m/ngx_stream_module.so",
		"--modules-path=lib/m --with-stream=dynamic --prefix=/opt":                                         "/opt/lib/m/ngx_stream_module.so",
	} {
		if got, err := parseBuild(version+text, ""); err != nil || got != (Build{[3]int{1, 31, 2}, want}) {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	if _, err := parseBuild("nginx version: nginx/1.28.0", ""); err == nil {
		t.Error("NGINX 1.28 is accepted")
	}
}

func TestExcess(t *testing.T) {
	for _, c := range []struct {
		sizes  []int64
		budget int64
		want   int
	}{
		{[]int64{5, 5, 5}, 15, 0},
		{[]int64{5, 5, 5}, 14, 1},
		{[]int64{1, 20, 5}, 14, 2},
		{[]int64{5, 50}, -1, 1},
		{slices.Repeat([]int64{1}, maxGenerations+2), 1000, 2},
	} {
		if got := excess(c.sizes, c.budget); got != c.want {
			t.Errorf("%+v: %d", c, got)
		}
	}
}

func TestPauseGrowsWithTheMemoryHeld(t *testing.T) {
	for used, want := range map[int64]time.Duration{0: 0, 100: 0, 250: maxPause / 2, 500: maxPause, 5000: maxPause} {
		if got := pauseFor([]int64{used}, 1000); got != want {
			t.Errorf("with %d of 1000 used, the pause is %v, want %v", used, got, want)
		}
	}
}

func TestPauseGrowsWithTheGenerationsHeld(t *testing.T) {
	for generations, want := range map[int]time.Duration{1: 0, 8: 0, 13: time.Second, maxGenerations: 3 * time.Second} {
		if got := pauseAmong(generations); got != want {
			t.Errorf("with %d generations, the pause is %v, want %v", generations, got, want)
		}
	}
}

func FuzzComplaint(f *testing.F) {
	f.Add(`2027/01/02 09:00:00 [emerg] 7#7: unknown directive "x" in /etc/nginx.conf:12`, "more")
	f.Fuzz(func(t *testing.T, first, second string) {
		var c complaint
		c.add(parseEntry(first))
		c.add(parseEntry(second))
		if got := c.refusal("/etc/nginx.conf"); got.Line < 0 || len(got.Message) > len(first)+len(second)+1 {
			t.Errorf("%+v", got)
		}
	})
}

func FuzzParseBuild(f *testing.F) {
	f.Add("nginx version: nginx/1.30.2\nconfigure arguments: --prefix='/opt' --with-stream=dynamic --modules-path=lib")
	f.Fuzz(func(t *testing.T, text string) {
		build, err := parseBuild(text, "")
		if err == nil && slices.Compare(build.Version[:], []int{1, 30, 0}) < 0 {
			t.Errorf("%q passes as %+v", text, build)
		}
	})
}
