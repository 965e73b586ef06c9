package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"time"
)

const (
	gatewayAPI = "gateway.networking.k8s.io/v1"
	httpRoutes = gatewayAPI + "/httproutes"
)

// A shape is one way to send many requests to many Services.
type shape struct {
	// resource is the group, version and plural of the routes.
	resource string
	// create writes the objects that send the target to the Service. The route comes last.
	create func(b *bench, name string, t target, service string)
	// oneHost tells routes apart by path.
	oneHost bool
	tls     bool
	// ingress shapes reach the Gateway through the IngressClass.
	ingress bool
}

var shapes = map[string]shape{
	"hosts": {resource: httpRoutes, create: plainRoute},
	"paths": {resource: httpRoutes, create: plainRoute, oneHost: true},
	"policies": {resource: httpRoutes, create: func(b *bench, name string, t target, service string) {
		b.createCustom("gateway.nginx.org/v1alpha1/clientsettingspolicies", "ClientSettingsPolicy", name,
			`"targetRef":{"group":"gateway.networking.k8s.io","kind":"HTTPRoute","name":%q},"body":{"maxSize":"2m"}`, name)
		plainRoute(b, name, t, service)
	}},
	"guards": {resource: httpRoutes, create: func(b *bench, name string, t target, service string) {
		b.createCustom("gateway.nginx.org/v1alpha1/ratelimitpolicies", "RateLimitPolicy", name,
			`"targetRefs":[{"group":"gateway.networking.k8s.io","kind":"HTTPRoute","name":%q}],
			"rateLimit":{"local":{"rules":[{"key":"$binary_remote_addr","rate":"100000r/s","burst":100000,"noDelay":true}]}}`, name)
		plainRoute(b, name, t, service)
	}},
	"listenersets": {resource: httpRoutes, create: func(b *bench, name string, t target, service string) {
		b.routeOnListenerSet(name, t, service, `"port":80,"protocol":"HTTP"`)
	}},
	"https": {resource: httpRoutes, tls: true, create: func(b *bench, name string, t target, service string) {
		b.createCertificate(name, t.host)
		b.routeOnListenerSet(name, t, service, fmt.Sprintf(`"port":443,"protocol":"HTTPS","tls":{"certificateRefs":[{"name":%q}]}`, name))
	}},
	"ingress": {resource: "networking.k8s.io/v1/ingresses", ingress: true, create: func(b *bench, name string, t target, service string) {
		b.createCustom(b.shape.resource, "Ingress", name, `"ingressClassName":"nginx","rules":[{"host":%q,"http":{"paths":[
			{"path":"/","pathType":"Prefix","backend":{"service":{"name":%q,"port":{"number":80}}}}]}}]`, t.host, service)
	}},
	"virtualserver": {resource: "k8s.nginx.org/v1/virtualservers", ingress: true, create: func(b *bench, name string, t target, service string) {
		b.createCustom(b.shape.resource, "VirtualServer", name, `"ingressClassName":"nginx","host":%q,
			"upstreams":[{"name":"app","service":%q,"port":80}],"routes":[{"path":"/","action":{"pass":"app"}}]`, t.host, service)
	}},
}

// target is the request that the route of this name serves.
func (b *bench) target(name string) target { return b.shape.target(b.ip, name) }

func (s shape) target(ip, name string) target {
	t := target{addr: ip + ":80", host: name + ".bench.test"}
	if s.oneHost {
		t.host, t.path = "bench.test", name
	}
	if s.tls {
		t.addr, t.tls = ip+":443", true
	}
	return t
}

func plainRoute(b *bench, name string, t target, service string) {
	b.createHTTPRoute(name, "Gateway", gatewayName, t, service)
}

func (b *bench) createHTTPRoute(name, parentKind, parent string, t target, service string) {
	b.createCustom(httpRoutes, "HTTPRoute", name, `"parentRefs":[{"kind":%q,"name":%q}],"hostnames":[%q],
		"rules":[{"matches":[{"path":{"value":"/%s"}}],"backendRefs":[{"name":%q,"port":80}]}]`, parentKind, parent, t.host, t.path, service)
}

func (b *bench) routeOnListenerSet(name string, t target, service, listener string) {
	b.createCustom(gatewayAPI+"/listenersets", "ListenerSet", name, `"parentRef":{"name":%q},"listeners":[{"name":"own","hostname":%q,%s}]`,
		gatewayName, t.host, listener)
	b.createHTTPRoute(name, "ListenerSet", name, t, service)
}

func (b *bench) createCertificate(name, host string) {
	b.api.create(b.core("secrets"), `{"metadata":{"name":%q},"type":"kubernetes.io/tls",%s}`, name, certificate(host, 1))
}

// certificate is the stringData of a Secret with a new self-signed certificate.
func certificate(host string, serial int64) string {
	chain, key := keyPair(host, serial)
	return fmt.Sprintf(`"stringData":{"tls.crt":%q,"tls.key":%q}`, chain, key)
}

func keyPair(host string, serial int64) (chainPEM, keyPEM []byte) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), DNSNames: []string{host}, NotAfter: time.Now().Add(24 * time.Hour)}
	template.Subject.CommonName = host
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
}

const ingressClass = "/apis/networking.k8s.io/v1/ingressclasses/nginx"

// borrowIngressClass points the IngressClass at the benchmark's Gateway.
func (b *bench) borrowIngressClass() (giveBack func()) {
	b.api.patch(ingressClass, `{"spec":{"parameters":{"apiGroup":"gateway.networking.k8s.io","kind":"Gateway","scope":"Namespace",
		"namespace":%q,"name":%q}}}`, b.ns, gatewayName)
	return func() { b.api.patch(ingressClass, `{"spec":{"parameters":null}}`) }
}
