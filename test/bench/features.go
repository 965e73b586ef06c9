package main

import (
	"crypto/sha1"
	"crypto/tls"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// featureManifests has a Gateway, and for each feature a route with the host <feature>.bench.test.
//
//go:embed features.yaml
var featureManifests string

// A feature is a kind of request whose cost is compared with a plain one's.
type feature struct {
	name   string
	header string
	// tlsPort is set for HTTPS.
	tlsPort string
	// client is wrk unless it is set.
	client func(*contender) outcome
	// login makes the header a session's cookies.
	login       bool
	certificate *tls.Certificate
	// guarded requests must be refused without the header and the certificate.
	guarded bool
}

const sharedLimit = "shared-rate-limit"

func listFeatures(token string, certificate *tls.Certificate) []feature {
	return []feature{
		{name: "plain"},
		{name: "tls", tlsPort: "443"},
		{name: "tls-own-client", tlsPort: "443", client: ownClient},
		{name: "client-certificate", tlsPort: "8443", client: ownClient, certificate: certificate, guarded: true},
		{name: "http2", tlsPort: "443", client: h2load},
		{name: "grpc", client: h2load, header: "content-type: application/grpc"},
		{name: "header-match", header: "tier: gold", guarded: true},
		{name: "weights"},
		{name: "rewrite"},
		{name: "retry"},
		{name: "rate-limit"},
		{name: sharedLimit},
		{name: "access-control"},
		{name: "basic-auth", header: "authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("bench:bench")), guarded: true},
		{name: "api-key", header: "x-api-key: bench-key", guarded: true},
		{name: "jwt", header: "authorization: Bearer " + token, guarded: true},
		{name: "oidc", tlsPort: "443", login: true, guarded: true},
		{name: "external-auth"},
		{name: "tracing"},
		{name: "waf", header: "accept: */*"},
	}
}

// features measures each feature as a share of a plain route, on a Gateway of its own.
func (b *bench) features() {
	wanted := func(name string) bool {
		return *featureNames == "" || name == "plain" || slices.Contains(strings.Split(*featureNames, ","), name)
	}
	if wanted(sharedLimit) {
		defer b.operator.find(b.api)
		defer shareRateLimits()()
	}
	b.origin()
	b.createCertificate("features", "*.bench.test")
	keys, token := signedToken()
	certificate, clients := selfSigned("client")
	provider, providers := startProvider()
	defer provider.Server.Close()
	password := sha1.Sum([]byte("bench"))
	apply := exec.Command("kubectl", "apply", "--namespace", b.ns, "-f", "-")
	apply.Stdin, apply.Stderr = strings.NewReader(strings.NewReplacer(
		"$CLASS", *class,
		"$COLLECTOR", fmt.Sprint(backend(0), ":", serve(collectSpans)),
		"$JWKS", keys,
		"$CLIENT_CA", strconv.Quote(clients),
		"$PROVIDER_CA", strconv.Quote(providers),
		"$ISSUER", provider.Issuer(),
		"$CLIENT_ID", provider.ClientID,
		"$CLIENT_SECRET", provider.ClientSecret,
		"$HTPASSWD", "bench:{SHA}"+base64.StdEncoding.EncodeToString(password[:]),
	).Replace(featureManifests)), os.Stderr
	check(apply.Run())

	var ip string
	await("the Gateway for features", func() bool { ip = b.gatewayIP("features"); return ip != "" })
	pod := podMeter("features", b.ns, gatewayLabel+"=features")
	var contenders []*contender
	for _, f := range listFeatures(token, &certificate) {
		if wanted(f.name) {
			contenders = append(contenders, f.prepare(ip, pod))
		}
	}
	time.Sleep(*settleCap)
	pod.find(b.api)
	b.compete(contenders)
	plain := contenders[0]
	for _, c := range contenders[1:] {
		if c.name == sharedLimit {
			requireCounted(c.requests)
		}
		b.put("share of plain, requests/s, "+c.name, median(c.rps)/median(plain.rps))
		b.put("share of plain, requests per CPU second, "+c.name, median(plain.cpu)/median(c.cpu))
	}
}

// prepare waits until the feature's route serves.
func (f feature) prepare(ip string, pod *meter) *contender {
	c := &contender{name: f.name, header: f.header, client: wrk, meter: pod,
		target: target{addr: ip + ":80", host: f.name + ".bench.test", path: "bench.Service/Call"}}
	if f.tlsPort != "" {
		c.target.addr, c.target.tls = ip+":"+f.tlsPort, true
	}
	if f.client != nil {
		c.client = f.client
	}
	if f.login {
		c.header = logIn(c.target)
	}
	stranger := c.target
	c.target.certificate = f.certificate
	await("the route "+f.name, func() bool { return ask(c.target, c.headerLine()) == "ok" })
	if f.guarded && answers(stranger, "ok") {
		log.Fatalf("the route %s admits a request without its credentials", f.name)
	}
	return c
}

// collectSpans is a trace collector that keeps nothing.
func collectSpans(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/grpc")
	fmt.Fprint(w, "\x00\x00\x00\x00\x00") // an empty gRPC message
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}
