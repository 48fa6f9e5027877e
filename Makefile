MODULE  := github.com/otelcolmcp/otelcol-mcp
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
CONFIG  ?= config/default.yaml
LDFLAGS := -s -w -X $(MODULE)/internal/version.stamped=$(VERSION)

# The product's packages, and those of the test modules.
PACKAGES := ./... ./test/e2e/... ./test/bench/...
NODE_DIR := test/e2e/interop/testdata/node
BROWSER_DIR := test/e2e/ui/testdata/browser
TEST_TAGS := interop,browser,soak,jaeger,promql,externalbuild,bench
SOURCES := go.mod go.sum $(shell find . \( -name '[._]?*' -o -name test -o -name testdata -o -name tools -o -name dist -o -name bin \) -prune \
	-o -type f ! -name '*_test.go' ! -name '*.md' -path './*/*' ! -path './config/*' ! -path './deploy/*' -print)
COMMANDS := $(patsubst cmd/%,bin/%,$(wildcard cmd/*))

# PGO=on builds with default.pgo, which doubles the time of a first build. It is the default for the archives.
PGO = off
PGO_FLAG = -pgo='$(if $(filter on,$(PGO)),$(CURDIR)/default.pgo,off)'
# The packages that have vector code, or depend on its masks directly.
VECTOR_PACKAGES := ./internal/swar ./internal/rawjson/... ./internal/redact/... ./internal/guard/classifier

export CGO_ENABLED := 0
export GOEXPERIMENT := simd
export PATH := $(CURDIR)/.tools:$(PATH)

.DELETE_ON_ERROR:
.PHONY: build run test portable race fuzz lint generate clean

build: bin/otelcol-mcp $(COMMANDS)

# CONFIG may name several files, which are merged in order.
run: build
	@exec bin/otelcol-mcp $(addprefix --config ,$(CONFIG))

test: build
	go test -count=1 -parallel 8 $(PACKAGES)

# Tests the code that a build without GOEXPERIMENT=simd gets.
portable:
	GOEXPERIMENT=nosimd go test -count=1 $(VECTOR_PACKAGES)

# The end-to-end tests run binaries built with -race. The test harness fails a test whose collector reports a data race.
race: export CGO_ENABLED := 1
race: export GORACE := atexit_sleep_ms=0
race: _build/go.mod
	GOWORK=off go build -C _build -mod=mod -race -o race/otelcol-mcp .
	GOWORK=off go build -race -o _build/race/ ./cmd/...
	OTELCOL_MCP_BIN=$(CURDIR)/_build/race go test -race -count=1 -parallel 4 -timeout 30m ./... ./test/e2e/...

FUZZTIME ?= 1m
fuzz:
	@set -e; for package in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
		echo "$$package $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
	done; done

lint: .tools/golangci-lint
	golangci-lint run $(PACKAGES)
	go vet -tags $(TEST_TAGS) $(PACKAGES)

generate: .tools/mdatagen
	go generate ./...

clean:
	rm -rf bin _build dist .tools

# The builder writes the collector's main package and go.mod; the next rule compiles them.
_build/go.mod: builder-config.yaml go.mod .tools/builder .tools/version
	env GOWORK=off dist.version=$(VERSION) builder --config builder-config.yaml --skip-compilation
	@touch $@

bin/otelcol-mcp: _build/go.mod $(SOURCES)
	GOWORK=off go build -C _build -mod=mod $(PGO_FLAG) -ldflags '$(LDFLAGS)' -o ../$@ .
	@touch $@

$(COMMANDS): bin/%: $(SOURCES) .tools/version
	GOWORK=off go build $(PGO_FLAG) -ldflags '$(LDFLAGS)' -o $@ ./cmd/$*
	@touch $@

# Changes when VERSION or PGO does, which rebuilds the binaries.
.tools/version: FORCE
	@mkdir -p $(@D) && echo '$(VERSION) $(PGO)' | cmp -s - $@ || echo '$(VERSION) $(PGO)' >$@

FORCE:

.tools/builder .tools/mdatagen: .tools/%: tools/go.mod
	GOWORK=off go build -C tools -o ../$@ go.opentelemetry.io/collector/cmd/$*
	@touch $@

.tools/golangci-lint: tools/lint/go.mod
	GOWORK=off go build -C tools/lint -o ../../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch $@

.PHONY: bench pgo soak

# BENCH selects by name, as in `make bench BENCH=Ingest`. The benchmarks in test/bench repeat their own
# measurements, so they run for one iteration.
BENCH ?= .
bench: build _build/peer/otelcol-stock $(NODE_DIR)/node_modules
	go test -p 1 -timeout 60m -run '^$$' -bench '$(BENCH)' ./...
	go test -p 1 -timeout 60m -run '^$$' -bench '$(BENCH)' -benchtime 1x -tags bench ./test/bench/...

# Refreshes default.pgo from the collector under the pipeline benchmarks' load.
pgo: build _build/peer/otelcol-stock
	rm -rf _build/profiles && mkdir _build/profiles
	go test -run '^$$' -bench '(Backend|Ingest)/^(2000|100000)B' -benchtime 4x -tags bench ./test/bench/pipeline -collector-profiles $(CURDIR)/_build/profiles
	go run ./test/bench/mergeprofiles _build/profiles/*.pprof >default.pgo

_build/peer/otelcol-stock: test/bench/peer/builder-config.yaml .tools/builder
	GOWORK=off builder --config $< --skip-compilation
	GOWORK=off go build -C $(@D) -o $(@F) .

# SOAK_SCALE is the fraction of the million events and 100 SIGKILLs, as in `make soak SOAK_SCALE=0.05`.
SOAK_SCALE ?= 1
soak: bin/otelcol-mcp
	go test -count=1 -v -timeout 2h -tags soak -run Soak ./test/e2e/delivery -soak-scale $(SOAK_SCALE)

.PHONY: demo interop browser

# With KEEP=1 the demo stays running, with a sample recording in the web UI.
demo: build
	@go run ./test/e2e/demo $(if $(KEEP),-keep)

# Needs Node.js 26, and chromium on PATH or in $CHROMIUM. SCREENSHOTS names a directory for a picture of each page.
browser: build $(BROWSER_DIR)/node_modules
	SCREENSHOTS=$(abspath $(SCREENSHOTS)) go test -count=1 -tags browser -run Browser ./test/e2e/ui

# Needs Node.js 26.
interop: build $(NODE_DIR)/node_modules
	go test -count=1 -tags interop ./test/e2e/interop

%/node_modules: %/package-lock.json
	cd $* && npm ci --loglevel=error
	@touch $@

.PHONY: dist alerts promql jaeger externalbuild

PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64 windows/amd64
SHA256 := $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

dist: PGO = on
dist: _build/go.mod
	rm -rf dist
	set -e; export GOWORK=off; for platform in $(PLATFORMS); do \
		export GOOS=$${platform%/*} GOARCH=$${platform#*/}; name=otelcol-mcp_$(VERSION)_$${GOOS}_$$GOARCH; \
		mkdir -p dist/$$name/bin; \
		go build -C _build -mod=mod $(PGO_FLAG) -ldflags '$(LDFLAGS)' -o ../dist/$$name/bin/otelcol-mcp$$(go env GOEXE) .; \
		go build $(PGO_FLAG) -ldflags '$(LDFLAGS)' -o dist/$$name/bin/ ./cmd/...; \
		tar -cf - LICENSE NOTICE internal/redact/LICENSE.betterleaks config deploy docs $(wildcard README.md */*/README.md) | tar -xf - -C dist/$$name; \
		tar -czf dist/$$name.tar.gz -C dist $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256) *.tar.gz >checksums.txt

# Needs promtool, which is in Debian's prometheus package.
alerts:
	promtool check rules deploy/prometheus/alerts.yaml
	promtool test rules deploy/prometheus/alerts_test.yaml

# Needs prometheus, from the same package.
promql: build
	go test -count=1 -tags promql ./test/e2e/promql

jaeger: build .tools/jaeger
	go test -count=1 -tags jaeger ./test/e2e/jaeger

# Jaeger's go.mod has a replace line, which go install rejects, so it is built in the module cache.
JAEGER := github.com/jaegertracing/jaeger@v1.76.0
.tools/jaeger:
	cd / && go mod download $(JAEGER)
	GOWORK=off go build -C "$$(go env GOMODCACHE)/$(JAEGER)" -o "$(CURDIR)/$@" ./cmd/all-in-one

externalbuild: .tools/builder
	go test -count=1 -v -timeout 60m -tags externalbuild ./test/e2e/externalbuild
