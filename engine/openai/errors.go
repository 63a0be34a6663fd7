package openai

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/internal/redact"
)

const (
	maxRefusalBytes = 64 << 10
	checkURL        = "check PROMPT_GATE_LLM_BASE_URL (or PROMPT_GATE_EXTERNAL_LLM), which usually ends in /v1"
)

// refusal is a server's own account of a failure.
type refusal struct {
	// status is zero for a failure inside a reply that gives none.
	status               int
	message, code, param string
	wait                 time.Duration
	location             string
}

func (r refusal) Error() string { return r.message }

func readRefusal(response *http.Response) refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // the status is enough without it
	r := parseRefusal(body)
	r.status, r.wait = response.StatusCode, retryAfter(response.Header)
	if target, err := response.Location(); err == nil {
		r.location = withoutSecrets(target)
	}
	return r
}

// parseRefusal understands {"error": {…}}, {"error": "…"}, a bare object and plain text.
func parseRefusal(body []byte) refusal {
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			return refusal{message: text}
		}
		return refusal{}
	}
	if inner, ok := fields["error"].(map[string]any); ok {
		fields = inner
	}
	field := func(name string) string {
		text, _ := fields[name].(string)
		return text
	}
	status, _ := fields["code"].(float64)
	return refusal{
		status:  int(status),
		message: cmp.Or(field("message"), field("error"), field("detail"), string(body)),
		code:    field("code") + " " + field("type"),
		param:   field("param"),
	}
}

// isOverflow knows the words of OpenAI, llama-server, vLLM, LM Studio, Anthropic and Gemini.
func (r refusal) isOverflow() bool {
	said := strings.ReplaceAll(strings.ToLower(r.code+" "+r.message), "_", " ")
	return r.status == http.StatusRequestEntityTooLarge || r.status != http.StatusTooManyRequests && slices.ContainsFunc(
		[]string{"context length", "context size", "context window", "maximum model length", "prompt is too long", "input token count"},
		func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (p *Provider) refused(r refusal, req engine.Request) error {
	said := p.address() + " reported a failure"
	if r.status != 0 {
		said = fmt.Sprintf("%s answered HTTP %d", p.address(), r.status)
	}
	// A server's complaint about a key often shows a part of it.
	aboutKey := r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
	if r.message != "" && !aboutKey {
		said += " (" + p.excerpt(r.message, req) + ")"
	}
	fail := func(kind error, cure string) error { return fmt.Errorf("%w: %s; %s", kind, said, cure) }
	later := "try again later"
	if r.wait >= time.Second {
		later = fmt.Sprintf("it asks to be tried again in %s", r.wait.Round(time.Second))
	}
	switch {
	case aboutKey:
		return fail(engine.ErrUnavailable, "set PROMPT_GATE_LLM_API_KEY to a key that may use this model")
	case r.isOverflow():
		return fail(engine.ErrTooLong, "shorten the prompt, lower PROMPT_GATE_LLM_MAX_TOKENS, or give the server a larger context")
	case r.status/100 == 3:
		return fail(engine.ErrUnavailable, fmt.Sprintf("the redirect to %q was not followed; if you trust that address, put it in PROMPT_GATE_LLM_BASE_URL", p.excerpt(r.location, req)))
	case r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed:
		return fail(engine.ErrUnavailable, fmt.Sprintf("%s, and that the server has the model %q (PROMPT_GATE_LLM_MODEL)%s", checkURL, p.opts.Model, p.hint()))
	case r.status == http.StatusPaymentRequired || strings.Contains(r.code, "insufficient_quota"):
		return fail(engine.ErrUnavailable, "add credit to the account of PROMPT_GATE_LLM_API_KEY")
	case r.status == http.StatusTooManyRequests:
		return transientError{fail(engine.ErrBusy, later), r.wait}
	case r.status == http.StatusRequestTimeout || r.status >= 500 && r.status != http.StatusNotImplemented || strings.Contains(r.code, "server_error"):
		return transientError{fail(engine.ErrUnavailable, later+", or see the server's log"), r.wait}
	case r.status == 0:
		return fail(engine.ErrUnavailable, "see the server's log, or try another PROMPT_GATE_LLM_MODEL")
	}
	return fail(engine.ErrUnavailable, "check PROMPT_GATE_LLM_MODEL, PROMPT_GATE_LLM_MAX_TOKENS and PROMPT_GATE_LLM_EXTRA_JSON")
}

// unreachable explains a request that got no response.
func (p *Provider) unreachable(err error, req engine.Request) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper repeats the URL with its query
	}
	cause := p.excerpt(err.Error(), req)
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%w: the certificate of %s is not trusted (%s); install its authority, or name that in SSL_CERT_FILE", engine.ErrUnavailable, p.address(), cause)
	}
	failure := fmt.Errorf("%w: nothing answers at %s (%s); start the server, or %s%s", engine.ErrUnavailable, p.address(), cause, checkURL, p.hint())
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound || errors.Is(err, http.ErrSchemeMismatch) {
		return failure
	}
	return transientError{error: failure}
}

// unreadable explains a response that began well.
func (p *Provider) unreadable(err error, req engine.Request) error {
	if r, ok := errors.AsType[refusal](err); ok {
		return p.refused(r, req)
	}
	switch {
	case errors.Is(err, errTooLarge) || errors.Is(err, bufio.ErrTooLong) || errors.As(err, new(*http.MaxBytesError)):
		return fmt.Errorf("%w: the reply from %s is far larger than PROMPT_GATE_LLM_MAX_TOKENS allows; see the server's log", engine.ErrMalformed, p.address())
	case errors.Is(err, errNotCompletion):
		return fmt.Errorf("%w: the reply from %s is not a chat completion; %s%s", engine.ErrMalformed, p.address(), checkURL, p.hint())
	}
	return transientError{error: fmt.Errorf("%w: the reply from %s was cut short (%s); try again, or see the server's log", engine.ErrUnavailable, p.address(), p.excerpt(err.Error(), req))}
}

func (p *Provider) hint() string {
	if p.opts.UnreachableHint == "" {
		return ""
	}
	return ". " + p.opts.UnreachableHint
}

// excerpt quotes what the server or the network said, without a key or the person's text.
func (p *Provider) excerpt(said string, req engine.Request) string {
	var private []string
	for _, m := range req.Messages {
		private = append(private, m.Content)
	}
	password, _ := p.endpoint.User.Password()
	return redact.Excerpt(said, private, p.opts.APIKey, password, p.endpoint.RawQuery)
}

func (p *Provider) address() string { return withoutSecrets(p.endpoint) }

func withoutSecrets(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(u.Path, completionsPath)}).String()
}
