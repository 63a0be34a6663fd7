//go:build agents

package agents

import (
	"slices"
	"strings"
	"testing"
	"time"
)

const errand = "Count the teaspoons in the drawer."

func delegation(c client) toolCall {
	return map[string]toolCall{
		"claude":    {Name: "Agent", Input: object{"description": "count", "prompt": errand}},
		"codex":     {Name: "spawn_agent", Namespace: "multi_agent_v1", Input: object{"message": errand}},
		"gemini":    {Name: "invoke_agent", Input: object{"agent_name": "generalist", "prompt": errand}},
		"qwen":      {Name: "agent", Input: object{"description": "count", "prompt": errand, "run_in_background": false}},
		"opencode1": {Name: "task", Input: object{"description": "count", "prompt": errand, "subagent_type": "general"}},
		"opencode2": {Name: "subagent", Input: object{"description": "count", "prompt": errand, "agent": "general"}},
		"copilot":   {Name: "task", Input: object{"description": "count", "prompt": errand, "name": "count", "agent_type": "general-purpose"}},
	}[c.name]
}

// What the model tells a subagent is no prompt of the person's.
func TestSubagentIsNotHeld(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		d, _ := gatedDesk(t, c, "unattended_ms = 1")
		if c.name == "qwen" {
			d.client.headless = []string{"--approval-mode=default", "--allowed-tools=agent", "-p"}
		}
		d.model.callTool(delegation(c))
		const reply = "yes, go for it"
		subagentAsked := func() bool {
			return slices.ContainsFunc(d.model.requestsWith(errand), func(body string) bool { return !strings.Contains(body, reply) })
		}
		// A client may end with its own turn, and not wait for the subagent.
		deadline := time.Now().Add(patience)
		d.model.answer = func(body string) string {
			for strings.Contains(body, errand) && !subagentAsked() && time.Now().Before(deadline) {
				time.Sleep(10 * time.Millisecond)
			}
			return modelAnswer
		}
		if d.submit(reply).succeeds(); !subagentAsked() {
			t.Error("the subagent never asked the model")
		}
	})
}
