package local

import (
	"slices"

	"github.com/prompt-gate/prompt-gate/llama"
)

// guessLengths says how far to guess after a run of so many tokens has recurred.
// A wrong token costs about a quarter of a step, so one token is too little to go on.
var guessLengths = [...]int{0, 0, 2, 3, 4, 5, 5, 5, 7}

// guessNext guesses up to `most` tokens that follow history. A rewrite copies
// much of its prompt, so it takes what followed the longest earlier run that
// ends as history does.
func guessNext(history []llama.Token, most int) []llama.Token {
	const longest = len(guessLengths) - 1
	best, next := 0, 0
	for end := len(history) - 1; end > 0 && best < longest; end-- {
		n := 0
		for n < longest && n < end && history[end-1-n] == history[len(history)-1-n] {
			n++
		}
		if n > best {
			best, next = n, end
		}
	}
	return slices.Clone(history[next:min(next+guessLengths[best], next+most, len(history))])
}
