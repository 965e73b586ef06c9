package main

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

const requestCap = 5 * time.Second

// A target is a request, and where to send it.
type target struct {
	addr, host, path string
	tls              bool
	certificate      *tls.Certificate
}

// conn is an HTTP/1.1 client that never retries, so that it hides nothing.
type conn struct {
	net.Conn
	r *bufio.Reader
}

func dial(t target, limit time.Duration) (*conn, error) {
	c, err := net.DialTimeout("tcp4", t.addr, limit)
	if err != nil {
		return nil, err
	}
	if t.tls {
		config := &tls.Config{ServerName: t.host, InsecureSkipVerify: true} // the certificates are the benchmark's own
		if t.certificate != nil {
			config.Certificates = []tls.Certificate{*t.certificate}
		}
		c = tls.Client(c, config)
	}
	return &conn{c, bufio.NewReader(c)}, nil
}

func (c *conn) get(t target, headers string) (*http.Response, string, error) {
	c.allow(requestCap)
	if _, err := fmt.Fprintf(c, "GET /%s HTTP/1.1\r\nHost: %s\r\n%s\r\n", t.path, t.host, headers); err != nil {
		return nil, "", err
	}
	resp, err := http.ReadResponse(c.r, nil)
	if err != nil {
		return nil, "", err
	}
	body, err := io.ReadAll(resp.Body)
	return resp, string(body), err
}

// allow sets the deadline. That fails only on a closed connection, which the next read reports.
func (c *conn) allow(d time.Duration) { _ = c.SetDeadline(time.Now().Add(d)) }

// rest idles for d, and says whether the peer left the connection open.
func (c *conn) rest(d time.Duration) bool {
	c.allow(d)
	_, err := c.r.Peek(1)
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// ask sends one request on a new connection, and returns the body of a 200 or else "".
func ask(t target, headers string) string {
	c, err := dial(t, 100*time.Millisecond) // a Service with no ready pod may drop packets
	if err != nil {
		return ""
	}
	defer c.Close()
	resp, body, err := c.get(t, headers+"Connection: close\r\n")
	if err != nil || resp.StatusCode != 200 {
		return ""
	}
	return body
}

func answers(t target, backend string) bool { return ask(t, "") == backend }

// await is for steps that are not measured: a time-out ends the program.
func await(what string, ok func() bool) {
	if _, inTime := until(time.Now(), ok); !inTime {
		log.Fatal("gave up waiting for ", what)
	}
}

// until polls every 2 ms or 2% of the time gone, whichever is more, so that polling costs the gateway little.
func until(start time.Time, ok func() bool) (took time.Duration, inTime bool) {
	for !ok() {
		if time.Since(start) > *waitCap {
			return time.Since(start), false
		}
		time.Sleep(min(max(2*time.Millisecond, time.Since(start)/50), 250*time.Millisecond))
	}
	return time.Since(start), true
}
