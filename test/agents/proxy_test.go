//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/inbox/inboxtest"
	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

func TestClaudeBehindTheToolGate(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		d := newDesk(t, c)
		d.configureGate()
		d.setenv("ENABLE_TOOL_SEARCH=false") // the mock model does not search
		server := testenv.Built(t, "test/proxy/node_modules/.bin/mcp-server-filesystem", "test-agents")
		d.start(slices.Concat(c.command(t), []string{"mcp", "add", "--scope", "user", "files", "--", "node", server, d.project})).succeeds()
		d.gate("install", "--proxy", "claude")
		call := func(tool string, input object) *process {
			d.model.callTool(toolCall{Name: "mcp__tool-gate__files__" + tool, Input: input})
			return d.start(slices.Concat(c.command(t), c.headless, []string{"go ahead", "--permission-mode", "default", "--allowedTools", "mcp__tool-gate"}))
		}

		call("read_text_file", object{"path": filepath.Join(d.project, "notes.txt")}).succeeds()
		d.sent(projectNote)

		for choice, told := range map[string]string{"approve": "Successfully wrote", "deny": "not approved"} {
			path := filepath.Join(d.project, choice+".txt")
			run := call("write_file", object{"path": path, "content": "the exact words"})
			item := run.question()
			if _, err := os.Stat(path); err == nil || !strings.Contains(inboxtest.Text(item), "the exact words") {
				t.Fatalf("the call ran early, or the question is %q", inboxtest.Text(item))
			}
			d.person.Choose(item, choice)
			run.succeeds()
			d.sent(told)
			if _, err := os.Stat(path); (err == nil) != (choice == "approve") {
				t.Errorf("after %q: %v", choice, err)
			}
		}
	}, "claude")
}
