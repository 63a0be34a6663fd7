//go:build agents

package test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

// doctorTrustEntry is what Codex writes when the person trusts its first hook.
func doctorTrustEntry(u *installUser, codex string) string {
	server := exec.CommandContext(u.t.Context(), codex, "-c", "features.plugins=false", "app-server")
	server.Dir, server.Env = u.project, u.env
	requests, _ := server.StdinPipe()
	replies, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		u.t.Fatal(err)
	}
	defer func() {
		requests.Close()
		_ = server.Wait()
	}()
	fmt.Fprintf(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, u.project)
	hook := regexp.MustCompile(`"key":("[^"]+").*"currentHash":("[^"]+")`)
	for lines := bufio.NewScanner(replies); lines.Scan(); {
		if found := hook.FindStringSubmatch(lines.Text()); found != nil {
			return fmt.Sprintf("\n[hooks.state.%s]\ntrusted_hash = %s\n", found[1], found[2])
		} else if strings.HasPrefix(lines.Text(), `{"id":2`) {
			break
		}
	}
	u.t.Fatal("Codex listed no hook")
	return ""
}

// Each state is judged twice: by Codex itself, and from its files alone.
func TestDoctorAgreesWithCodex(t *testing.T) {
	found, _ := filepath.Glob(testenv.Built(t, "build/agents/codex", "test-agents") + "/node_modules/@openai/codex-*/vendor/*/bin/codex")
	if len(found) != 1 {
		t.Fatalf("found %v", found)
	}
	for name, flag := range map[string]string{"user": "", "project": " --project"} {
		t.Run(name, func(t *testing.T) {
			u := newInstallUser(t)
			expect := func(fault string) {
				t.Helper()
				u.expectFault(fault)
				u.link(found[0], "codex")
				u.expectFault(fault)
				if err := os.Remove(u.bin + "/codex"); err != nil {
					t.Fatal(err)
				}
			}
			config := u.home + "/.codex/config.toml"
			u.write(config, fmt.Sprintf("[analytics]\nenabled = false\n[projects.%q]\ntrust_level = \"trusted\"\n", u.project))
			u.expect("install codex"+flag, 0)
			expect("Codex does not trust the hook")

			trusted := u.read(config) + doctorTrustEntry(u, found[0])
			u.write(config, trusted)
			expect("")
			u.write(config, trusted+"enabled = false\n")
			expect("switched off")
			u.write(config, strings.Replace(trusted, "sha256:", "sha256:0", 1))
			expect("Codex does not trust the hook")
			u.write(config, trusted+"[features]\nhooks = false\n")
			expect("features.hooks turns the gate off")
			if flag != "" {
				u.write(config, strings.Replace(trusted, `"trusted"`, `"untrusted"`, 1))
				expect("codex trusted")
			}
		})
	}
}
