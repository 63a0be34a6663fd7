package mcpserver

import (
	"fmt"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/printable"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
)

const levelHeadline = "How much should the rewrite add to your prompt?"

// describe words a question for the person. What matters most comes first,
// since some clients show only the first lines.
func describe(question promptgate.Question) string {
	switch question.Stage {
	case promptgate.AskLevel:
		return levelHeadline + "\n" + fenced(question.Original)
	case promptgate.AskAfterFailure:
		return "The rewrite failed: " + printable.Line(question.Failure.Message) + "\n\nYour prompt:\n" + fenced(question.Original)
	}
	var text strings.Builder
	if question.Failure != nil {
		fmt.Fprintf(&text, "The update failed, so this is the same version: %s\n", printable.Line(question.Failure.Message))
	}
	for _, warning := range question.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", printable.Line(warning))
	}
	version := string(question.Level)
	if question.Revisions > 0 {
		version += fmt.Sprintf(", update %d of %d", question.Revisions, promptgate.MaxRevisions)
	}
	fmt.Fprintf(&text, "Rewritten (%s):\n%s\n\nOriginal:\n%s\n\nChanges: %s",
		version, fenced(question.Rewritten), fenced(question.Original), printable.Line(question.Summary()))
	return text.String()
}

// fenced uses a fence that text cannot close. So text cannot pose as our words,
// and a client that renders Markdown neither hides part of it nor loads images.
func fenced(text string) string {
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + printable.Text(text) + "\n" + fence
}

func label(option promptgate.Option) string { return option.Label + ": " + option.Hint }
