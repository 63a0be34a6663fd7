package faithful

import "slices"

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

// revisedByFeedback reports whether the person has since spoken of a clause.
func (c *comparison) revisedByFeedback(clause *clause) bool {
	for _, feedback := range c.feedback {
		if feedback.lex.code != c.original.lex.code {
			return true // There is no telling what it is about.
		}
		for _, said := range feedback.clausesSharing(termsOf(clause.words)) {
			aboutIt := clause.objects.shared(termsOf(said.words)) > 0 || len(clause.objects) == 0 || said.objects.has(clause.verb.term)
			if aboutIt && (said.verb.concept != "keep" || said.negated) {
				return true
			}
		}
	}
	return false
}
