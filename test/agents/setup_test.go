//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInstalledForOneProject(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		d, _ := gatedDesk(t, c)
		d.gate("uninstall", c.agent)
		d.gate("install", c.agent, "--project")
		d.approve(d.rewriteOf(original))
		d.neverSent(slip)
	})
}

func TestBinaryDeleted(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		d := newDesk(t, c)
		doomed := filepath.Join(d.home, "prompt-gate")
		if err := os.Link(gateBinary, doomed); err != nil {
			t.Fatal(err)
		}
		d.start([]string{doomed, "install", c.agent}).succeeds()
		if err := os.Remove(doomed); err != nil {
			t.Fatal(err)
		}
		d.submit(original).wait()
		d.neverSent(slip)

		d.gate("uninstall", c.agent)
		d.submit(original).succeeds()
		d.sent(original)
	})
}

// Copilot CLI also runs the hooks of VS Code, and of Claude Code in a project.
func TestCopilotAsksOnceBesideOtherAgentsHooks(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		d, _ := gatedDesk(t, c)
		d.gate("install", "vscode")
		d.gate("install", "claude", "--project")
		d.approve(d.rewriteOf(original))
		d.neverSent(slip)
	}, "copilot")
}

func TestOpenCodePassesASlashCommand(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		c.headless = append(c.headless, "--command", "tidy")
		d, _ := gatedDesk(t, c, "unattended_ms = 1")
		d.write(".config/opencode/commands/tidy.md", "Tidy up $ARGUMENTS")
		d.submit("the attic").succeeds()
		d.sent("Tidy up the attic")
	}, "opencode1")
}
