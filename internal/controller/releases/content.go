package releases

import (
	"github.com/gatewright/gatewright/internal/layer"
	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/release"
)

// content is a layer's items, encoded and spread over shards.
type content struct {
	outputs       layer.Outputs
	plain, secret shards
}

// replace takes the layer's outputs, and returns the guards that are new or differ.
func (c *content) replace(outputs []*layer.Output) (guards []model.Scope) {
	of := func(item model.Item) *shards {
		if item.File != nil {
			return &c.secret
		}
		return &c.plain
	}
	added, removed := c.outputs.Replace(outputs)
	for _, output := range added {
		for _, item := range output.Items {
			if of(item).add(item.Key(), release.Encode(item)) && item.Fragment != nil && item.Fragment.Guard {
				guards = append(guards, item.Fragment.Scope)
			}
		}
	}
	for _, output := range removed {
		for _, item := range output.Items {
			of(item).remove(item.Key())
		}
	}
	return guards
}
