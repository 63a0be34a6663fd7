//go:build agents

// Package agents tests the gate in real coding agents, each set up by
// `prompt-gate install` and talking to a mock of the large model.
package agents

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

const isolatedMark = "AGENT_TESTS_ISOLATED"

// gateBinary is the built binary, at a path that only right quoting can run.
var gateBinary string

// TestMain moves the tests into a network that has only loopback, where the
// system allows that, so that no client can reach its vendor.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedMark) == "" {
		isolate := []string{"unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
		probe := exec.Command(isolate[0], append(isolate[1:], "true")...)
		err := probe.Run()
		if err == nil {
			err = syscall.Exec(probe.Path, append(isolate, os.Args...), append(os.Environ(), isolatedMark+"=1"))
		}
		fmt.Fprintln(os.Stderr, "The clients keep this machine's network, since unshare failed:", err)
	}
	dir, err := os.MkdirTemp("", "agents")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	gateBinary = filepath.Join(dir, `it's "my" $HOME`, "prompt-gate")
	if err := copyBinary(gateBinary); err != nil {
		log.Fatalf("%v: run `make test-agents`", err)
	}
	m.Run()
}

func copyBinary(to string) error {
	content, err := os.ReadFile(filepath.Join(testenv.Root(), "bin", "prompt-gate"))
	return errors.Join(err, os.Mkdir(filepath.Dir(to), 0o755), os.WriteFile(to, content, 0o755))
}
