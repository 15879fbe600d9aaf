# Programs that the demo and the tests run are kept outside the tree, where Slipway looks for them too.
ifeq ($(shell uname),Darwin)
TOOLS := $(HOME)/Library/Caches/slipway
else
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/slipway
endif

# conda NAME,PACKAGES installs from conda-forge where micromamba is on PATH. What is missing later says so itself.
conda = if command -v micromamba >/dev/null; then \
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$(TOOLS)/$(1)" $(2) || \
	echo "Could not install $(2)."; fi

HUB := $(if $(KUBEBUILDER_ASSETS),,$(TOOLS)/hub/bin/kube-apiserver)
POSTGRES := $(if $(wildcard /usr/lib/postgresql/*/bin/initdb),,$(TOOLS)/postgres/bin/initdb)
NODE_TOOLS := .ci/node_modules/.package-lock.json
TEST_TOOLS := $(TOOLS)/kubectl/bin/kubectl $(HUB) $(TOOLS)/test/bin/gitea $(TOOLS)/test/bin/kustomize $(POSTGRES)

# With Go plugins, which Kustomize would offer, the linker keeps all dead code: half as much binary again.
export GOFLAGS := -tags=kustomize_disable_go_plugin_support $(GOFLAGS)

.PHONY: run build fast test-tools test stress conformance race image-test bench lint generate

run: build $(HUB)
	bin/slipway demo --data .demo $(DEMO_FLAGS)

build:
	go build -ldflags="-s -w" -o bin/slipway ./cmd/slipway

# internal/e2e/need says which tier a test is in. Most end-to-end tests wait for servers, so more of them run at once than there are cores.
GO_TEST := go test -timeout 30m -p 3 -parallel 4 $(TEST_FLAGS)

# The tests, the linker and the test servers are all Go programs, and are quicker if they collect garbage less often.
fast test stress conformance: export GOGC ?= 400

test-tools: $(TEST_TOOLS) $(if $(shell command -v npm),$(NODE_TOOLS))
	@test -x "$(TOOLS)/hub/bin/kube-apiserver" || go run ./internal/e2e/fetchhub || echo "Tests that need a hub cannot run."

# The slowest package is named first, so that the others run beside it.
test: test-tools
	$(GO_TEST) -skip '^Test(Conformance|Stress)_' ./internal/e2e ./...

stress: test-tools
	$(GO_TEST) -run '^TestStress_' ./internal/e2e

# In internal/e2e, conformance tests are picked by name. Any other package that has one is run whole, since its other tests are quick.
CONFORMANCE_PACKAGES = $(filter-out ./internal/e2e/ ./internal/e2e/bench/,$(sort $(dir \
	$(shell grep -rlE 'need\.(Corpus|Conformance)|rig\.Start(CAPI|ROSA)|drivertest\.' --include='*_test.go' ./cmd ./internal ./web))))
conformance: export SLIPWAY_CONFORMANCE = 1
conformance: test-tools $(TOOLS)/capi/bin/capi-manager $(TOOLS)/flux/bin/kustomize-controller $(TOOLS)/rosa/bin/rosa-webhooks
	$(GO_TEST) -run '^TestConformance_' ./internal/e2e
	$(GO_TEST) $(CONFORMANCE_PACKAGES)

USE_CASES := ./internal/request ./internal/editor ./internal/rollout ./internal/access ./internal/policy/... ./internal/fleet ./internal/identity ./internal/health ./internal/platform
fast:
	@mkdir -p bin
	go test $(TEST_FLAGS) -coverprofile bin/fast.cover -coverpkg "$$(echo $(USE_CASES) | tr ' ' ,)" $(USE_CASES)
	awk -v least=85 -f .ci/coverage.awk bin/fast.cover

race:
	go test -race -short $(TEST_FLAGS) ./...

# It needs root, buildah and runc.
image-test: test-tools
	SLIPWAY_IMAGE=1 $(GO_TEST) -count 1 -run '^TestImage_' ./internal/e2e

bench: export SLIPWAY_CONFORMANCE = 1
bench: build $(TEST_TOOLS)
	go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -v -timeout 45m ./internal/e2e/bench
	$(if $(BENCH),,SLIPWAY_LONG=1 go test -run 'TestStress_(AHundredApprovals|EveryAcknowledgedRequest)' -count 1 -v -timeout 30m ./internal/e2e)

generate:
	go tool templ generate

# golangci-lint caches findings with their absolute paths, so two checkouts must not share a cache.
lint: export GOLANGCI_LINT_CACHE = $(TOOLS)/lint/cache$(CURDIR)
lint: $(TOOLS)/lint/bin/golangci-lint $(NODE_TOOLS)
	go mod tidy -diff
	go tool templ fmt -fail .
	go tool templ generate -check
	PATH="$(TOOLS)/lint/bin:$$PATH" golangci-lint run
	go run .ci/style.go cmd internal web static
	PATH="$(TOOLS)/lint/bin:$$PATH" shellcheck .ci/run .ci/*/build.sh
	.ci/node_modules/.bin/eslint --config .ci/eslint.config.js --max-warnings 0 static .ci/*.js
	.ci/node_modules/.bin/tsc --project .ci/tsconfig.json

$(TOOLS)/hub/bin/kube-apiserver:
	@$(call conda,hub,kubernetes-server=1.34 etcd)

$(TOOLS)/kubectl/bin/kubectl:
	@$(call conda,kubectl,kubernetes-client=1.34)

$(TOOLS)/test/bin/gitea $(TOOLS)/test/bin/kustomize:
	@$(call conda,test,gitea kubernetes-helm kustomize)

$(TOOLS)/postgres/bin/initdb:
	@$(call conda,postgres,postgresql)

$(TOOLS)/lint/bin/golangci-lint:
	@$(call conda,lint,golangci-lint=2.12 shellcheck)

$(TOOLS)/capi/bin/capi-manager: .ci/capi/go.mod .ci/capi/build.sh
	.ci/capi/build.sh "$@"

$(TOOLS)/flux/bin/kustomize-controller: .ci/flux/go.mod .ci/flux/build.sh
	.ci/flux/build.sh "$(TOOLS)/flux"

$(TOOLS)/rosa/bin/rosa-webhooks: .ci/rosa/go.mod .ci/rosa/main.go
	.ci/rosa/build.sh "$@"

$(NODE_TOOLS): .ci/package-lock.json
	npm ci --prefix .ci --no-audit --no-fund
