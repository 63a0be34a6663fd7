package promptgate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Review is one prompt on its way through the gate. It is an immutable value,
// so a front end that stores it between answers must itself make sure that each
// stored copy is answered once. The zero Review accepts no answer.
type Review struct {
	stage Stage
	input Input
	level rewrite.Level
	// turn counts questions, so that an answer to an earlier one is refused
	// even when the texts are the same.
	turn     int
	shown    rewrite.Candidate
	edited   bool
	feedback []string

	failure        *Error
	failedFeedback string

	chosen Choice
}

// Outcome is how a review ended.
type Outcome struct {
	// Choice is Original, Rewritten or Cancel.
	Choice Choice
	// Prompt is the approved text, exactly as shown. The texts are all empty
	// unless the outcome is Approved.
	Prompt   string
	Original string
	// Rewritten is the last version shown; empty if there was none.
	Rewritten string
}

// Approved reports whether the person chose to send Prompt.
func (o Outcome) Approved() bool { return o.Choice == Original || o.Choice == Rewritten }

// Done reports whether the review has ended.
func (r Review) Done() bool { return r.chosen != "" }

// Outcome says how the review ended. Until then it is not Approved.
func (r Review) Outcome() Outcome {
	switch r.chosen {
	case Original:
		return Outcome{Choice: Original, Prompt: r.input.Prompt, Original: r.input.Prompt, Rewritten: r.shown.Text}
	case Rewritten:
		return Outcome{Choice: Rewritten, Prompt: r.shown.Text, Original: r.input.Prompt, Rewritten: r.shown.Text}
	default:
		return Outcome{Choice: r.chosen}
	}
}

// Input is what the review began with.
func (r Review) Input() Input { return r.input }

// Question is what to ask the person now; the zero Question once Done.
func (r Review) Question() Question {
	if r.stage == "" || r.Done() {
		return Question{}
	}
	return Question{
		Stage:     r.stage,
		Original:  r.input.Prompt,
		Level:     r.level,
		Rewritten: r.shown.Text,
		Changes:   slices.Clone(r.shown.Changes),
		Warnings:  slices.Clone(r.shown.Warnings),
		Mode:      r.shown.Mode,
		Model:     r.shown.Model,
		Edited:    r.edited,
		Revisions: len(r.feedback),
		Failure:   r.failure,
		Options:   menu(r.stage, r.failure != nil),
		Digest:    r.digest(),
	}
}

func (r Review) digest() string {
	// Neither text can hold a NUL.
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s\x00%s", r.turn, r.input.Prompt, r.shown.Text))
	return hex.EncodeToString(sum[:])
}

// admit returns the reason why a cannot answer the open question, if any.
func (r Review) admit(a Answer) error {
	question := r.Question()
	switch {
	case question.Stage == "":
		return Invalid("this review is not open: start a new one")
	case a.Choice == Cancel:
		return nil
	case !question.Offers(a.Choice):
		names := make([]string, len(question.Options))
		for i, option := range question.Options {
			names[i] = string(option.Choice)
		}
		return Invalid("choose one of: %s", strings.Join(names, ", "))
	case a.Digest != question.Digest:
		return Invalid("the answer is for another text than the one now under review: read the current one and choose again")
	case a.Choice == Edit:
		return checkRequired("the edited text", a.Text, MaxEdit)
	case a.Choice == Update && question.Revisions >= MaxRevisions:
		return &Error{Kind: RevisionLimit, Message: fmt.Sprintf("the limit of %d updates is reached: choose original, rewritten or cancel", MaxRevisions)}
	case a.Choice == Update && isBlank(a.Text):
		return Invalid("update needs feedback: say what should change")
	case a.Choice == Update:
		return checkText("feedback", a.Text, MaxFeedback)
	}
	return nil
}

// edit shows the person's own version. The model's account of its changes no
// longer describes it, but the warnings may still apply.
func (r Review) edit(text string) Review {
	if text == r.shown.Text {
		return r
	}
	r.turn++
	r.shown.Text, r.shown.Changes, r.edited = text, []string{"Edited by hand."}, true
	r.failure, r.failedFeedback = nil, ""
	return r
}
