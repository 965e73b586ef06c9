//go:build nginx

package auth

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httputil"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/gatewright/gatewright/test/rig"
)

// The pages lead the browser from one to the next, and no two steps in a row meet the same pod.
func TestBrowserAcrossReplicas(t *testing.T) {
	t.Parallel()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("install chromium: %v", err)
	}
	r := rig.New(t, rig.Replicas(2))
	p := newProvider(t, r)
	// Large, so that the session takes several cookies.
	var padding string
	for range 300 {
		padding += rand.Text()
	}
	p.reissue = func(all claims) string {
		life := time.Hour
		if len(p.seen["refresh_token"]) == 0 {
			life = 8 * time.Second
		}
		return p.signedBy(jose.RS256, rsaKey, claims{"exp": in(life), "padding": padding})(all)
	}

	visits := make(chan string, 16)
	next := map[string]string{"/first": "8;url=/expired", "/expired": "0;url=/refreshed", "/refreshed": "0;url=/logout", "/public/bye": "0;url=/again"}
	r.Backend("app", rig.Handler(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><meta http-equiv="refresh" content=%q>`, next[request.URL.Path])
		visits <- fmt.Sprintf("%s user=%q logins=%d refreshes=%d logouts=%d", request.URL.Path, request.Header.Get("X-User"),
			len(p.saw("authorization_code")), len(p.saw("refresh_token")), len(p.saw("/logout")))
	})))
	r.Apply(p.secrets(r), p.site("app", `redirectURI: /callback, logout: {uri: /logout, postLogoutURI: /public/bye, tokenHint: true},
      authorization: {rules: [{claims: [{name: sub, match: Regex, values: [".+"], proxySetHeader: X-User}]}]}`))

	pods, podFor := r.Pods(), map[string]int{"/callback": 1, "/expired": 1, "/logout": 1}
	balancer := r.ServeTLS(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		(&httputil.ReverseProxy{
			Transport: pods[podFor[request.URL.Path]].HTTP.Transport,
			Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.Scheme, p.Out.URL.Host = "https", p.In.Host },
		}).ServeHTTP(w, request)
	}))

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--user-data-dir=" + t.TempDir(), "--ignore-certificate-errors", "--remote-debugging-port=0",
		"--host-resolver-rules=MAP app.example.com " + strings.TrimPrefix(balancer, "https://") + ", MAP * ~NOTFOUND, EXCLUDE 10.245.*",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	browser := exec.CommandContext(ctx, chromium, append(args, site+"/first")...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	browser.Cancel = func() error { return syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) }
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		cancel()
		_ = browser.Wait() // it was killed
	}()

	var last string
	for _, want := range []string{
		`/first user="1234567890" logins=1 refreshes=0 logouts=0`,
		`/expired user="1234567890" logins=1 refreshes=1 logouts=0`,
		`/refreshed user="1234567890" logins=1 refreshes=1 logouts=0`,
		`/public/bye user="" logins=1 refreshes=1 logouts=1`,
		`/again user="1234567890" logins=2 refreshes=1 logouts=1`,
	} {
		// A browser may ask for a page again, as when the network changes. A further login or refresh still shows.
		visit := last
		for visit == last {
			select {
			case visit = <-visits:
			case <-ctx.Done():
				t.Fatalf("the browser never got to %s", want)
			}
		}
		expectEqual(t, "visit", visit, want)
		last = visit
	}
}
