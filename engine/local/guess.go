package local

import (
	"slices"

	"github.com/prompt-gate/prompt-gate/llama"
)

const (
	// minMatch tokens must recur before what followed them is worth a guess.
	minMatch = 2
	// longMatch tokens in a row mean that the model is copying.
	longMatch = 6
)

// guessNext guesses up to `most` tokens that follow history. A rewrite copies
// much of its prompt, so it looks there for the longest run that ends like history.
func guessNext(history []llama.Token, p prompt, most int) []llama.Token {
	source := p.tokens[p.stable:]
	best, next := 0, 0
	for end := len(source) - 1; end > 0 && best < longMatch; end-- {
		n := 0
		for n < longMatch && n < end && source[end-1-n] == history[len(history)-1-n] {
			n++
		}
		if n > best {
			best, next = n, end
		}
	}
	// The kernels work on four tokens at a time, and one of them is not a guess.
	length := 3
	switch {
	case best < minMatch:
		return nil
	case best == longMatch:
		length = 7
	}
	return slices.Clone(source[next:min(next+length, next+most, len(source))])
}
