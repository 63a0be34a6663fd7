// Package guide is the instant tier of rewriting: the person's words stay, and
// a few prepared lines for that kind of request follow them.
package guide

import (
	"context"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/internal/brief"
)

// Request asks for a guide.
type Request struct {
	Prompt string
	// Lang is the prompt's ISO 639-1 code, or empty when that is unknown.
	Lang string
	// Level is light, balanced or detailed.
	Level string
}

// Selection is a prompt with its guide.
type Selection struct {
	// Brief holds the person's words in Request.
	Brief brief.Brief
	// Kind names the guide taken; it is empty when none was.
	Kind string
	// Specific reports a guide for one kind of request, not a broad one.
	Specific bool
	// Notes is what the person should know.
	Notes []string
}

// Select adds the guide that fits the prompt.
func Select(_ context.Context, _ engine.Provider, req Request) (Selection, error) {
	s := Selection{Brief: brief.Brief{Request: req.Prompt}}
	if req.Level == "light" {
		return s, nil
	}
	for _, l := range openBook(req.Lang)["any"] {
		s.Kind = "any"
		s.Brief.Points = append(s.Brief.Points, l.text)
	}
	return s, nil
}
