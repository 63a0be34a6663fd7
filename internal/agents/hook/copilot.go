package hook

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/prompt-gate/prompt-gate/internal/agents"
)

// isRunByCopilot goes by a variable that Copilot CLI gives only to its hooks.
func isRunByCopilot() bool { return os.Getenv("COPILOT_PROJECT_DIR") != "" }

// isLeftToCopilotsHook reports whether Copilot CLI is running another agent's
// hook beside its own. It shows each of them the original, so both would ask,
// and only its own can replace. A project's hook counts only in the folder
// that this one was loaded from, since the project may not be trusted.
func isLeftToCopilotsHook(agent string, in input) bool {
	if agent != "claude" && agent != "vscode" || in.Timestamp == nil || in.Transcript != "" || !isRunByCopilot() {
		return false
	}
	copilot, _ := agents.Find("copilot")
	own := copilot.Plan(agents.User, os.Getenv("HOME"), "", "", os.Getenv)[0]
	beside := filepath.Join(os.Getenv("COPILOT_HOOK_DIR"), filepath.Base(own.Path))
	return slices.ContainsFunc([]string{own.Path, beside}, func(path string) bool {
		content, err := os.ReadFile(path)
		return err == nil && filepath.IsAbs(path) && own.IsOurs(content)
	})
}

// copilotTranscript is where Copilot CLI, which does not tell its hooks, keeps a session.
func copilotTranscript(session string) string {
	copilot, _ := agents.Find("copilot")
	return filepath.Join(copilot.Folders(os.Getenv("HOME"), os.Getenv)[0], "session-state", filepath.Base(session), "events.jsonl")
}
