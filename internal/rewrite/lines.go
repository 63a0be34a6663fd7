package rewrite

import (
	"regexp"
	"strings"
	"sync"

	"github.com/prompt-gate/prompt-gate/internal/brief"
)

// label begins a line of the conversation with the model.
type label string

// The labels of a reply.
const (
	labelRequest label = "Request"
	labelContext label = "Context"
	labelGuide   label = "Guide"
	labelDone    label = "Done"
	labelAsk     label = "Ask"
)

func (l label) list(b *brief.Brief) *[]string {
	return map[label]*[]string{labelContext: &b.Context, labelGuide: &b.Points, labelDone: &b.Done, labelAsk: &b.Ask}[l]
}

// labelled matches a label as models dress it up: "- **Guide:** text", "## done: text".
var labelled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s#>*_-]*(?:\d+[.)]\s*)?[*_]*(request|context|guide|done|ask)(?:\s*\d+)?[*_]*\s*[:：](?:\*\*|__)?\s*`)
})

var bulleted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:[-*•]|\d+[.)])\s+`) })

// cutLabel takes the label off a line; it is "" if there is none.
func cutLabel(line string) (label, string) {
	match := labelled().FindStringSubmatch(line)
	if match == nil {
		return "", line
	}
	return label(strings.ToUpper(match[1][:1]) + strings.ToLower(match[1][1:])), line[len(match[0]):]
}

// mayBecomeLabel reports whether an unfinished line is too short to tell.
func mayBecomeLabel(line string) bool {
	start := strings.ToLower(strings.Trim(line, " \t#>*_-"))
	for _, l := range []label{labelRequest, labelContext, labelGuide, labelDone, labelAsk} {
		if strings.HasPrefix(strings.ToLower(string(l)), start) {
			return true
		}
	}
	return false
}

// asLines writes a brief as the model would.
func asLines(b brief.Brief) []string {
	lines := tagged(labelRequest, b.Request)
	for _, l := range []label{labelContext, labelGuide, labelDone, labelAsk} {
		lines = append(lines, tagged(l, *l.list(&b)...)...)
	}
	return lines
}
