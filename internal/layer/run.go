package layer

import (
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/gatewright/gatewright/internal/model"
	"github.com/gatewright/gatewright/internal/objects"
)

// Run is one layer at work for one Gateway, in the operator or offline.
type Run struct {
	*objects.Root
	layer   *Layer
	name    types.NamespacedName
	store   *objects.Store
	options *Options

	gateway *Gateway
	outputs Outputs
	files   atomic.Pointer[map[string][]byte]
}

// Built is a result of Run.Build.
type Built struct {
	// Gateway is nil when it is gone or not ours.
	Gateway *Gateway
	Outputs []*Output
	// Added and Removed are how Outputs differ from the last result's.
	Added, Removed []*Output
}

// Hold says whether the layer is to stay as it was last committed.
func (b Built) Hold() bool {
	return slices.ContainsFunc(b.Outputs, func(o *Output) bool { return o.Hold })
}

// NewRun makes a Run. changed is called when it should be built again.
func NewRun(l *Layer, name types.NamespacedName, store *objects.Store, options *Options, changed func()) *Run {
	return &Run{Root: store.NewRoot(changed), layer: l, name: name, store: store, options: options}
}

// Restore gives the layer the items that it released in an earlier process.
func (run *Run) Restore(items []model.Item) { run.keepFiles([]*Output{{Items: items}}) }

func (run *Run) keepFiles(outputs []*Output) {
	files := map[string][]byte{}
	for _, output := range outputs {
		for _, item := range output.Items {
			if item.File != nil {
				files[item.File.Name] = item.File.Data
			}
		}
	}
	run.files.Store(&files)
}

func (run *Run) stored(name string) []byte {
	if files := run.files.Load(); files != nil {
		return (*files)[name]
	}
	return nil
}

// Build translates what has changed, and publishes the facts that follow.
func (run *Run) Build() (Built, error) {
	built, err := objects.Run(run.Root, func(r *objects.Reader) (built Built) {
		if built.Gateway = Find(r, run.name, run.options, run.stored); built.Gateway != nil {
			built.Outputs = slices.DeleteFunc(run.layer.Build(r, built.Gateway), func(o *Output) bool { return o == nil })
		}
		return built
	})
	if err != nil {
		return Built{}, err
	}
	built.Added, built.Removed = run.outputs.Replace(built.Outputs)
	run.store.Publish(built.Gateway.Topology(built.Added), run.gateway.Topology(built.Removed))
	run.gateway = built.Gateway
	if slices.ContainsFunc(built.Added, hasFiles) || slices.ContainsFunc(built.Removed, hasFiles) {
		run.keepFiles(built.Outputs)
	}
	return built, nil
}

func hasFiles(o *Output) bool {
	return slices.ContainsFunc(o.Items, func(item model.Item) bool { return item.File != nil })
}

// Close withdraws the Run's facts and forgets what it read.
func (run *Run) Close() {
	run.Root.Close()
	_, removed := run.outputs.Replace(nil)
	run.store.Publish(nil, run.gateway.Topology(removed))
}
