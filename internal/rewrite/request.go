// Package rewrite turns a prompt and a level into a checked candidate.
package rewrite

import (
	"errors"
	"fmt"
	"strings"

	"github.com/prompt-gate/prompt-gate/engine"
)

// Level says how much a rewrite may add.
type Level string

// The levels, from least to most.
const (
	Light    Level = "light"
	Balanced Level = "balanced"
	Detailed Level = "detailed"
)

// Levels lists the levels in menu order.
func Levels() []Level { return []Level{Light, Balanced, Detailed} }

// ParseLevel accepts a level's name in any letter case.
func ParseLevel(name string) (Level, error) {
	for _, level := range Levels() {
		if strings.EqualFold(strings.TrimSpace(name), string(level)) {
			return level, nil
		}
	}
	return "", fmt.Errorf("%q is not a level: use light, balanced or detailed", name)
}

// ErrTimeout means that one model call took longer than allowed. Other
// failures wrap the errors of package engine, or the caller's context's.
var ErrTimeout = errors.New("the model took too long")

// Request asks for a first rewrite or, with Previous, for an update.
type Request struct {
	Prompt string
	Level  Level
	// Language names the rewrite's language; empty means the standing one,
	// or else the prompt's.
	Language string
	// Context is background that the caller supplied.
	Context string
	// History is the conversation so far, oldest first. Its last turns inform
	// the rewrite, and may supply names and numbers.
	History []engine.Message
	// Previous is the version that the person just saw, hand edits included.
	Previous string
	// Feedback holds all that the person asked for so far, oldest first. The
	// last one is yet to be applied to Previous.
	Feedback []string
	// OnDraft, if set, receives the whole text so far each time it changes,
	// before Rewrite returns. A draft is unchecked, and may shrink or differ
	// from the Candidate: it is for watching, never for approving.
	OnDraft func(text string)
}

// Mode says how a candidate is written.
type Mode string

// The modes.
const (
	// Compose has the model write the rewrite.
	Compose Mode = "compose"
	// Select keeps the person's words and has the model pick a guide.
	Select Mode = "select"
)

// Candidate is a rewrite that has been checked, but that nobody has approved.
type Candidate struct {
	Text string
	// Changes describes how Text differs from the prompt, a sentence each.
	Changes []string
	// Warnings is all that the person should know before choosing, Repairs included.
	Warnings []string
	// Repairs reports each part of the model's writing that was replaced or left out.
	Repairs []string
	Mode    Mode
	Model   string
}
