package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/printable"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
	"github.com/prompt-gate/prompt-gate/internal/textdiff"
)

func section(title span, note string, body []line) []line {
	if len(body) == 0 {
		return nil
	}
	heading := line{spans: []span{title}}
	if note != "" {
		heading.spans = append(heading.spans, span{" (" + printable.Line(note) + ")", faint})
	}
	return append([]line{heading}, body...)
}

// stack parts the sections that are not empty with blank lines.
func stack(sections ...[]line) []line {
	var lines []line
	for _, s := range sections {
		if len(lines) > 0 && len(s) > 0 {
			lines = append(lines, line{})
		}
		lines = append(lines, s...)
	}
	return lines
}

func bullets(items []string, s style) []line {
	var lines []line
	for _, item := range items {
		lines = append(lines, paragraphs("* "+printable.Line(item), s)...)
	}
	return lines
}

func originalSection(prompt string) []line {
	return section(span{"Original", bold}, "", paragraphs(prompt, normal))
}

func failureSection(title string, failure *promptgate.Error) []line {
	if failure == nil {
		return nil
	}
	return section(span{title, bold + ";" + red}, "", paragraphs(failure.Message, normal))
}

// draftPage ends in the heading that a draft appears under.
func draftPage(prompt string) page {
	return func(c canvas, cramped bool) []string {
		heading := []line{{spans: []span{{"Draft", bold}, {" (not checked yet)", faint}}}}
		if cramped || c.keeps {
			return c.rows(heading...)
		}
		return c.rows(stack(originalSection(prompt), heading)...)
	}
}

func questionPage(q promptgate.Question) page {
	if q.Stage == promptgate.AskVersion {
		return versionPage(q)
	}
	return func(c canvas, cramped bool) []string {
		original, failure := originalSection(q.Original), failureSection("The rewrite failed", q.Failure)
		if cramped {
			return c.rows(stack(failure, original)...)
		}
		return c.rows(stack(original, failure)...)
	}
}

// versionPage never folds the rewrite, and folds of the original only what the rewrite repeats.
func versionPage(q promptgate.Question) page {
	diff := textdiff.Words(displayed(q.Original), displayed(q.Rewritten))
	failure := failureSection("The update failed", q.Failure)
	changes := section(span{"Changes", bold}, "", bullets(q.Changes, normal))
	warnings := section(span{"Warnings", bold + ";" + yellow}, "", bullets(q.Warnings, yellow))
	return func(c canvas, cramped bool) []string {
		before := originalSide.lines(diff, c.colour)
		if cramped {
			before = fold(before, "%d lines, also in the rewrite")
		}
		original := section(span{"Original", bold}, "", before)
		rewritten := section(span{"Rewritten", bold}, provenance(q), rewrittenSide.lines(diff, c.colour))
		switch {
		case !cramped:
			return c.rows(stack(original, rewritten, changes, warnings, failure)...)
		case len(c.rows(warnings...)) <= c.height/3:
			return c.rows(stack(failure, warnings, original, rewritten, changes)...)
		}
		// So many warnings would push the rewrite itself out of view.
		count := []line{styled(fmt.Sprintf("Warnings: %d, listed below", len(q.Warnings)), bold+";"+yellow)}
		return c.rows(stack(failure, count, original, rewritten, warnings, changes)...)
	}
}

func provenance(q promptgate.Question) string {
	notes := []string{string(q.Level), q.Model}
	if q.Mode == rewrite.Select && q.Model != "" {
		notes[1] = "selected by " + q.Model
	}
	if q.Revisions > 0 {
		notes = append(notes, fmt.Sprintf("update %d", q.Revisions))
	}
	if q.Edited {
		notes = append(notes, "edited")
	}
	if q.Rewritten == q.Original {
		notes = append(notes, "same as the original")
	}
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), ", ")
}
