package faithful

import (
	"slices"
	"strings"
	"unicode"

	"github.com/prompt-gate/prompt-gate/internal/language"
)

func (c *comparison) checkLost() {
	seen := map[string]bool{}
	withdrawn := c.withdrawals()
	for _, l := range c.original.literals {
		if l.Kind == Number || seen[l.Text] {
			continue
		}
		seen[l.Text] = true
		if !c.keeps(l) && !withdrawn(l) {
			c.report(c.original, LostLiteral, l.span(), "The rewrite loses or alters the %[2]s %[1]s.", l.Kind)
		}
	}
	held := quantitiesOf(c.rewrite)
	for _, n := range c.original.numbers {
		text := n.of(c.original.text)
		if !n.binding || seen[text] || !n.digits && !c.rewrite.lex.listed {
			continue
		}
		seen[text] = true
		switch {
		case !n.digits && countsRequests().MatchString(c.original.text[n.End:min(len(c.original.text), n.End+40)]):
		case withdrawn(Literal{Number, text, n.Start, n.End}):
		case !held.hasValue(n, c.original.text):
			c.report(c.original, LostLiteral, n.Span, "The rewrite loses or alters the number %s.")
		case !held.hasUnit(n, c.rewrite.lex.listed) && !c.rewrite.says(text):
			c.report(c.original, LostLiteral, n.Span, "The rewrite loses or alters the unit of %s.")
		}
	}
}

// checkProperNames looks for the capitalized words inside the original's sentences.
func (c *comparison) checkProperNames() {
	if c.translated || c.original.lex.code == "de" || !c.understood() {
		return
	}
	seen := map[int]bool{}
	for _, asked := range c.original.clauses {
		for i, w := range asked.words {
			first := runeAt(c.original.text, w.Start)
			inside := i > 0 && !strings.ContainsAny(c.original.text[asked.words[i-1].End:w.Start], "*#>-")
			if !inside || !unicode.IsUpper(first) || w.literal != "" || w.sense != (sense{}) || len(w.text) < 3 || seen[w.term] {
				continue
			}
			seen[w.term] = true
			if !c.rewrite.terms.has(w.term) && !c.rewrite.says(w.text) && !c.revisedByFeedback(asked) {
				c.report(c.original, LostLiteral, w.Span, "The rewrite loses or alters the name %s.")
			}
		}
	}
}

func (c *comparison) keeps(l Literal) bool {
	text := evenQuotes(l.Text)
	switch l.Kind {
	case Block:
		return c.rewrite.exact.contains(evenQuotes(strings.TrimSpace(fenceLines().ReplaceAllString(l.Text, ""))), nil)
	case Quotation:
		// Punctuation moves in and out of quotation marks with the style.
		if bare := strings.TrimRight(text, ".,。"); bare != "" {
			text = bare
		}
	case Name:
		return c.keepsName(l)
	case Version:
		return c.rewrite.folded.contains(language.Fold(strings.TrimLeft(text, "vV")), isWholeVersion)
	case Identifier:
		if text = strings.TrimSuffix(text, "()"); c.keepsSpacedOut(l) {
			return true
		}
	}
	return c.rewrite.exact.contains(text, isWhole)
}

// countsRequests matches what follows the number in "Three things: ...".
var countsRequests = pattern(`^ ?\pL+(?: \pL+)?[:：]`)

var fenceLines = pattern("^(?:```+|~~~+)(?:[\\w+#-]*\n)?|(?:```+|~~~+)$")

// keepsSpacedOut lets "python3" become "Python 3", and "gpt4" "GPT-4".
func (c *comparison) keepsSpacedOut(l Literal) bool {
	return spacedOut(l.Text, c.rewrite)
}

func spacedOut(text string, in *document) bool {
	cut := strings.IndexFunc(text, isDigit)
	if cut < 1 || !coded().MatchString(text) {
		return false
	}
	name := strings.TrimSuffix(text[:cut], "-")
	return slices.ContainsFunc([]string{"", " ", "-"}, func(joint string) bool {
		return in.folded.contains(language.Fold(name+joint+text[cut:]), isWhole)
	})
}

// keepsName allows a name its letter case, its plural and its long form.
func (c *comparison) keepsName(l Literal) bool {
	name := language.Fold(strings.TrimSuffix(l.Text, "s"))
	if c.rewrite.says(name) || c.rewrite.says(strings.TrimSuffix(strings.TrimSuffix(name, ".j"), "j")) {
		return true
	}
	if isKnownTerm(l.Text) {
		return strings.ContainsAny(name, "0123456789/&") && (len(name) > 3 || name == "k8") && !strings.ContainsAny(name[:1], "shux") // k8s, i18n and CI/CD have long forms.
	}
	shouted := len(name) > 5 || strings.ToUpper(c.original.prose) == c.original.prose && !isWide(runeAt(c.original.prose, 0))
	return len(name) < 3 || shouted || c.translated || isListedWord(l.Text, c.original.lex) || c.rewrite.spellsOut(name)
}

// spellsOut looks for words whose initials make an acronym.
func (d *document) spellsOut(acronym string) bool {
	if d.initials == nil {
		var initials strings.Builder
		for field := range strings.FieldsFuncSeq(d.folded.text, func(r rune) bool { return !unicode.IsLetter(r) }) {
			initials.WriteRune(runeAt(field, 0))
		}
		d.initials = &textIndex{text: initials.String()}
	}
	return d.initials.contains(acronym, nil)
}

// isWhole rejects an occurrence that is only part of a longer literal.
func isWhole(text string, at Span) bool {
	before, after := runeBefore(text, at.Start), runeAt(text, at.End)
	first, last := runeAt(text, at.Start), runeBefore(text, at.End)
	switch {
	case isWordRune(last) && isWordRune(after), isWordRune(before) && (isWordRune(first) || first == '-'):
		return false
	case first == '-':
		return before != '-' && after != '-'
	}
	// "a.py" is not in "a.py.bak", though "user" is in "user.name".
	extends := after == '.' && isWordRune(runeAt(text, at.End+1))
	return !extends || !isDigit(last) && !strings.Contains(at.of(text), ".")
}

func isWholeVersion(text string, at Span) bool {
	before := runeBefore(text, at.Start)
	if isDigit(before) || before == '.' && isDigit(runeBefore(text, at.Start-1)) {
		return false
	}
	after := runeAt(text, at.End)
	return !isDigit(after) && (after != '.' || !isDigit(runeAt(text, at.End+1)))
}

// withdrawals returns a test for literals that feedback removed or replaced.
func (c *comparison) withdrawals() func(Literal) bool {
	if len(c.feedback) == 0 {
		return func(Literal) bool { return false }
	}
	feedback := c.feedback[0]
	offered := map[LiteralKind]bool{}
	for _, l := range feedback.literals {
		offered[l.Kind] = offered[l.Kind] || !c.original.says(l.Text) && feedback.clauseAt(l.Start).verb.concept != "add" && !feedback.clauseAt(l.Start).has(roleAlso)
	}
	removes := feedback.anyClause(func(said *clause) bool {
		return said.negated != said.mentions("remove") || said.has(roleLimit) && said.verb.concept != "keep"
	})
	keepsOnly := !feedback.anyClause(func(said *clause) bool {
		return said.negated && said.verb.concept != "remove" || !said.negated && said.verb.concept != "keep"
	})
	revised := map[*clause]bool{}
	return func(l Literal) bool {
		switch {
		case keepsOnly:
			return false
		case feedback.says(l.Text), offered[l.Kind]:
			return true
		case !removes:
			return false
		}
		holder := c.original.clauseAt(l.Start)
		if _, done := revised[holder]; !done {
			revised[holder] = c.revisedByFeedback(holder)
		}
		return revised[holder] || slices.ContainsFunc(everydayNames(l.Kind), feedback.says)
	}
}

// everydayNames lists what people call a sort of literal when they want it gone.
func everydayNames(kind LiteralKind) []string {
	switch kind {
	case Block:
		return []string{"code", "log", "trace", "snippet", "paste", "output"}
	case URL:
		return []string{"url", "link"}
	case Path:
		return []string{"path", "file"}
	case Quotation:
		return []string{"quot"}
	}
	return []string{string(kind)}
}

func (c *comparison) checkInvented() {
	seen := map[string]bool{}
	for _, l := range c.rewrite.literals {
		if !seen[l.Text] && c.invents(l) {
			c.report(c.rewrite, InventedLiteral, l.span(), "The rewrite brings in the %[2]s %[1]s, which nobody gave.", l.Kind)
		}
		seen[l.Text] = true
	}
	given := quantitiesOf(c.given...)
	for _, n := range c.rewrite.numbers {
		text := n.of(c.rewrite.text)
		// Zero and one are the edge cases of everything.
		trivial := n.units == nil && (n.values[0] == "0" || n.values[0] == "1")
		inWords := !n.digits && (n.units == nil || !c.original.lex.listed || c.isGiven(text))
		if n.binding && !inWords && !trivial && !seen[" "+text] && !given.hasValue(n, c.rewrite.text) {
			c.report(c.rewrite, InventedLiteral, n.Span, "The rewrite brings in the number %s, which nobody gave.")
		}
		seen[" "+text] = true
	}
}

func (c *comparison) isGiven(text string) bool {
	return slices.ContainsFunc(c.given, func(d *document) bool { return d.says(text) })
}

func (c *comparison) invents(l Literal) bool {
	text := language.Fold(evenQuotes(l.Text))
	fits := isWhole
	switch l.Kind {
	case Number, Name:
		return false
	case Block:
		for line := range strings.Lines(fenceLines().ReplaceAllString(l.Text, "")) {
			if line = strings.Trim(line, "> \t\n\"“”"); line != "" && !c.isGiven(line) {
				return true
			}
		}
		return false
	case Quotation:
		// Marks round the person's own words, or round a translation, add nothing.
		if inner := bareLiterals(l.Text); len(inner) > 0 {
			return slices.ContainsFunc(inner, c.invents)
		}
		return !c.translated && columns(text) > 12 && !c.isGiven(strings.TrimRight(text, ".,。?!")) && !c.knowsWordsOf(l.Text)
	case Version:
		text, fits = strings.TrimLeft(text, "v"), isWholeVersion
	case Identifier, Code:
		text = strings.TrimSuffix(text, "()")
		if isKnownTerm(text) || isListedWord(text, englishLexicon()) {
			return false
		}
	}
	return !slices.ContainsFunc(c.given, func(d *document) bool {
		return d.folded.contains(text, fits) || spacedOut(l.Text, d) || d.folded.contains(strings.TrimSuffix(text, "s"), fits) && l.Kind == Identifier
	})
}

func (c *comparison) knowsWordsOf(text string) bool {
	words := splitWords(text, nil, c.rewrite.lex)
	c.table.number(words)
	terms := termsOf(words)
	return len(terms) == 0 || terms.coveredBy(c.known) >= 0.5
}
