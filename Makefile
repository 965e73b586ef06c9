SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.NOTPARALLEL:

# The same flags for every build, so that tests and the image share one build cache.
export GOFLAGS ?= -trimpath -buildvcs=false
export CGO_ENABLED ?= 0

# RUN narrows a test target, as in `make conformance RUN=HTTPRouteRetry`. ARGS goes to the program that a target runs.
RUN ?=
ARGS ?=
CLUSTER_TEST = hack/cluster exec go test -count=1 -run '$(RUN)'
ON_CLUSTER = GATEWRIGHT_RIG=cluster hack/test-nginx -count=1 -run '$(RUN)' -timeout 12m
# These wait for the cluster's one IngressClass, and hold a place among the parallel tests meanwhile. With few places, none would be left for a subtest.
TAKE_TURNS = ./test/traffic/ingress ./test/traffic/nginxpolicy ./test/traffic/virtualserver
# These drive a pod with no operator.
POD_ONLY = ./test/traffic/reloader

.PHONY: $(shell sed -n 's/^\([a-z0-9-]*\):.*/\1/p' Makefile)

help: ## List the targets.
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 16

demo: deploy ## Start a cluster, install Gatewright and serve the cafe example.
	@hack/demo

deploy: ## Build the image and update the cluster. ARGS goes to helm.
	@hack/deploy $(ARGS)

down: ## Stop the cluster.
	hack/cluster down

build: ## Build the CLI as bin/gatewright and bin/kubectl-gatewright.
	hack/build bin ./cmd/gatewright
	ln -sf gatewright bin/kubectl-gatewright

generate: ## Write the deepcopy functions and the generated docs.
	hack/tool controller-gen object paths=./api/...
	go generate ./...

manifests: ## Write the CRDs, the RBAC rules and the rest of config/.
	hack/manifests

lint: ## Check the Go code, the scripts, the chart and the workflows.
	hack/lint

verify: ## Fail if a generated file or go.mod is out of date.
	hack/verify

test: test-unit test-nginx test-e2e test-traffic ## Run the four kinds of test below.

test-unit: ## Run the tests that need no set-up.
	go test -run '$(RUN)' ./...

test-nginx: ## Run the tests that send requests through an NGINX process.
	hack/test-nginx -run '$(RUN)' $$(git grep -l --untracked '^//go:build.*\bnginx\b' -- '*_test.go' | sed 's|^|./|; s|/[^/]*$$||' | sort -u)

test-e2e: test-deploy ## Run the end-to-end tests on the cluster.
	GATEWRIGHT_PROMETHEUS=$$(hack/tool --path prometheus) $(CLUSTER_TEST) -tags e2e -timeout 20m -parallel 4 ./test/e2e $(ARGS)

test-traffic: test-deploy ## Run the traffic tests again, on the cluster.
	$(ON_CLUSTER) -p 2 $(filter-out $(TAKE_TURNS) $(POD_ONLY),$(wildcard ./test/traffic/*)) $(ARGS)
	$(ON_CLUSTER) -parallel 32 $(TAKE_TURNS) $(ARGS)

test-race: ## Run the unit and NGINX tests under the race detector.
	hack/race test-unit test-nginx

test-race-cluster: ## Run the tests on the cluster with the operator and the pods under the race detector.
	hack/race test-e2e test-traffic

fuzz: ## Run each fuzz target. ARGS is the time for each.
	hack/fuzz '$(RUN)' $(ARGS)

test-deploy:
	@hack/deploy --values test/values.yaml

test-install: ## Install the last commit in each way that the manual gives, on a new cluster.
	hack/test-install -run '$(RUN)' $(ARGS)

conformance: test-deploy ## Run the Gateway API conformance suite and write conformance-report.yaml.
	hack/stand-ins conformance
	hack/cluster exec go test -count=1 -tags conformance -timeout 30m -parallel 8 ./test/conformance \
		$(if $(RUN),-run 'TestConformance/^($(RUN))$$',-report-output '$(CURDIR)/conformance-report.yaml') $(ARGS)

chaos: test-deploy ## Inject faults on the cluster, under load. PREVIOUS is the commit to upgrade from.
	hack/load-commit '$(or $(PREVIOUS),HEAD~)' previous
	$(CLUSTER_TEST) -tags chaos -timeout 90m ./test/chaos -v -previous previous $(ARGS)

bench: ## Measure on the cluster, with default settings. See ARGS=-help.
	@hack/deploy
	hack/apt-install wrk nghttp2-client
	hack/build bin ./test/bench
	hack/cluster exec bin/bench -valkey $$(hack/tool --path valkey-server) $(ARGS)

dist: ## Build the files of a release in dist/. VERSION defaults to the chart's.
	hack/dist
