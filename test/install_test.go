//go:build integration

package test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func (u *installUser) expectEmpty(dir string) {
	u.t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		u.t.Fatalf("%s holds %v, %v", dir, entries, err)
	}
}

func TestInstallSaysWhatIsLeftToDo(t *testing.T) {
	u := newInstallUser(t)
	u.env = append(u.env, "PROMPT_GATE_PROVIDER=embedded", "PROMPT_GATE_MODELS_DIR="+u.bin)
	u.expect("install Codex --dry-run", 0, "+[mcp_servers.prompt-gate]", "+++ "+u.home+"/.codex/hooks.json")
	u.expectEmpty(u.home)
	u.expect("install codex", 0, "created ~/.codex/hooks.json", "trust the hook", "If it breaks, nothing is sent", "prompt-gate pull")
	u.expect("install codex", 0, "already installed")
	u.expect("install continue", 0, "not a gate")

	u.env = append(u.env, "PROMPT_GATE_LEVEL=nonsense")
	u.expect("uninstall codex continue", 0, "removed ~/.codex/hooks.json")
	u.expect("uninstall codex", 0, "nothing is installed")
	u.expectEmpty(u.home)
}

func TestInstallForOneProject(t *testing.T) {
	u := newInstallUser(t)
	u.expect("install gemini --project", 0, "created "+u.project+"/.gemini/settings.json", "version control")
	u.expect("doctor gemini", 0, "Gemini CLI, in "+u.project)
	u.expect("uninstall gemini --project", 0)
	u.expectEmpty(u.project)
	u.project = u.home
	u.expect("install gemini --project", 2, "not a project")
}

func TestInstallRefusesAndWarns(t *testing.T) {
	u := newInstallUser(t)
	u.expect("install emacs", 2, "claude, codex")
	u.expect("install", 2, "found no agent")
	u.write(u.home+"/.claude/settings.json", "{\n  \"a\": oops\n}")
	u.expect("install", 2, "Claude Code", "`prompt-gate install claude`")
	u.expect("install claude qwen", 1, "settings.json, line 2", "No file of Claude Code was changed", "Qwen Code: installed")
	u.write(u.home+"/.claude/settings.json", "{\n  // mine\n}")
	u.expect("install claude", 0, "does not work yet", "line 2: a comment")
}

func TestInstallUsesTheNameOnPath(t *testing.T) {
	u := newInstallUser(t)
	u.link(u.binary, "prompt-gate")
	u.expect("install gemini --dry-run", 0, "'"+u.bin+"/prompt-gate' hook gemini")
}

func TestInstallAsksOnATerminal(t *testing.T) {
	for typed, status := range map[string]int{"9\n2\n": 0, "\n": 3, "\x04": 3, "\x03": 3} {
		t.Run(typed, func(t *testing.T) {
			u := newInstallUser(t)
			u.write(u.bin+"/codex", "#!/bin/sh\n")
			u.write(u.bin+"/qwen", "#!/bin/sh\n")
			cmd := u.command("install")
			terminal, err := pty.Start(cmd)
			if err != nil {
				t.Fatal(err)
			}
			defer terminal.Close()
			screen := bufio.NewReader(terminal)
			if listed, err := screen.ReadString('?'); err != nil || !strings.Contains(listed, "2  qwen") {
				t.Fatalf("%q, %v", listed, err)
			}
			if _, err := io.WriteString(terminal, typed); err != nil {
				t.Fatal(err)
			}
			shown, _ := io.ReadAll(screen)
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
				t.Fatalf("%v: %s", err, shown)
			}
			if status == 0 {
				u.expect("uninstall qwen", 0, "removed ~/.qwen/settings.json")
			}
			u.expectEmpty(u.home)
		})
	}
}

func TestInstallProxy(t *testing.T) {
	const servers = `{"mcpServers": {
	"files": {"command": "files-server", "env": {"DB_PASS": "made-up-password"}},
	"tracker": {"type": "http", "url": "https://example.com/mcp"}
}}`
	u := newInstallUser(t)
	u.write(u.home+"/.claude.json", servers)
	if diff := u.expect("install --proxy claude --dry-run", 0, `+    "approveDestructive": true`); strings.Contains(diff, "made-up-password") {
		t.Errorf("a key is shown:\n%s", diff)
	}
	u.expect("install --proxy claude", 0, `"tracker" stays outside the gate`, "OAuth", "shell")
	u.expectFault(`claude tools: "files" cannot start`)
	u.write(u.bin+"/files-server", "#!/bin/sh\n")
	u.expect("doctor", 0, "outside the tool gate: tracker", "shell, editor")

	config := u.home + "/.config/prompt-gate/proxy/claude.json"
	if err := os.Chmod(config, 0o644); err != nil {
		t.Fatal(err)
	}
	u.expectFault("may hold keys")
	u.expect("install --proxy claude", 0)
	u.expectFault("")

	confirmed := u.read(config)
	u.expect("proxy "+config, 0)
	edit := func(text string) {
		if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	edit(strings.Replace(confirmed, "true", "false", 1))
	u.expectFault("last confirmed is still in force")
	edit(confirmed)

	u.expect("uninstall claude", 0, "removed ~/.config/prompt-gate/proxy/claude.json")
	if got := u.read(u.home + "/.claude.json"); got != servers {
		t.Errorf("got %s", got)
	}
}
