//go:build !replay

package local

import "github.com/prompt-gate/prompt-gate/llama"

func (s *session) chooser(sampler *llama.Sampler, _ prompt) chooser {
	return func(output int) (llama.Token, error) { return sampler.Sample(s.context, output) }
}
