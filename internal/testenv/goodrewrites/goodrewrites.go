// Package goodrewrites holds 1,200 English prompts, each with a good rewrite.
// They were written and labelled by a model for this project.
package goodrewrites

import (
	_ "embed" // for requests
	"encoding/json"
	"strings"
)

//go:embed requests.jsonl
var requests string

// Rewrite is a prompt and the parts of its rewrite.
type Rewrite struct {
	Prompt, Goal      string
	Points, Done, Ask []string
}

// All returns the rewrites, always in the same order.
func All() []Rewrite {
	var all []Rewrite
	for line := range strings.Lines(requests) {
		var r Rewrite
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			panic(err)
		}
		all = append(all, r)
	}
	return all
}

// Reply is the rewrite as a model that follows our instruction writes it.
func (r Rewrite) Reply() string {
	reply := "Request: " + r.Goal
	for i, lines := range [][]string{r.Points, r.Done, r.Ask} {
		for _, line := range lines {
			reply += "\n" + []string{"Guide", "Done", "Ask"}[i] + ": " + line
		}
	}
	return reply
}
