# `make run` and `make test` do all the set-up. The README lists the targets.

GO      ?= go
PREFIX  ?= $(if $(filter 0,$(shell id -u)),/usr/local,$(HOME)/.local)
BIN     := bin/prompt-gate
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
MODULE   = $(shell $(GO) list -m -f '{{.Dir}}' github.com/ollama/ollama)
GGML     = $(MODULE)/ml/backend/ggml/ggml
SYSTEM  := $(shell uname -s)
MACHINE := $(shell uname -m)
GOMP    := $(wildcard $(shell $(CC) -print-file-name=libgomp.a 2>/dev/null))
LOCK    := $(if $(shell command -v flock),flock build/.lock)

export CGO_ENABLED := 1
TAGS    := netgo,osusergo
LDFLAGS := -s -w -X main.version=$(VERSION)

ifeq ($(SYSTEM),Linux)
  LDFLAGS += -linkmode external -extldflags "-static -Wl,--wrap=dlopen"
endif

# KERNELS=all carries every x86-64 generation; KERNELS=host only this machine's CPU.
KERNELS ?= $(if $(and $(filter Linux-x86_64,$(SYSTEM)-$(MACHINE)),$(shell command -v cmake),$(GOMP)),all,host)
ifeq ($(KERNELS),all)
  TAGS := $(TAGS),kernels
else
  HOST_CPU := $(if $(filter x86_64,$(MACHINE)),-march=native,-mcpu=native)
  export CGO_CPPFLAGS := -DGGML_USE_CPU_REPACK $(if $(GOMP),-DGGML_USE_OPENMP)
  export CGO_CFLAGS   := -O3 -w $(HOST_CPU) $(if $(GOMP),-fopenmp)
  export CGO_CXXFLAGS := $(CGO_CFLAGS)
  export CGO_LDFLAGS  := $(GOMP)
endif

TEST_MODELS := $(CURDIR)/build/models
GO_BUILD     = $(GO) build -ldflags '$(LDFLAGS)'
# Tests that wait for a terminal or a process overlap well, whatever the cores.
GO_TEST      = $(GO) test -count=1 -parallel 8 -timeout 20m

.PHONY: build run install clean toolchain native

# Go does not notice a new libkernels.a, so it always links to a fresh name.
build: native
	@echo "Building $(BIN); the first time takes a few minutes." >&2
	@mkdir -p bin && $(GO_BUILD) -tags $(TAGS) -o build/linked.$$$$ ./cmd/prompt-gate && mv build/linked.$$$$ $(BIN)

toolchain:
	@scripts/check-toolchain "$(GO)" "$(CC)" "$(CXX)"
	@mkdir -p build
	@$(GO) mod download github.com/ollama/ollama

native: toolchain
	@$(CXX) -std=c++17 -fsyntax-only -I"$(MODULE)/llama/llama.cpp/include" -I"$(GGML)/include" llama/kernels/check_pinned.cpp
ifeq ($(KERNELS),all)
	@echo "Building the CPU kernels." >&2
	@$(LOCK) cmake -S . -B build/kernels -DGGML_DIR="$(GGML)" >/dev/null
	@$(LOCK) cmake --build build/kernels --parallel $$(getconf _NPROCESSORS_ONLN) >/dev/null
else
	@echo "Building for this machine's CPU only. One binary for every x86-64 CPU needs Linux, GCC and CMake." >&2
endif

run: build
	@$(BIN) pull --if-none
	@if [ -t 0 ] && [ -t 2 ]; then \
		$(BIN) review && echo || [ $$? = 3 ]; \
	else \
		example='the login page is slow, fix it but dont touch auth.go'; \
		printf 'There is no terminal, so here is the rewrite of an example: %s\n\n' "$$example" >&2; \
		$(BIN) rewrite "$$example"; \
	fi

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install $(BIN) "$(DESTDIR)$(PREFIX)/bin/prompt-gate"

clean:
	rm -rf bin build

include test/checks.mk
