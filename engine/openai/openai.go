// Package openai is a Provider for any server with OpenAI's chat completions
// API, such as llama-server, vLLM, Ollama or a cloud service.
package openai

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/prompt-gate/prompt-gate/engine"
)

const (
	completionsPath  = "/chat/completions"
	defaultMaxTokens = 2048
	maxRedirects     = 5
)

// Options configure a Provider. Only BaseURL is required.
type Options struct {
	// BaseURL is what precedes /chat/completions. Its query is kept.
	BaseURL string
	Model   string
	// APIKey is sent as a bearer token.
	APIKey string
	// RetryMax counts the attempts after the first.
	RetryMax int
	// MaxTokens is the budget of a reply, reasoning included; zero means 2048.
	// A smaller Request.MaxTokens applies only when thinking is off.
	MaxTokens int
	// EnableThinking is nil to leave the choice to the server.
	EnableThinking *bool
	// ExtraJSON is merged into each request's body. A nil value removes a field.
	ExtraJSON map[string]any
	// UnreachableHint is added to the error when nothing at BaseURL answers for Model.
	UnreachableHint string
	// Env, as NAME=value, names the proxy and further root certificates in
	// place of this process's environment. Nil is this process's.
	Env []string
}

// Provider talks to one server. The context of each call carries its time limit.
type Provider struct {
	opts     Options
	endpoint *url.URL
	remote   bool
	client   *http.Client
	// firstDelay is the wait before the first retry.
	firstDelay time.Duration
	// quirks is the set of what this server has shown about itself.
	quirks sync.Map
}

var _ engine.Provider = (*Provider)(nil)

// New checks opts and contacts nothing.
func New(opts Options) (*Provider, error) {
	endpoint, err := url.Parse(opts.BaseURL)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Hostname() == "" {
		return nil, errors.New("PROMPT_GATE_LLM_BASE_URL is not an http or https URL: write it like http://127.0.0.1:8080/v1")
	}
	if _, replaced := opts.ExtraJSON["messages"]; replaced {
		return nil, errors.New(`PROMPT_GATE_LLM_EXTRA_JSON would replace the prompt: remove "messages" from it`)
	}
	if _, err := json.Marshal(opts.ExtraJSON); err != nil {
		return nil, fmt.Errorf("PROMPT_GATE_LLM_EXTRA_JSON: %w", err)
	}
	opts.ExtraJSON = maps.Clone(opts.ExtraJSON)
	opts.MaxTokens = cmp.Or(max(opts.MaxTokens, 0), defaultMaxTokens)
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), completionsPath) + completionsPath

	p := &Provider{opts: opts, endpoint: endpoint, remote: !isLoopback(endpoint.Hostname()), firstDelay: 400 * time.Millisecond}
	p.client = &http.Client{Transport: newTransport(endpoint, opts.Env), CheckRedirect: stayOnServer}
	if strings.EqualFold(endpoint.Hostname(), "api.openai.com") {
		p.learn(refuses(maxTokensField))
	}
	return p, nil
}

// Info reports the model as Remote unless the server is on a loopback address.
func (p *Provider) Info() engine.Info {
	return engine.Info{Model: p.opts.Model, Remote: p.remote}
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// stayOnServer follows a redirect only if it repeats the request to the same scheme, host and port.
func stayOnServer(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}
