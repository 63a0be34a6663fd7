//go:build replay

package local

import (
	"os"

	"github.com/prompt-gate/prompt-gate/llama"
)

// chooser is for `make bench` alone. A model with random weights has a real
// model's cost and none of its words, so every token is computed and sampled
// as usual, and then replaced by the next one of the file REPLAY_FILE.
func (s *session) chooser(sampler *llama.Sampler, p prompt) chooser {
	text, err := os.ReadFile(os.Getenv("REPLAY_FILE"))
	var script []llama.Token
	if err == nil {
		script, err = s.model.Tokenize(string(text[len(p.lead):]))
	}
	script = append(script, s.model.EOS())
	return func(output int) (llama.Token, error) {
		if err == nil {
			_, err = sampler.Sample(s.context, output)
		}
		token := script[0]
		script = script[1:]
		return token, err
	}
}
