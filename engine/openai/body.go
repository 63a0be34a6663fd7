package openai

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/prompt-gate/prompt-gate/engine"
)

const (
	maxTokensField    = "max_tokens"
	newMaxTokensField = "max_completion_tokens"
	templateField     = "chat_template_kwargs"
	temperature       = 0.2
)

// A quirk is something that a server has shown about itself.
type (
	// refuses names an optional field that the server rejects.
	refuses string
	// alwaysThinks marks a model that reasons although it was told not to.
	alwaysThinks struct{}
)

// learn reports whether quirk is news.
func (p *Provider) learn(quirk any) bool {
	_, known := p.quirks.LoadOrStore(quirk, true)
	return !known
}

func (p *Provider) has(quirk any) bool {
	_, known := p.quirks.Load(quirk)
	return known
}

// budget gives a model that may reason the whole allowance, since a request counts only its answer.
func (p *Provider) budget(req engine.Request) int {
	thinkingOff := p.opts.EnableThinking != nil && !*p.opts.EnableThinking && !p.has(refuses(templateField)) && !p.has(alwaysThinks{})
	if thinkingOff && req.MaxTokens > 0 {
		return min(req.MaxTokens, p.opts.MaxTokens)
	}
	return p.opts.MaxTokens
}

type message struct {
	Role    engine.Role `json:"role"`
	Content string      `json:"content"`
}

// body also lists the fields that may be left out if the server rejects them.
func (p *Provider) body(req engine.Request, budget int) (body map[string]any, optional []string) {
	body = map[string]any{
		"temperature":    temperature,
		"stream":         true,
		"stream_options": map[string]any{"include_usage": true},
	}
	if _, chosen := p.opts.ExtraJSON[newMaxTokensField]; !chosen {
		body[maxTokensField] = budget
	}
	if thinking := p.opts.EnableThinking; thinking != nil {
		// llama-server and vLLM read the first. The others are what universal-prompt-gate-mcp sent.
		body[templateField] = map[string]any{"enable_thinking": *thinking}
		body["enable_thinking"], body["thinking"] = *thinking, *thinking
		if !*thinking {
			body["thinking_budget"] = 0
		}
	}
	for field := range body {
		_, chosen := p.opts.ExtraJSON[field]
		if p.has(refuses(field)) {
			delete(body, field)
		} else if !chosen {
			optional = append(optional, field)
		}
	}
	if _, chosen := p.opts.ExtraJSON[maxTokensField]; !chosen && p.has(refuses(maxTokensField)) {
		body[newMaxTokensField] = budget
	}

	messages := make([]message, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = message{m.Role, m.Content}
	}
	body["model"], body["messages"] = p.opts.Model, messages
	mergeExtra(body, p.opts.ExtraJSON)
	if body["stream"] != true {
		delete(body, "stream_options")
	}
	return body, optional
}

func mergeExtra(body, extra map[string]any) {
	for field, value := range extra {
		ours, isObject := body[field].(map[string]any)
		theirs, alsoObject := value.(map[string]any)
		switch {
		case value == nil:
			delete(body, field)
		case isObject && alsoObject:
			maps.Copy(ours, theirs)
		default:
			body[field] = value
		}
	}
}

// learnRefusals notes the optional fields that a complaint names, and reports whether it names any.
func (p *Provider) learnRefusals(complaint string, optional []string) (named bool) {
	words := strings.FieldsFunc(complaint, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
	for _, field := range optional {
		// A complaint about max_tokens alone is about its value.
		if slices.Contains(words, field) && (field != maxTokensField || asksForNewField(words)) {
			p.learn(refuses(field))
			named = true
		}
	}
	return named
}

func asksForNewField(words []string) bool {
	return slices.Contains(words, newMaxTokensField) && !slices.Contains(words, "large")
}
