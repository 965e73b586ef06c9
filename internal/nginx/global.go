package nginx

import (
	"cmp"
	"fmt"
	"math/bits"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gatewright/gatewright/internal/model"
)

var do = model.Do

// writeConf puts the contexts together.
func (l *linker) writeConf(w, defaults, servers, streams *writer) {
	// These still declare things, so they come before the declarations are included.
	upstreams, streamUpstreams := &writer{depth: 1}, &writer{depth: 1}
	l.writeUpstreams(upstreams, streamUpstreams)

	hasStream := streams.lines > 0
	if hasStream && l.env.StreamModule != "" {
		w.do("load_module", l.env.StreamModule)
	}
	w.include(&l.main)
	l.writeSettings(w, l.plan.Settings.Main, l.mainDefaults(), l.env.Main)
	w.block("events", nil, func() {
		// Each upstream in use keeps an idle connection.
		connections := cmp.Or(l.env.Connections, 16384) + len(l.plan.Upstreams)/256*256
		l.writeSettings(w, l.plan.Settings.Events, []model.Directive{do("worker_connections", fmt.Sprint(connections))})
	})
	w.block("http", nil, func() { w.include(defaults, &l.http, upstreams, servers, &l.exits) })
	if hasStream {
		w.block("stream", nil, func() {
			l.writeSettings(w, l.plan.Settings.Stream, l.nameHash(), l.resolver())
			w.include(&l.stream, streamUpstreams, streams)
		})
	}
}

// writeSettings writes the NginxProxy's directives, and the defaults that they leave.
func (l *linker) writeSettings(w *writer, own []model.Directive, defaults ...[]model.Directive) {
	if l.refused(l.plan.Settings.Owner) {
		own = slices.DeleteFunc(slices.Clone(own), func(d model.Directive) bool { return !findsClient(d) })
	}
	var all []owned[model.Directive]
	for _, directives := range defaults {
		all = overrideOwned(all, w.owner, directives)
	}
	for _, d := range overrideOwned(all, l.plan.Settings.Owner, own) {
		w.as(d.owner, func() { l.write(w, d.value) })
	}
}

// findsClient marks the directives that outlive a refusal of the settings. Address
// lists and rate limits rely on them, and NGINX cannot refuse them: only a name can fail.
func findsClient(d model.Directive) bool {
	if d.Name == "set_real_ip_from" {
		_, err := netip.ParsePrefix(d.Args[0])
		return err == nil
	}
	return strings.HasPrefix(d.Name, "real_ip_")
}

func (l *linker) mainDefaults() []model.Directive {
	defaults := []model.Directive{
		do("worker_processes", fmt.Sprint(max(1, l.env.Workers))),
		do("pid", path.Join(l.env.RunDir, "nginx.pid")),
		do("error_log", "stderr", "warn"),
		do("pcre_jit", "on"),
	}
	if l.env.User != "" {
		defaults = append(defaults, do("user", l.env.User))
	}
	return defaults
}

func (l *linker) writeHTTPDefaults(w *writer) {
	defaults := append(l.nameHash(),
		do("variables_hash_max_size", hashSize(2048, len(l.declared))), do("variables_hash_bucket_size", "512"),
		do("map_hash_max_size", hashSize(2048, len(l.listeners))), do("map_hash_bucket_size", "512"),
		do("proxy_headers_hash_bucket_size", "512"),
		do("uninitialized_variable_warn", "off"),
		do("server_tokens", "off"),
		do("default_type", "text/plain"),
		do("absolute_redirect", "off"),
		do("http2", "on"),
		do("ssl_protocols", "TLSv1.2", "TLSv1.3"),
		// Without it, a reload closes idle connections under requests that are on their way.
		do("keepalive_min_timeout", "2s"),
		do("proxy_redirect", "off"),
	)
	for _, module := range seq("proxy", "grpc") {
		defaults = append(defaults,
			// A backend could otherwise send a request on to a location behind a guard.
			do(module+"_ignore_headers", "X-Accel-Redirect"),
			do(module+"_next_upstream_tries", "3"))
	}
	for _, use := range seq("client_body", "proxy", "fastcgi", "uwsgi", "scgi") {
		defaults = append(defaults, do(use+"_temp_path", l.dir(use)))
	}
	// These hash settings must come before any map.
	l.writeSettings(w, l.plan.Settings.HTTP, defaults, l.resolver())
	w.block("types", nil, func() {})
	l.writeRequestHeaders(w, "proxy", l.baseHeaders, nil)
	l.writeRequestHeaders(w, "grpc", l.baseHeaders, nil)
	l.writeAccessLog(w)
	l.writeTelemetry(w)
	l.write(w, l.env.HTTP...)
}

// nameHash has room for the longest hostname, and is quick to build for many.
func (l *linker) nameHash() []model.Directive {
	return []model.Directive{do("server_names_hash_bucket_size", "512"), do("server_names_hash_max_size", hashSize(512, l.names))}
}

// hashSize grows in steps, so that one more entry does not by itself change the configuration.
func hashSize(least, entries int) string { return fmt.Sprint(least + 4<<bits.Len(uint(entries))) }

func (l *linker) resolver() []model.Directive {
	if len(l.env.Resolver) == 0 {
		return nil
	}
	return []model.Directive{do("resolver", l.env.Resolver...), do("resolver_timeout", cmp.Or(l.env.ResolverTimeout, "30s"))}
}

func (l *linker) writeAccessLog(w *writer) {
	log, format := l.plan.Settings.AccessLog, "combined"
	if log.Off {
		// "access_log off" would silence the other logs at this level too.
		w.do("access_log", "/dev/null", format, "if=0")
		return
	}
	if log.Format != "" && !l.refused(l.plan.Settings.Owner) {
		format = "gateway"
		w.as(l.plan.Settings.Owner, func() {
			w.do("log_format", append(seq(format, "escape="+cmp.Or(log.Escape, "default")), l.logFormat(log.Format)...)...)
		})
	}
	// A write of up to 4 KiB to a pipe is atomic, so workers cannot mix their lines.
	w.do("access_log", "/dev/stdout", format, "buffer=4k", "flush=1s")
}

var logWord = regexp.MustCompile(`\$\$|\$\{\w+\}|[^$]{1,200}`)

// logFormat gives the arguments that NGINX joins into a format. Unlike value, it
// keeps the text out of variables, where the log's escaping would reach it.
func (l *linker) logFormat(format model.Value) []string {
	args := seq("")
	for _, word := range logWord.FindAllString(string(format), -1) {
		if len(args[len(args)-1]) > maxLiteral/2 {
			args = append(args, "")
		}
		if word == "$$" {
			word = l.literal("$")
		} else if slices.ContainsFunc(model.Value(word).Variables(), model.IsFact) {
			word = "-"
		}
		args[len(args)-1] += word
	}
	return args
}
