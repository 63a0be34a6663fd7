package rewrite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/brief"
	"github.com/prompt-gate/prompt-gate/internal/redact"
	"github.com/prompt-gate/prompt-gate/internal/workspace"
)

const (
	// maxReferences bounds the lines that the workspace adds to a rewrite.
	maxReferences = 6
	// The model reads maxTurns of the conversation, maxTurn characters of each.
	maxTurns, maxTurn = 2, 300
)

// grounding is what the workspace says about the names that the person used.
// Code writes it into the rewrite, so no model has to see it.
type grounding []workspace.Reference

func (j *job) lookUp(ctx context.Context) {
	if j.opts.Workspace == nil || j.req.Level == Light {
		return
	}
	words := strings.Join(append([]string{protect(j.req.Prompt).prose()}, j.req.Feedback...), "\n")
	found, err := j.opts.Workspace.Ground(ctx, words)
	if err != nil && ctx.Err() == nil {
		j.note("Names were not looked up in the workspace: %v.", err)
	}
	j.ground = found[:min(len(found), maxReferences)]
}

// lastTurns is the end of the conversation, which a short prompt often refers to.
func (j *job) lastTurns() []string {
	var turns []string
	for _, turn := range j.req.History[max(len(j.req.History)-maxTurns, 0):] {
		if text := strings.Join(strings.Fields(turn.Content), " "); text != "" {
			turns = append(turns, fmt.Sprintf("the %s said earlier: %s", turn.Role, redact.Text(clip(text, maxTurn))))
		}
	}
	return turns
}

// mayShowWorkspace reports whether this job's model may see what was found in
// the workspace, and the conversation, which quotes it.
func (j *job) mayShowWorkspace() bool {
	return j.opts.ShareWorkspace || !j.writer.Provider.Info().Remote
}

func places(ref workspace.Reference) []string {
	var all []string
	for _, place := range ref.Places {
		if place.Line > 0 {
			all = append(all, fmt.Sprintf("%s:%d", place.Path, place.Line))
		} else {
			all = append(all, place.Path)
		}
	}
	return all
}

func isResolved(ref workspace.Reference) bool { return len(ref.Places) == 1 && ref.More == 0 }

func (g grounding) paths() []string {
	var all []string
	for _, ref := range g {
		all = append(all, places(ref)...)
	}
	return all
}

// facts lists the resolved names for the model.
func (g grounding) facts() []string {
	var all []string
	for _, ref := range g {
		if isResolved(ref) {
			all = append(all, ref.Name+" is in "+ref.Places[0].Path)
		}
	}
	return all
}

// namedIn keeps the names that text uses.
func (g grounding) namedIn(text string) grounding {
	return slices.DeleteFunc(slices.Clone(g), func(ref workspace.Reference) bool { return !strings.Contains(text, ref.Name) })
}

// addTo says where each name is, or asks which of its places is meant.
func (g grounding) addTo(b brief.Brief, lang string) brief.Brief {
	var found, ambiguous []string
	for _, ref := range g {
		switch {
		case slices.ContainsFunc(b.Lines(), func(line string) bool { return brief.PlacedName(line) == ref.Name }):
		case isResolved(ref):
			found = append(found, brief.Place(ref.Name, places(ref)[0]))
		default:
			ambiguous = append(ambiguous, brief.WhichPlace(lang, ref.Name, places(ref), ref.More > 0))
		}
	}
	b.Context = slices.Concat(b.Context, found)
	b.Ask = slices.Concat(ambiguous, b.Ask)
	return b
}

// withhold takes out of an earlier version what came from the workspace, and
// returns those lines apart. known is the text that the model may see anyway.
func (g grounding) withhold(b brief.Brief, known string) (shown, withheld brief.Brief) {
	var secret, renames []string
	for _, ref := range g {
		for i, place := range ref.Places {
			if !strings.Contains(known, place.Path) {
				secret = append(secret, place.Path)
				renames = append(renames, places(ref)[i], ref.Name, place.Path, ref.Name)
			}
		}
	}
	shown, withheld = b.Split(func(line string) bool {
		return brief.PlacedName(line) != "" || slices.ContainsFunc(secret, func(path string) bool { return strings.Contains(line, path) })
	})
	shown.Request = strings.NewReplacer(renames...).Replace(b.Request)
	return shown, withheld
}
