// Package promptgate holds the rules of the prompt gate, and no front end.
//
// A front end calls Start, shows Review.Question, passes the person's answer to
// Step, and repeats until Review.Outcome reports an end:
//
//	review, err := gate.Start(ctx, input, onDraft)
//	for err == nil && !review.Done() {
//		review, err = gate.Step(ctx, review, ask(review.Question()), onDraft)
//	}
//
// A timeout, a dismissal or the end of input is the answer Cancel.
package promptgate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Rewriter writes candidates. It is safe for concurrent use.
type Rewriter interface {
	Rewrite(ctx context.Context, req rewrite.Request) (rewrite.Candidate, error)
	// Warm blocks while the model loads. A failure shows in the next Rewrite.
	Warm(ctx context.Context)
}

// Gate runs reviews. It keeps none of their state, and is safe for concurrent use.
type Gate struct {
	rewriter Rewriter
	standing rewrite.Level

	// Warming outlives the Start that began it: a front end may return to its
	// own caller while the person picks a level.
	background context.Context
	stop       context.CancelFunc
	warming    atomic.Bool
}

// New returns a Gate. A standing level skips the level question; empty asks it.
func New(rewriter Rewriter, standing rewrite.Level) *Gate {
	background, stop := context.WithCancel(context.Background())
	return &Gate{rewriter: rewriter, standing: standing, background: background, stop: stop}
}

// Close abandons the loading of a model that no review has needed yet.
func (g *Gate) Close() { g.stop() }

// Start opens a review. With a standing level it also runs the model, as Step
// would; otherwise the model loads in the background while the person decides.
//
// Bad input is an *Error. If ctx ends during the rewrite, Start returns the
// context's error and a review that asks for a level.
func (g *Gate) Start(ctx context.Context, in Input, onDraft func(text string)) (Review, error) {
	if err := in.Validate(); err != nil {
		return Review{}, err
	}
	in.History = RecentHistory(in.History)
	review := Review{stage: AskLevel, input: in}
	if g.standing != "" {
		return g.write(ctx, review, g.standing, "", onDraft)
	}
	if g.warming.CompareAndSwap(false, true) {
		go func() {
			defer g.warming.Store(false)
			g.rewriter.Warm(g.background)
		}()
	}
	return review, nil
}

// Step applies an answer and returns the review that follows. It blocks while
// the model works; onDraft, which may be nil, is as rewrite.Request.OnDraft.
//
// A model's failure is not an error of Step but part of the next Question. An
// error is either an *Error that refuses the answer, or that of ctx; the review
// then comes back unchanged, and its question may be asked again.
func (g *Gate) Step(ctx context.Context, r Review, a Answer, onDraft func(text string)) (Review, error) {
	if err := r.admit(a); err != nil {
		return r, err
	}
	switch a.Choice {
	case Original, Rewritten, Cancel:
		r.chosen = a.Choice
		return r, nil
	case Edit:
		return r.edit(a.Text), nil
	case Update:
		return g.write(ctx, r, r.level, strings.TrimSpace(a.Text), onDraft)
	case Retry:
		return g.write(ctx, r, r.level, r.failedFeedback, onDraft)
	default:
		return g.write(ctx, r, rewrite.Level(a.Choice), "", onDraft)
	}
}

// write makes the first version or, with feedback, the next one.
func (g *Gate) write(ctx context.Context, r Review, level rewrite.Level, feedback string, onDraft func(string)) (Review, error) {
	req := r.input.request(level, onDraft)
	if feedback != "" {
		req.Previous = r.shown.Text
		req.Feedback = slices.Concat(r.feedback, []string{feedback})
	}
	candidate, err := g.candidate(ctx, req)
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	r.level = level
	r.turn++
	if err != nil {
		r.failure, r.failedFeedback = AsError(err), feedback
		if r.stage == AskLevel {
			r.stage = AskAfterFailure
		}
		return r, nil
	}
	r.stage, r.shown, r.feedback, r.edited = AskVersion, candidate, req.Feedback, false
	r.failure, r.failedFeedback = nil, ""
	return r, nil
}

// candidate refuses a text that no front end could show and return unaltered.
func (g *Gate) candidate(ctx context.Context, req rewrite.Request) (rewrite.Candidate, error) {
	candidate, err := g.rewriter.Rewrite(ctx, req)
	if err != nil {
		return rewrite.Candidate{}, err
	}
	if text := candidate.Text; isBlank(text) || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return rewrite.Candidate{}, fmt.Errorf("%w: the rewrite is empty or not text; try again, or use another model", engine.ErrMalformed)
	}
	return candidate, nil
}
