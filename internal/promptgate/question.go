package promptgate

import (
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Stage says which question is open.
type Stage string

// The questions.
const (
	// AskLevel comes before any rewrite.
	AskLevel Stage = "level"
	// AskVersion compares the original with a rewrite.
	AskVersion Stage = "version"
	// AskAfterFailure follows a first rewrite that failed.
	AskAfterFailure Stage = "failure"
)

// Choice is one entry of a menu.
type Choice string

// The choices. Original is also "send as typed".
const (
	Light            = Choice(rewrite.Light)
	Balanced         = Choice(rewrite.Balanced)
	Detailed         = Choice(rewrite.Detailed)
	Original  Choice = "original"
	Rewritten Choice = "rewritten"
	Update    Choice = "update"
	Cancel    Choice = "cancel"
	Edit      Choice = "edit"
	Retry     Choice = "retry"
)

// Option is a Choice with the words that every front end uses for it.
type Option struct {
	Choice Choice
	Label  string
	Hint   string
}

// Question is all that a front end shows. Its texts are untrusted, and raw.
type Question struct {
	Stage    Stage
	Original string
	// Level is empty at AskLevel.
	Level rewrite.Level

	// Rewritten and the fields below it describe the version on offer, at AskVersion.
	Rewritten string
	Changes   []string
	Warnings  []string
	Mode      rewrite.Mode
	Model     string
	Edited    bool
	Revisions int

	// Failure says why the last rewrite failed. At AskVersion that was an
	// update, and Rewritten is the version from before it.
	Failure *Error
	// Options is the menu, in order. None is a default.
	Options []Option
	// Digest identifies the texts of this question.
	Digest string
}

// Answer is what the person chose.
type Answer struct {
	Choice Choice
	// Digest is that of the Question that the person saw. Cancel needs none.
	Digest string
	// Text is the feedback for Update, or the whole new version for Edit.
	Text string
}

// Answer pairs a choice, and its text if it takes one, with this question.
func (q Question) Answer(choice Choice, text string) Answer {
	return Answer{Choice: choice, Digest: q.Digest, Text: text}
}

// Offers reports whether choice is on the menu.
func (q Question) Offers(choice Choice) bool {
	return slices.ContainsFunc(q.Options, func(o Option) bool { return o.Choice == choice })
}

// Summary is Changes as one paragraph.
func (q Question) Summary() string { return summarize(q.Changes) }

func summarize(changes []string) string {
	if len(changes) == 0 {
		return "No changes."
	}
	return strings.Join(changes, " ")
}

// menu keeps Update in its place at the revision limit, so that no number moves.
func menu(stage Stage, failed bool) []Option {
	asTyped := Option{Original, "send as typed", "use the prompt without a rewrite"}
	cancel := Option{Cancel, "cancel", "send nothing"}
	switch stage {
	case AskLevel:
		return []Option{
			{Light, "light", "fewest changes, close to the original"},
			{Balanced, "balanced", "adds the missing structure, context and quality criteria"},
			{Detailed, "detailed", "a full specification with acceptance criteria"},
			asTyped,
			cancel,
		}
	case AskAfterFailure:
		return []Option{asTyped, {Retry, "retry", "try the rewrite again"}, cancel}
	}
	options := []Option{
		{Original, "original", "send the prompt as typed"},
		{Rewritten, "rewritten", "send the rewrite"},
		{Update, "update", "say what to change, then review again"},
		cancel,
		{Edit, "edit", "change the rewrite by hand, then review again"},
	}
	if failed {
		options = append(options, Option{Retry, "retry", "try the failed update again"})
	}
	return options
}
