package nginx

import (
	"fmt"
	"testing"

	"github.com/gatewright/gatewright/internal/model"
)

func BenchmarkLink(b *testing.B) {
	for shape, place := range map[string]func(i int) (host, path string){
		"hosts": func(i int) (string, string) { return fmt.Sprintf("r%d.example.com", i), "/" },
		"paths": func(i int) (string, string) { return "example.com", fmt.Sprint("/r", i) },
	} {
		items := []model.Item{{Listener: &model.Listener{ID: "http", Port: 80, Protocol: model.HTTP}}}
		for i := range 5000 {
			host, path := place(i)
			source := model.Source{Namespace: "default", Service: fmt.Sprint("s", i), Port: 80}
			items = append(items, model.Item{Route: &model.Route{
				Owner: model.Ref{Kind: "HTTPRoute", Namespace: "default", Name: fmt.Sprint("r", i)}, Created: int64(i * 7919 % 30),
				Binds: []model.Bind{{Listener: "http", Hostnames: []model.Hostname{model.Hostname(host)}}},
				Rules: []model.Rule{{
					Matches: []model.Match{{Type: model.Prefix, Path: path}},
					Actions: []model.Action{{Upstream: &model.Upstream{Name: "default_" + source.Service + "_80", Source: source}}},
				}},
			}})
		}
		b.Run(shape, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Link(items, nil, &Env{IPv6: true})
			}
		})
	}
}
