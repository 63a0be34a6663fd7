//go:build integration || agents

package test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

// installUser has an empty home, a project to work in, and only bin on PATH.
type installUser struct {
	t                          *testing.T
	home, project, bin, binary string
	env                        []string
}

func newInstallUser(t *testing.T) *installUser {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &installUser{t: t, home: root + "/home", project: root + "/project", bin: root + "/bin", binary: testenv.Binary(t)}
	for _, dir := range []string{u.home, u.project, u.bin} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	// A server's model is not checked, which spares reading the test model each time.
	u.env = testenv.Env(t, "HOME="+u.home, "PATH="+u.bin, "PROMPT_GATE_PROVIDER=openai-compatible")
	return u
}

func (u *installUser) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), u.binary, args...)
	cmd.Dir, cmd.Env = u.project, u.env
	return cmd
}

// expect runs a command, and checks its status and parts of its output.
func (u *installUser) expect(line string, status int, parts ...string) string {
	u.t.Helper()
	cmd := u.command(strings.Fields(line)...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		u.t.Fatalf("%s: %v, want status %d:\n%s", line, err, status, output)
	}
	for _, part := range parts {
		if !bytes.Contains(output, []byte(part)) {
			u.t.Fatalf("%s: no %q in:\n%s", line, part, output)
		}
	}
	return string(output)
}

func (u *installUser) write(path, text string) {
	u.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		u.t.Fatal(err)
	}
}

func (u *installUser) read(path string) string {
	u.t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		u.t.Fatal(err)
	}
	return string(text)
}

func (u *installUser) link(target, name string) {
	u.t.Helper()
	if err := os.Symlink(target, filepath.Join(u.bin, name)); err != nil {
		u.t.Fatal(err)
	}
}

// faults returns the doctor's, each as "subject check: message".
func (u *installUser) faults() string {
	u.t.Helper()
	cmd := u.command("doctor", "--json")
	output, _ := cmd.Output()
	var report struct {
		OK     bool
		Checks []struct{ Subject, Check, Status, Message, Cure string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		u.t.Fatalf("%v in %s", err, output)
	}
	var faults []string
	for _, c := range report.Checks {
		if c.Status == "fault" {
			faults = append(faults, c.Subject+" "+c.Check+": "+c.Message)
			if c.Cure == "" {
				u.t.Errorf("no cure for %q", c.Message)
			}
		}
	}
	if status := cmd.ProcessState.ExitCode(); report.OK != (len(faults) == 0) || status != min(len(faults), 1) {
		u.t.Errorf("status %d for %s", status, output)
	}
	return strings.Join(faults, "\n")
}

// expectFault wants none if part is empty.
func (u *installUser) expectFault(part string) {
	u.t.Helper()
	if faults := u.faults(); !strings.Contains(faults, part) || part == "" && faults != "" {
		u.t.Fatalf("the faults are %q, want %q", faults, part)
	}
}
