package guide

import (
	"slices"

	"github.com/prompt-gate/prompt-gate/internal/brief"
)

// Update applies feedback to previous without a model. The notes say what it could not do.
func Update(previous brief.Brief, feedback, _ string) (brief.Brief, []string) {
	previous.Points = append(slices.Clone(previous.Points), feedback)
	return previous, []string{"Your feedback was added in your own words."}
}
