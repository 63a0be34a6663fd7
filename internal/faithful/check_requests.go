package faithful

import "slices"

// checkCoverage looks for a rewrite that has left the subject, and for single
// requests that have gone missing.
func (c *comparison) checkCoverage() {
	if c.translated {
		c.checkTranslatedRequests()
		return
	}
	asked := termSet{}
	for _, clause := range c.original.clauses {
		if !c.revisedByFeedback(clause) {
			for term, weight := range termsOf(clause.words) {
				asked[term] = weight
			}
		}
	}
	request := requestSpan(c.rewrite.text)
	fresh := c.rewrite.terms.beyond(c.known)
	switch tight := c.Restatement || c.Level == "light"; {
	case (asked.weight() >= 3 || asked.weight() >= 1 && len(c.original.blocks) == 0) && asked.coveredBy(c.rewrite.terms) < leastCoverage(asked) && len(c.feedback) == 0:
		c.report(c.rewrite, Unrelated, request, "The rewrite, %s, shares too little with the original.")
	case tight && fresh > 7+0.8*asked.weight()+c.feedbackWeight():
		c.report(c.rewrite, Unrelated, request, "The rewrite, %s, says much that the original does not.")
	case c.understood():
		c.checkRequests()
	}
}

func leastCoverage(asked termSet) float64 {
	if asked.weight() <= 4 {
		return 0.24
	}
	return 0.36
}

func (c *comparison) feedbackWeight() float64 {
	var weight float64
	for _, feedback := range c.feedback {
		weight += 8 + 2*feedback.terms.weight()
	}
	return weight
}

// newInRequest weighs the new words in the part that restates the request:
// they may be standing in for words that are gone.
func (c *comparison) newInRequest() float64 {
	fresh := termSet{}
	for _, said := range c.rewrite.clauses {
		for term, weight := range said.objects {
			if !said.added && !c.known.has(term) {
				fresh[term] = weight
			}
		}
	}
	return fresh.weight()
}

func (c *comparison) checkRequests() {
	if len(c.original.clauses) < 2 {
		c.checkListedItems()
		return
	}
	fresh, firstOrder := c.newInRequest(), c.firstOrder()
	// With no order to spare, new words cannot be a request in other words.
	fewerOrders := countOrders(c.rewrite, false) < countOrders(c.original, true)
	for _, asked := range c.original.clauses {
		if asked.forbids || c.revisedByFeedback(asked) {
			continue
		}
		own := c.ownTerms(asked)
		for _, w := range asked.words {
			if isLight(w.concept) || w.concept == "fix" {
				delete(own, w.term)
			}
		}
		// A bare verb, as in "sort it out", has too many paraphrases.
		if len(asked.objects) == 0 && !isWeighty(asked.verb.concept) && !asked.mentions("test") && !asked.mentions("document") && !asked.mentions("optimize") {
			continue
		}
		demands := asked.orders() || asked.has(roleShould|rolePlease) || asked.question && asked.has(roleAsk)
		gone := own.beyond(c.rewrite.terms)
		switch {
		case len(own) == 0 || own.coveredBy(c.rewrite.terms) > 0.34:
		case asked.orders() && fewerOrders && own.shared(c.rewrite.terms) == 0 && gone >= 1 && fresh < 2+gone,
			demands && (gone > fresh || gone >= 2 && own.coveredBy(c.rewrite.terms) == 0 && gone > fresh/2 || isWeighty(asked.verb.concept) && !c.rewrite.terms.has(asked.verb.term)),
			!demands && fresh == 0 && gone >= 2 && asked.sentence == firstOrder:
			if asked.verb.concept == "keep" {
				c.report(c.original, ProhibitionDropped, asked.Span, "The rewrite drops the constraint %s.")
			} else {
				c.report(c.original, RequestDropped, asked.Span, "The rewrite drops the request %s.")
			}
		}
	}
	c.checkListedItems()
}

func countOrders(d *document, withAdded bool) int {
	count := 0
	for _, said := range d.clauses {
		if (said.orders() || said.has(roleShould)) && (withAdded || !said.added) {
			count++
		}
	}
	return count
}

// firstOrder gives the sentence that holds the original's first order, or -1.
func (c *comparison) firstOrder() int {
	if at := slices.IndexFunc(c.original.clauses, (*clause).orders); at >= 0 {
		return c.original.clauses[at].sentence
	}
	return -1
}

// checkListedItems finds "a and b" cut down to "a", where nothing replaces b.
func (c *comparison) checkListedItems() {
	if c.newInRequest() > 0 || c.counts[RequestDropped] > 0 {
		return
	}
	for _, asked := range c.original.clauses {
		at := slices.IndexFunc(asked.words, func(w word) bool { return w.is(roleAnd) })
		if at < 1 || !asked.orders() || c.revisedByFeedback(asked) {
			continue
		}
		if item := termsOf(asked.words[at+1:]); item.weight() >= 1 && item.shared(c.rewrite.terms) == 0 {
			c.report(c.original, RequestDropped, Span{asked.words[at].Start, asked.End}, "The rewrite drops the request %s.")
		}
	}
}

// checkTranslatedRequests has only the concepts to go by.
func (c *comparison) checkTranslatedRequests() {
	if !c.understood() || c.counts[LanguageChanged] > 0 {
		return
	}
	for _, asked := range c.original.clauses {
		named := slices.IndexFunc(asked.words, func(w word) bool {
			return slices.Contains([]string{"test", "document", "commit", "translate", "deploy"}, w.concept) && !c.rewrite.terms.has(w.term)
		})
		if asked.orders() && named >= 0 && asked.objects.shared(c.rewrite.terms) == 0 && !c.revisedByFeedback(asked) {
			c.report(c.original, RequestDropped, asked.Span, "The rewrite drops the request %s.")
		}
	}
}

// isLight is true of verbs that paraphrase swaps freely.
func isLight(concept string) bool {
	return slices.Contains([]string{"add", "write", "change", "use", "show", "keep", "explain", "find", "run"}, concept)
}

// isWeighty is true of acts that nobody does unasked.
func isWeighty(concept string) bool {
	return slices.Contains([]string{"commit", "push", "deploy", "merge", "migrate", "upgrade", "translate", "rename", "refactor"}, concept)
}

// changesThings is true of verbs that act on the person's work.
func changesThings(concept string) bool {
	return isWeighty(concept) || alters(concept) ||
		slices.Contains([]string{"add", "write", "fix", "optimize", "install", "increase", "decrease", "enable", "disable", "send", "document"}, concept)
}

func (c *comparison) checkNewTasks() {
	if !c.understood() {
		return
	}
	onlyAsks := c.onlyAsks()
	tight := c.Restatement || c.Level == "light"
	// New words are a new task only if they stand in for none of the old.
	complete := c.original.terms.coveredBy(c.rewrite.terms) >= 0.8
	// A broad request is spelt out in steps that share no word with it.
	broad := c.original.anyClause(func(asked *clause) bool { return asked.mentions("refactor") || asked.mentions("optimize") })
	orders := 0
	also := -1
	for _, said := range c.rewrite.clauses {
		if said.has(roleAlso) {
			also = said.sentence
		}
		if !said.orders() {
			continue
		}
		orders++
		if !changesThings(said.verb.concept) || said.guarded {
			continue
		}
		newVerb, known := !c.known.has(said.verb.term), said.objects.coveredBy(c.known)
		newMatter := said.objects.beyond(c.known)
		var isNew bool
		switch {
		case c.translated:
			isNew = newVerb && slices.Contains([]string{"commit", "push", "deploy"}, said.verb.concept)
		case onlyAsks && newVerb && said.verb.concept == "fix":
			isNew = orders > 1 || said.added || said != c.rewrite.clauses[0]
		case also == said.sentence && newMatter >= 1 && known <= 0.5:
			isNew = true
		case said.added:
			isNew = newVerb && isWeighty(said.verb.concept) && (len(said.objects) > 0 || said.verb.concept != "rename" && said.words[0].text != "and" || said.verb.concept == "commit") && (known < 0.34 || slices.Contains([]string{"push", "deploy"}, said.verb.concept))
		case orders > 1 || said != c.rewrite.clauses[0]:
			apart := newMatter >= 1 && known < 0.34 && complete && (tight || !broad && !isRoutine(said))
			isNew = isWeighty(said.verb.concept) && newVerb || !isWeighty(said.verb.concept) && apart
		}
		if isNew {
			c.report(c.rewrite, NewTask, said.Span, "The rewrite adds the task %s, which nobody asked for.")
		}
	}
}

// isRoutine is true of the guidance that any fuller rewrite may give in prose.
func isRoutine(said *clause) bool {
	return said.mentions("test") || said.mentions("failure") || said.verb.concept == "fix" ||
		slices.Contains([]string{"includ", "make", "inclu", "haz"}, said.verb.stem)
}
