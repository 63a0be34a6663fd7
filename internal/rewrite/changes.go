package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/brief"
	"github.com/prompt-gate/prompt-gate/internal/language"
)

// changes describes how b differs from the prompt. It goes by the texts, not by
// what the model was asked to do.
func (j *job) changes(b brief.Brief) []string {
	// A prompt may come with sections of its own, which nobody added.
	own := brief.Parse(j.req.Prompt)
	added, _ := b.Split(func(line string) bool { return slices.Contains(own.Lines(), line) })
	counts := slices.Concat(
		count(len(added.Context), "line of context", "lines of context"),
		count(len(added.Points), "line of guidance", "lines of guidance"),
		count(len(added.Done), "acceptance criterion", "acceptance criteria"),
		count(len(added.Ask), "open question", "open questions"))
	if len(counts) == 0 && b.Request == j.req.Prompt {
		return []string{"No changes."}
	}

	changes := []string{j.wording(b.Request)}
	if len(counts) > 0 {
		changes = append(changes, "Added "+strings.Join(counts, ", ")+".")
	}
	kept := slices.DeleteFunc(protect(j.req.Prompt).pastes(), func(paste string) bool { return !strings.Contains(b.Request, paste) })
	if len(kept) > 0 {
		changes = append(changes, "Carried over "+count(len(kept), "pasted block", "pasted blocks")[0]+" unchanged.")
	}
	if j.guide != "" {
		changes = append(changes, fmt.Sprintf("The guide (%s) was selected, not written for this prompt.", j.guide))
	}
	if j.isUpdate() && j.render(b) == j.req.Previous {
		changes = append(changes, "The last feedback changed nothing.")
	}
	return changes
}

func (j *job) wording(request string) string {
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(language.Fold(text), isBreak), "")
	}
	switch prompt := strings.TrimSpace(j.req.Prompt); {
	case strings.Contains(request, prompt):
		return "Kept your words."
	case strings.Contains(letters(request), letters(prompt)):
		return "Kept your words, with capitals, accents or punctuation mended."
	case j.translates() && language.Fits(request, j.lang):
		return "Translated the request into " + j.asked + "."
	case j.req.Level == Light || j.writer.Mode == Select && !j.isUpdate():
		return "Mended spelling or grammar."
	}
	return "Reworded the request."
}

func count(n int, one, many string) []string {
	switch n {
	case 0:
		return nil
	case 1:
		return []string{"1 " + one}
	}
	return []string{fmt.Sprintf("%d %s", n, many)}
}
