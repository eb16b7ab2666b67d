# demo, build, test and dist need only Go. docs/contributing.md lists what the rest need.

VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      ?= dist

BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X github.com/eigentrack/eigentrack/internal/cli.version=$(VERSION)"
MODULES  = $(dir $(shell git ls-files go.mod '*/go.mod'))

.PHONY: demo build test race bench cross dist tools generate tidy lint lint-go lint-proto lint-python lint-node

demo:
	go run ./cmd/eigentrack demo

build:
	$(BUILD) -o bin/ ./cmd/eigentrack

test:
	go test ./...

race:
	go test -race -short ./...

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
	go run ./internal/release -version $(VERSION) -out $(DIST) $(PLATFORMS)

tidy:
	@set -e; for module in $(MODULES); do go -C $$module mod tidy $(ARGS); done
