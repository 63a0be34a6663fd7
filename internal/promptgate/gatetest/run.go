package gatetest

import (
	"slices"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Dismiss is the move of a person who leaves without choosing: a closed dialog,
// Ctrl-C, the end of input.
const Dismiss promptgate.Choice = "(dismiss)"

// Move is one act of the person.
type Move struct {
	// At is the question that is open.
	At promptgate.Stage
	// Sees is text that the front end must show with that question.
	Sees   string
	Choice promptgate.Choice
	// Text is the feedback for Update, or the whole new version for Edit.
	Text string
	// Refused is set when the gate refuses the move and asks again.
	Refused promptgate.Kind
}

// Scenario is one review from start to end.
type Scenario struct {
	Name     string
	Prompt   string
	Standing rewrite.Level
	// Faults is as Rewriter.Faults.
	Faults []error
	Moves  []Move

	// Approves is the text that the review approves; empty if it is cancelled.
	Approves string
	// Calls counts the calls of the model.
	Calls int
	// Feedback is what the last of those calls carries.
	Feedback []string
}

// Uses reports whether the person makes this choice at this question.
func (s Scenario) Uses(at promptgate.Stage, choice promptgate.Choice) bool {
	return slices.ContainsFunc(s.Moves, func(m Move) bool { return m.At == at && m.Choice == choice })
}

// Run plays every scenario as a parallel subtest. play drives a front end over gate: it
// submits s.Prompt, makes s.Moves in order, checks what each Sees, and returns
// the text that the front end gave out as approved, or "" if it cancelled.
func Run(t *testing.T, play func(t *testing.T, gate *promptgate.Gate, s Scenario) (approved string)) {
	t.Helper()
	for _, s := range Scenarios() {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			rewriter := &Rewriter{Faults: s.Faults}
			gate := promptgate.New(rewriter, s.Standing)
			defer gate.Close()
			if approved := play(t, gate, s); approved != s.Approves {
				t.Errorf("approved %q, want %q", approved, s.Approves)
			}
			requests := rewriter.Requests()
			if len(requests) != s.Calls {
				t.Fatalf("the model was called %d times, want %d", len(requests), s.Calls)
			}
			if s.Calls > 0 && !slices.Equal(requests[s.Calls-1].Feedback, s.Feedback) {
				t.Errorf("the last call carried feedback %q, want %q", requests[s.Calls-1].Feedback, s.Feedback)
			}
		})
	}
}
