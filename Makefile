VERSION ?= 0.1.0
FUZZTIME ?= 2m
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)
X_EXP_VERSION := v0.0.0-20261121134650-e1094eeca1b5
APIDIFF := .tools/apidiff-$(X_EXP_VERSION)
GOPLS_VERSION := v0.23.0
GOPLS := .tools/gopls-$(GOPLS_VERSION)
PYTHON := .tools/python/installed
PYTEST := .tools/pytest/installed
PUBLIC_PACKAGES := tape filter redact
PEERS := e2e/peers/node_modules/.package-lock.json
NEXT_PEERS := e2e/peers/next/node_modules/.package-lock.json
AGENT_PEERS := e2e/peers/agents/node_modules/.package-lock.json
WEB_TOOLS := internal/viewer/node_modules/.package-lock.json

.PHONY: build test cover check lint api api-snapshot race cross e2e e2e-learn conformance-next fuzz accuracy bench bench-growth dist clean

build:
	CGO_ENABLED=0 go build -o bin/ . ./examples/notes

test:
	go test ./...

# Runs the tests, and fails if they cover less than 80% of a product package.
cover:
	mkdir -p bin
	go test -coverpkg=./... -coverprofile=bin/cover.out ./...
	awk -v least=80 -f .ci/coverage.awk bin/cover.out

check: build
	bin/mcptape check examples/notes/notes.jsonl -- bin/notes

lint: $(GOLANGCI) $(WEB_TOOLS) $(PYTEST)
	@unformatted=$$(gofmt -l $$(go list -tags e2e -f '{{.Dir}}/*.go' ./...)); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet -tags e2e ./...
	$(GOLANGCI) run
	internal/viewer/node_modules/.bin/tsc -p internal/viewer
	internal/viewer/node_modules/.bin/eslint --config internal/viewer/eslint.config.mjs internal/viewer/web packaging e2e/peers/*.mjs e2e/peers/agents/*.mjs
	.tools/pytest/bin/ruff check --no-cache --line-length 140 --select E,F,B,I,UP examples e2e/peers/*.py
	.tools/pytest/bin/mypy --strict --cache-dir .tools/mypy-cache examples/pytest

# Fails if a program written against the last release could stop compiling.
# apidiff exits 0 whatever it finds, so its output decides.
api: $(APIDIFF)
	@set -e; for package in $(PUBLIC_PACKAGES); do \
		changes=$$($(APIDIFF) -incompatible testdata/compat/api/$$package.api ./$$package); \
		test -z "$$changes" || { echo "package $$package breaks its released API:"; echo "$$changes"; exit 1; }; \
	done

# Run this at a release, and commit the result. -trimpath keeps local paths out of it.
api-snapshot: api
	@set -e; for package in $(PUBLIC_PACKAGES); do \
		GOFLAGS=-trimpath $(APIDIFF) -w testdata/compat/api/$$package.api ./$$package; \
	done

race:
	go test -race -timeout 20m ./...

cross:
	GOOS=darwin GOARCH=arm64 go vet ./...
	GOOS=windows GOARCH=amd64 go vet ./...
	GOOS=darwin GOARCH=arm64 go build -o /dev/null .
	GOOS=windows GOARCH=amd64 go build -o /dev/null .

# Needs Node 20 or later, Chromium, DuckDB, jq, zsh and fish, and what e2e-learn needs.
e2e: $(PEERS) $(AGENT_PEERS) $(WEB_TOOLS) $(PYTEST) e2e-learn
	go test -tags e2e -count=1 -timeout 30m -skip 'TestConcurrentClients|TestLearnOnRealServers' ./e2e
	go test -tags e2e -count=1 -timeout 30m -race -run TestConcurrentClients ./e2e

# Prints a table of runs passed and bugs caught. Needs Linux, Node 20 or later, Chromium, git, micromamba, faketime and tzdata.
e2e-learn: $(PEERS) $(GOPLS) $(PYTHON)
	ln -sf $(notdir $(GOPLS)) .tools/gopls
	go test -tags e2e -count=1 -timeout 30m -v -run TestLearnOnRealServers ./e2e

# The conformance suite for 2026-07-28. Needs Node 22 or later.
conformance-next: $(NEXT_PEERS)
	go test -tags e2e,next -count=1 -v -run TestNextConformance ./e2e

fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

# Prints how much source code redaction changes, and how many secrets it hides. ACCURACYFLAGS=-v lists the lines.
accuracy: $(PEERS) $(PYTHON)
	go run ./internal/testkit/accuracy $(ACCURACYFLAGS) "$$(go env GOROOT)/src" e2e/peers/node_modules .tools/python/lib/python3.12

# Needs Linux and jq.
bench: build
	go build -o bin/ ./internal/testkit/bench/...
	bin/bench $(BENCHFLAGS)

# Needs Linux. For some of the rows: make bench-growth GROWTHFLAGS="-only replay"
bench-growth: build
	go build -o bin/ ./internal/testkit/growth
	bin/growth $(GROWTHFLAGS)

dist:
	go run ./packaging -version $(VERSION)

clean:
	rm -rf bin dist .tools

$(GOLANGCI):
	GOBIN=$(CURDIR)/.tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	mv .tools/golangci-lint $@

$(APIDIFF):
	GOBIN=$(CURDIR)/.tools go install golang.org/x/exp/cmd/apidiff@$(X_EXP_VERSION)
	mv .tools/apidiff $@

$(GOPLS):
	GOBIN=$(CURDIR)/.tools/new go install golang.org/x/tools/gopls@$(GOPLS_VERSION)
	mv .tools/new/gopls $@

.tools/%/installed: e2e/peers/%.txt
	rm -rf $(@D)
	micromamba create -q -y -p $(CURDIR)/$(@D) --override-channels -c conda-forge -f $<
	touch $@

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund --ignore-scripts
