package rewrite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/prompt-gate/prompt-gate/internal/faithful"
)

// Limits in characters. Each one that the model reads or writes costs time.
const (
	// maxRestated is the most prose that is restated at once.
	maxRestated = 1000
	// maxRead is the most prose that the model reads in order to add lines.
	maxRead = 4000
	// maxExcerpts pasted blocks are shown, by three lines of maxExcerptLine each.
	maxExcerpts    = 3
	maxExcerptLine = 80
)

// part is a stretch of a prompt: the person's prose, or what they pasted.
type part struct {
	text   string
	pasted bool
}

// protected is a prompt in parts, which joined give it back byte for byte.
type protected []part

func protect(text string) protected {
	var parts protected
	at := 0
	for _, block := range faithful.Blocks(text) {
		if block.Start > at {
			parts = append(parts, part{text: text[at:block.Start]})
		}
		parts = append(parts, part{text: text[block.Start:block.End], pasted: true})
		at = block.End
	}
	if at < len(text) {
		parts = append(parts, part{text: text[at:]})
	}
	return parts
}

func (p protected) texts(pasted bool) []string {
	var texts []string
	for _, part := range p {
		switch {
		case part.pasted && pasted:
			texts = append(texts, part.text)
		case !part.pasted && !pasted && strings.TrimSpace(part.text) != "":
			texts = append(texts, strings.TrimSpace(part.text))
		}
	}
	return texts
}

func (p protected) prose() string { return strings.Join(p.texts(false), "\n") }

func (p protected) pastes() []string { return p.texts(true) }

// restatable reports whether the prose can be said anew in one go, with what
// was pasted after it. Between several pastes, the prose says which is which.
func (p protected) restatable() bool {
	prose := p.prose()
	return hasLetter(prose) && utf8.RuneCountInString(prose) <= maxRestated && (len(p.pastes()) <= 1 || len(p.texts(false)) == 1)
}

// after puts what was pasted behind a restatement.
func (p protected) after(restatement string) string {
	return strings.Join(append([]string{restatement}, p.pastes()...), "\n\n")
}

// midSentence reports whether a paste shares a line with part i.
func (p protected) midSentence(i int) bool {
	text := strings.Trim(p[i].text, " \t\r")
	return i > 0 && !strings.HasPrefix(text, "\n") || i < len(p)-1 && !strings.HasSuffix(text, "\n")
}

// excerpts shows the model a little of what was pasted, a line for each paste.
func (p protected) excerpts() []string {
	pastes := p.pastes()
	var excerpts []string
	for _, paste := range pastes[:min(len(pastes), maxExcerpts)] {
		excerpts = append(excerpts, excerpt(paste))
	}
	return excerpts
}

var telling = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)error|exception|panic|fatal|fail`)
})

// excerpt takes the first line, the first that tells of a failure, and the last.
func excerpt(paste string) string {
	var lines []string
	for line := range strings.Lines(paste) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && !strings.HasPrefix(line, "```") {
			lines = append(lines, line)
		}
	}
	if len(lines) <= 1 {
		return clip(strings.Join(lines, ""), 3*maxExcerptLine)
	}
	picks := []int{0, max(slices.IndexFunc(lines, telling().MatchString), 0), len(lines) - 1}
	var shown []string
	for _, i := range slices.Compact(picks) {
		shown = append(shown, clip(lines[i], maxExcerptLine))
	}
	return strings.Join(shown, " … ")
}

// clip shortens text to `most` characters, and shows that it did.
func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}

// pieces cuts prose into stretches of at most maxRestated characters, at the
// end of a paragraph, line, sentence or word if it can.
func pieces(prose string) []string {
	var all []string
	for {
		head := fmt.Sprintf("%.*s", maxRestated, prose)
		if len(head) == len(prose) {
			return append(all, prose)
		}
		for _, end := range []string{"\n\n", "\n", ". ", "。", " "} {
			if at := strings.LastIndex(head, end); at > len(head)/3 {
				head = head[:at+len(end)]
				break
			}
		}
		all = append(all, head)
		prose = prose[len(head):]
	}
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
