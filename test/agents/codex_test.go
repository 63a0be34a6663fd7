//go:build agents

package agents

import (
	"strings"
	"testing"
)

// codexReview trusts the hook as a person would, types the original, and waits for the rewrite's dialog.
func codexReview(t *testing.T, c client) (*desk, screen) {
	d, _ := gatedDesk(t, c)
	s := d.open("--no-daemon")
	s.press("2. Trust", "2")
	s.press("› 2. Trust", "Enter")
	s.waitFor("Ask Codex")
	s.enter(original, original)
	s.press("detailed", "2")
	s.waitFor(firstAdvice)
	return d, s
}

// codexChoose fills in the dialog that shows sees. Codex asks for the fields in alphabetical order.
func codexChoose(s screen, sees, feedback, choice string) {
	s.waitFor(sees)
	if feedback != "" {
		s.tmux("send-keys", "-l", feedback)
	}
	s.press("Field 1/2", "Enter")
	s.press("Field 2/2", choice)
}

func TestCodexScreen(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		t.Run("original", func(t *testing.T) {
			d, s := codexReview(t, c)
			codexChoose(s, firstAdvice, "", "1")
			s.waitFor(modelAnswer)
			d.sent(original)
			d.neverSent(restated, firstAdvice)
		})
		t.Run("update", func(t *testing.T) {
			d, s := codexReview(t, c)
			codexChoose(s, firstAdvice, feedback, "3")
			codexChoose(s, laterAdvice, "", "2")
			s.waitFor("You approved")
			d.neverSent(slip, restated)
			_, approved, _ := strings.Cut(d.gate("last"), restated) // after a note for the person
			s.enter(restated+approved, laterAdvice)
			s.waitFor(modelAnswer)
			d.sent(laterAdvice)
			d.neverSent(slip, firstAdvice, feedback)
		})
		t.Run("dismissed", func(t *testing.T) {
			d, s := codexReview(t, c)
			s.press(firstAdvice, "Escape")
			s.waitFor("You cancelled")
			d.stopped()
		})
	}, "codex")
}

func TestCodexWithoutATranscript(t *testing.T) {
	forClients(t, func(t *testing.T, c client) {
		c.headless = append(c.headless, "--ephemeral")
		d, _ := gatedDesk(t, c)
		d.approve(d.rewriteOf(original))
	}, "codex")
}
