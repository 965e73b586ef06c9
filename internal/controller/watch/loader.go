package watch

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gatewright/gatewright/internal/objects"
)

const (
	loadTimeout = 10 * time.Second
	// pageSize bounds the memory that other people's objects, of up to 1 MiB, take on their way through.
	pageSize = 64
)

// loader reads Secrets or ConfigMaps past the cache.
func loader(ctx context.Context, api client.Reader, example client.Object) objects.Loader {
	get := func(name types.NamespacedName) (client.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		obj := example.DeepCopyObject().(client.Object)
		if err := api.Get(ctx, name, obj); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		slim(obj)
		return obj, nil
	}
	listPage := func(namespace, from string, each func(client.Object)) (next string, _ error) {
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		var page client.ObjectList = &corev1.ConfigMapList{}
		if _, isSecret := example.(*corev1.Secret); isSecret {
			page = &corev1.SecretList{}
		}
		if err := api.List(ctx, page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(from)); err != nil {
			return "", err
		}
		return page.GetContinue(), meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			slim(item.(client.Object))
			each(item.(client.Object))
			return nil
		})
	}
	return objects.Loader{Get: get, List: func(namespace string, each func(client.Object)) (err error) {
		for next, first := "", true; err == nil && (first || next != ""); first = false {
			next, err = listPage(namespace, next, each)
		}
		return err
	}}
}
