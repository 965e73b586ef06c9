package main

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/oauth2-proxy/mockoidc"
)

// signedToken returns a key set and a token that it verifies.
func signedToken() (jwks, token string) {
	key := jose.JSONWebKey{Key: must(rsa.GenerateKey(rand.Reader, 2048)), KeyID: "1"}
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: key}, nil))
	signed := must(signer.Sign(fmt.Appendf(nil, `{"sub":"bench","exp":%d}`, time.Now().Add(24*time.Hour).Unix())))
	return string(must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}}))), must(signed.CompactSerialize())
}

// selfSigned returns a certificate, and the text by which the Gateway trusts it.
func selfSigned(name string) (certificate tls.Certificate, authority string) {
	chain, key := keyPair(name, 1)
	return must(tls.X509KeyPair(chain, key)), string(chain)
}

// startProvider runs an OpenID provider that logs anyone in.
func startProvider() (provider *mockoidc.MockOIDC, authority string) {
	certificate, authority := selfSigned(backend(0))
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	provider = must(mockoidc.NewServer(nil))
	provider.AccessTTL = 24 * time.Hour
	check(provider.Start(must(tls.Listen("tcp4", backend(0)+":0", config)), config))
	return provider, authority
}

// logIn does as a browser would, and returns the header with the session's cookies.
func logIn(t target) (header string) {
	browser := http.Client{Jar: must(cookiejar.New(nil)), Timeout: requestCap, Transport: &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, // the certificates are the benchmark's own
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if address == t.host+":443" {
				address = t.addr
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}}
	var cookies []string
	await("the login", func() bool {
		response, err := browser.Get("https://" + t.host + "/")
		if err != nil {
			return false
		}
		response.Body.Close()
		cookies = nil
		for _, cookie := range response.Request.Cookies() {
			cookies = append(cookies, cookie.String())
		}
		return response.StatusCode == http.StatusOK
	})
	if cookies == nil {
		log.Fatal("the login gave no session")
	}
	return "cookie: " + strings.Join(cookies, "; ")
}
