package rig

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gatewright/gatewright/internal/manifest"
)

// awaitOperator returns once the operator has seen all that was written so far, and has had nothing left to do.
// Silence alone would not tell that from an operator that is short of CPU.
func (c *cluster) awaitOperator() error {
	// A filter that no route uses gets a status and changes no Gateway.
	marker := manifest.Read("marker", fmt.Appendf(nil, `
apiVersion: gateway.nginx.org/v1alpha1
kind: SnippetsFilter
metadata: {name: rig-%s}
spec: {snippets: [{context: http.server.location, value: "gzip off;"}]}`, strings.ToLower(rand.Text())), "default")[0]
	marker.Written.SetNamespace(marker.Ref.Namespace)
	if err := c.api.Create(c.ctx, marker.Written); err != nil {
		return err
	}
	err := await(func() error {
		text, err := c.get(marker.Ref)
		if err == nil && !strings.Contains(string(text), "Accepted") {
			return errors.New("the operator judges no new filter")
		}
		return err
	})
	if err == nil {
		err = await(c.operatorIdle)
	}
	return errors.Join(err, c.api.Delete(c.ctx, stub(marker.Ref)))
}

var operatorWork = regexp.MustCompile(`(?m)^(?:workqueue_depth|controller_runtime_active_workers)\{.*\} (\S+)$`)

func (c *cluster) operatorIdle() error {
	var pods corev1.PodList
	if err := c.api.List(c.ctx, &pods, client.InNamespace(c.settings.operator.Namespace), client.MatchingLabels{"app.kubernetes.io/name": "gatewright"}); err != nil {
		return err
	}
	var work [][]string
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp == nil {
			metrics, err := read(net.JoinHostPort(pod.Status.PodIP, "9113") + "/metrics")
			if err != nil {
				return err
			}
			work = append(work, operatorWork.FindAllStringSubmatch(string(metrics), -1)...)
		}
	}
	if len(work) == 0 {
		return errors.New("no operator has metrics of its work")
	}
	for _, series := range work {
		if series[1] != "0" {
			return fmt.Errorf("the operator is busy: %s", series[0])
		}
	}
	return nil
}
