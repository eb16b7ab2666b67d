# demo, build, test and cross need only Go. docs/contributing.md lists what the rest need.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      ?= dist
TOOLS     ?= $(HOME)/.cache/eigentrack

export PATH := $(TOOLS)/bin:$(PATH)

BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/eigentrack/eigentrack/internal/cli.version=$(VERSION)"
MODULES  = $(dir $(shell git ls-files go.mod '*/go.mod'))

.PHONY: demo build test race bench cross dist tools generate tidy lint lint-go lint-proto lint-python lint-node

demo:
	go run ./cmd/eigentrack demo

build:
	$(BUILD) -o bin/ ./cmd/eigentrack

test:
	go test $(ARGS) ./...

race:
	go test -race -short $(ARGS) ./...

bench:
	go run ./benchmarks $(ARGS)

# Every package, for every platform.
cross:
	@set -e; for platform in $(PLATFORMS); do \
		echo "building for $$platform"; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) ./...; \
	done

# An archive for each platform, and their checksums.
dist:
	@set -e; mkdir -p "$(DIST)"; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; arch=$${platform#*/}; name=eigentrack_$(VERSION)_$${os}_$$arch; \
		echo "packing $$name"; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o "$(DIST)/$$name/" ./cmd/eigentrack; \
		cp -R $(wildcard *.md LICENSE*) docs proto "$(DIST)/$$name/"; \
		(cd "$(DIST)"; find $$name -name '*.go' -delete; \
		if [ $$os = windows ]; then rm -f $$name.zip; zip -qr $$name.zip $$name; else tar -czf $$name.tar.gz $$name; fi; \
		rm -r $$name); \
	done
	cd "$(DIST)" && shasum -a 256 eigentrack_$(VERSION)_* > SHA256SUMS

tools:
	bash .ci/tools "$(TOOLS)"

generate:
	buf generate
	buf generate --template client/python/buf.gen.yaml
	buf generate --template client/node/buf.gen.yaml
	go generate ./...

tidy:
	set -e; for module in $(MODULES); do go -C $$module mod tidy $(ARGS); done

lint: lint-go lint-proto lint-python lint-node

lint-go:
	status=0; for module in $(MODULES); do \
		(cd $$module; golangci-lint run --allow-parallel-runners --config "$(CURDIR)/.golangci.yml" ./...) || status=1; \
	done; exit $$status

lint-proto:
	buf lint

lint-python:
	ruff check .
	cd client/python && mypy

lint-node:
	npm --prefix client/node run lint
