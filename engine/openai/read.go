package openai

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/prompt-gate/prompt-gate/engine"
)

const (
	// A stream spends some 300 bytes on each token.
	maxStreamBytes   = 32 << 20
	maxDocumentBytes = 4 << 20
)

var (
	errTooLarge      = errors.New("the reply is too large")
	errNotCompletion = errors.New("the reply is not a chat completion")
	errCutShort      = errors.New("the stream ended early")
)

// completion is a whole reply, or one event of a stream.
type completion struct {
	Choices []struct {
		Index        int    `json:"index"`
		Delta        turn   `json:"delta"`
		Message      turn   `json:"message"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		Details          struct {
			CachedTokens int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
	Error  any    `json:"error"`
	Object string `json:"object"`
}

type turn struct {
	Content          content `json:"content"`
	Refusal          string  `json:"refusal"`
	ReasoningContent any     `json:"reasoning_content"`
	Reasoning        any     `json:"reasoning"`
}

func (t turn) hasReasoning() bool {
	return t.ReasoningContent != nil && t.ReasoningContent != "" || t.Reasoning != nil && t.Reasoning != ""
}

// content is a string, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "" || part.Type == "text" || part.Type == "output_text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// readReply goes by the first byte, since servers mislabel both streams and documents.
func readReply(response *http.Response, r *reply) error {
	body := bufio.NewReader(http.MaxBytesReader(nil, response.Body, maxStreamBytes))
	labelledStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	for {
		first, _, err := body.ReadRune()
		switch {
		case errors.Is(err, io.EOF) && !labelledStream:
			return errNotCompletion
		case err != nil:
			return err
		case strings.ContainsRune(" \t\r\n\ufeff", first):
			continue
		}
		_ = body.UnreadRune() // cannot fail after ReadRune
		if first == '{' {
			return readDocument(body, r)
		}
		return readStream(body, labelledStream, r)
	}
}

func readDocument(body io.Reader, r *reply) error {
	document, err := io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(body), maxDocumentBytes))
	if err != nil {
		return err
	}
	choices, err := take(document, r)
	if err == nil && choices == 0 {
		return errNotCompletion
	}
	r.finish = cmp.Or(r.finish, engine.FinishDone)
	return err
}

func readStream(body io.Reader, isStream bool, r *reply) error {
	// Some servers leave out the empty line after their last event.
	body = io.MultiReader(body, strings.NewReader("\n"))
	cut := errCutShort
	for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: maxDocumentBytes}) {
		if err != nil {
			cut = err
			break
		}
		isStream = true
		data := strings.TrimSpace(event.Data)
		switch {
		case data == "[DONE]":
			r.finish = cmp.Or(r.finish, engine.FinishDone)
			return nil
		case event.Type == "error":
			return parseRefusal([]byte(data))
		case data == "" || event.Type == "ping":
			continue
		}
		if _, err := take([]byte(data), r); err != nil || r.finish == engine.FinishStopped {
			return err
		}
	}
	switch {
	case r.finish != "":
		return nil // only the token counts can be missing
	case !isStream:
		return errNotCompletion
	}
	return cut
}

// take adds one JSON document to r.
func take(document []byte, r *reply) (choices int, err error) {
	var c completion
	if json.Unmarshal(document, &c) != nil {
		return 0, errNotCompletion
	}
	if c.Error != nil || c.Object == "error" {
		return 0, parseRefusal(document)
	}
	if c.Usage != nil {
		r.usage = engine.Usage{PromptTokens: c.Usage.PromptTokens, CachedTokens: c.Usage.Details.CachedTokens, CompletionTokens: c.Usage.CompletionTokens}
	}
	for _, choice := range c.Choices {
		if choice.Index != 0 {
			continue
		}
		if choice.Delta.Refusal+choice.Message.Refusal != "" {
			return 0, refusal{message: "the model declined to answer"}
		}
		switch choice.FinishReason {
		case "content_filter", "error", "abort", "insufficient_system_resource":
			return 0, refusal{message: "the reply was broken off: " + choice.FinishReason}
		}
		if choice.Delta.hasReasoning() || choice.Message.hasReasoning() {
			r.filter.SawSeparateReasoning()
		}
		if err := r.add(string(cmp.Or(choice.Delta.Content, choice.Message.Content))); err != nil {
			return 0, err
		}
		switch choice.FinishReason {
		case "":
		case "length", "max_tokens", "model_length":
			r.finish = cmp.Or(r.finish, engine.FinishLength)
		default:
			r.finish = cmp.Or(r.finish, engine.FinishDone)
		}
	}
	return len(c.Choices), nil
}
