//go:build integration || external

package test

import (
	"testing"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/internal/inbox"
	"github.com/prompt-gate/prompt-gate/internal/inbox/inboxtest"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

// inboxUser is a new user, whose gates start the built binary as their inbox.
type inboxUser struct {
	config.Settings
	program string
	env     []string
}

func newInboxUser(t testing.TB) *inboxUser {
	home := t.TempDir()
	u := &inboxUser{program: testenv.Binary(t), env: testenv.Env(t, "HOME="+home), Settings: config.Settings{
		Provider: config.Embedded, ModelsDir: testenv.ModelsDir(t), CacheDir: t.TempDir(), StateDir: inboxtest.StateDir(home),
		InboxOpen: config.InboxOff, InboxIdle: time.Hour,
	}}
	t.Cleanup(func() { inboxtest.Stop(t, u.StateDir) })
	return u
}

func (u *inboxUser) client() *inbox.Client {
	client := inbox.NewClient(u.Settings)
	client.Program, client.Env = u.program, u.env
	return client
}

func inboxPrompt(text string) inbox.ReviewRequest {
	return inbox.ReviewRequest{Input: promptgate.Input{Prompt: text}, Source: "Claude Code in ~/shop"}
}

func inboxQuestion(title string, sections ...inbox.Section) inbox.Question {
	return inbox.Question{Title: title, Source: "proxy", Sections: sections, Options: []inbox.Option{{ID: "allow", Label: "allow"}, {ID: "deny", Label: "deny"}}}
}
