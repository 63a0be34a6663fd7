package gatetest

import (
	"fmt"

	"github.com/prompt-gate/prompt-gate/engine"
	pg "github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Scenarios is the table that every front end runs.
func Scenarios() []Scenario {
	const (
		typed    = "fix the login"
		light    = typed + " [light]"
		foreign  = "thông tin việt nam 日本語"
		verbatim = "  keep <this> & \"that\"\r\n\tas `is`  \n"
		mine     = "my own words"
	)
	down := fmt.Errorf("%w: start it", engine.ErrUnavailable)
	slow := fmt.Errorf("%w: wait longer", rewrite.ErrTimeout)

	level := func(c pg.Choice) Move { return Move{At: pg.AskLevel, Sees: "balanced", Choice: c} }
	pick := func(sees string, c pg.Choice) Move { return Move{At: pg.AskVersion, Sees: sees, Choice: c} }
	update := func(sees, feedback string) Move {
		return Move{At: pg.AskVersion, Sees: sees, Choice: pg.Update, Text: feedback}
	}
	failed := func(err error, c pg.Choice) Move { return Move{At: pg.AskAfterFailure, Sees: err.Error(), Choice: c} }
	edit := Move{At: pg.AskVersion, Sees: light, Choice: pg.Edit, Text: mine}
	first := level(pg.Light)

	limit := Scenario{Name: "25 updates and no more", Prompt: typed, Moves: []Move{first}, Approves: light, Calls: 1 + pg.MaxRevisions}
	sees := light
	for n := range pg.MaxRevisions {
		feedback := fmt.Sprint("n", n+1)
		limit.Moves = append(limit.Moves, update(sees, feedback))
		limit.Feedback = append(limit.Feedback, feedback)
		limit.Approves += " +" + feedback
		sees = "+" + feedback
	}
	limit.Moves = append(limit.Moves,
		Move{At: pg.AskVersion, Sees: sees, Choice: pg.Update, Text: "more", Refused: pg.RevisionLimit},
		pick(sees, pg.Rewritten))

	return []Scenario{
		{Name: "rewritten", Prompt: typed, Moves: []Move{first, pick(light, pg.Rewritten)}, Approves: light, Calls: 1},
		{Name: "original", Prompt: typed, Moves: []Move{level(pg.Balanced), pick(Warning, pg.Original)}, Approves: typed, Calls: 1},
		{Name: "cancel", Prompt: typed, Moves: []Move{level(pg.Detailed), pick(typed+" [detailed]", pg.Cancel)}, Calls: 1},
		{Name: "other scripts", Prompt: foreign, Moves: []Move{first, pick(foreign, pg.Rewritten)}, Approves: foreign + " [light]", Calls: 1},
		{Name: "the original keeps every byte", Prompt: verbatim, Moves: []Move{first, pick("keep <this>", pg.Original)}, Approves: verbatim, Calls: 1},
		{Name: "standing level", Prompt: typed, Standing: rewrite.Light, Moves: []Move{pick(light, pg.Rewritten)}, Approves: light, Calls: 1},
		{Name: "send as typed at the level", Prompt: typed, Moves: []Move{level(pg.Original)}, Approves: typed},
		{Name: "cancel at the level", Prompt: typed, Moves: []Move{level(pg.Cancel)}},
		{Name: "dismiss the level", Prompt: typed, Moves: []Move{level(Dismiss)}},
		{Name: "dismiss the rewrite", Prompt: typed, Moves: []Move{first, pick(light, Dismiss)}, Calls: 1},
		{
			Name: "updates keep earlier feedback", Prompt: typed,
			Moves:    []Move{first, update(light, "a"), update(light+" +a", "b"), pick(light+" +a +b", pg.Rewritten)},
			Approves: light + " +a +b", Calls: 3, Feedback: []string{"a", "b"},
		},
		{
			Name: "original after an update", Prompt: typed,
			Moves:    []Move{first, update(light, "a"), pick(light+" +a", pg.Original)},
			Approves: typed, Calls: 2, Feedback: []string{"a"},
		},
		{
			Name: "update without feedback", Prompt: typed,
			Moves:    []Move{first, {At: pg.AskVersion, Sees: light, Choice: pg.Update, Refused: pg.InvalidInput}, pick(light, pg.Rewritten)},
			Approves: light, Calls: 1,
		},
		limit,
		{Name: "edit then choose", Prompt: typed, Moves: []Move{first, edit, pick(mine, pg.Rewritten)}, Approves: mine, Calls: 1},
		{Name: "an edit alone approves nothing", Prompt: typed, Moves: []Move{first, edit, pick(mine, Dismiss)}, Calls: 1},
		{
			Name: "update revises the edit", Prompt: typed,
			Moves:    []Move{first, edit, update(mine, "a"), pick(mine+" +a", pg.Rewritten)},
			Approves: mine + " +a", Calls: 2, Feedback: []string{"a"},
		},
		{Name: "send as typed after a failure", Prompt: typed, Faults: []error{down}, Moves: []Move{first, failed(down, pg.Original)}, Approves: typed, Calls: 1},
		{Name: "cancel after a failure", Prompt: typed, Faults: []error{slow}, Moves: []Move{first, failed(slow, pg.Cancel)}, Calls: 1},
		{Name: "dismiss a failure", Prompt: typed, Standing: rewrite.Light, Faults: []error{down}, Moves: []Move{failed(down, Dismiss)}, Calls: 1},
		{
			Name: "retry after failures", Prompt: typed, Faults: []error{down, slow},
			Moves:    []Move{first, failed(down, pg.Retry), failed(slow, pg.Retry), pick(light, pg.Rewritten)},
			Approves: light, Calls: 3,
		},
		{
			Name: "a failed update keeps the last version", Prompt: typed, Faults: []error{nil, slow},
			Moves:    []Move{first, update(light, "a"), pick(slow.Error(), pg.Rewritten)},
			Approves: light, Calls: 2, Feedback: []string{"a"},
		},
		{
			Name: "retry a failed update", Prompt: typed, Faults: []error{nil, down},
			Moves:    []Move{first, update(light, "a"), pick(down.Error(), pg.Retry), pick(light+" +a", pg.Rewritten)},
			Approves: light + " +a", Calls: 3, Feedback: []string{"a"},
		},
	}
}
