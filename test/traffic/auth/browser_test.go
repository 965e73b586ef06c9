//go:build nginx

package auth

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httputil"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/gatewright/gatewright/test/rig"
)

// The pages lead the browser from one to the next, and no two steps in a row meet the same pod.
func TestBrowserAcrossReplicas(t *testing.T) {
	t.Parallel()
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
	browse(t, site+"/first", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		(&httputil.ReverseProxy{
			Transport: pods[podFor[request.URL.Path]].HTTP.Transport,
			Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.Scheme, p.Out.URL.Host = "https", p.In.Host },
		}).ServeHTTP(w, request)
	}))

	deadline := time.After(2 * time.Minute)
	for _, want := range []string{
		`/first user="1234567890" logins=1 refreshes=0 logouts=0`,
		`/expired user="1234567890" logins=1 refreshes=1 logouts=0`,
		`/refreshed user="1234567890" logins=1 refreshes=1 logouts=0`,
		`/public/bye user="" logins=1 refreshes=1 logouts=1`,
		`/again user="1234567890" logins=2 refreshes=1 logouts=1`,
	} {
		select {
		case visit := <-visits:
			expectEqual(t, "visit", visit, want)
		case <-deadline:
			t.Fatalf("the browser never got to %s", want)
		}
	}
}
