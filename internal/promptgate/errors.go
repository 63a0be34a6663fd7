package promptgate

import (
	"context"
	"errors"
	"fmt"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

// Kind classifies an Error. The values are the tools' error_kind.
type Kind string

// The kinds of error.
const (
	InvalidInput           Kind = "invalid_input"
	Unavailable            Kind = "llm_unavailable"
	Timeout                Kind = "llm_timeout"
	Malformed              Kind = "llm_malformed_output"
	ElicitationUnsupported Kind = "elicitation_unsupported"
	RevisionLimit          Kind = "revision_limit"
	Unknown                Kind = "unknown"
)

// Error is a refusal or a failure. Its Message names the cause and the cure.
type Error struct {
	Kind    Kind
	Message string
	cause   error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the failure of the model, if that is what happened.
func (e *Error) Unwrap() error { return e.cause }

// Invalid returns an Error of kind InvalidInput.
func Invalid(format string, args ...any) *Error {
	return &Error{Kind: InvalidInput, Message: fmt.Sprintf(format, args...)}
}

// AsError classifies any error that is not nil.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	kind := Unknown
	switch {
	case errors.Is(err, rewrite.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		kind = Timeout
	case errors.Is(err, engine.ErrUnavailable), errors.Is(err, engine.ErrBusy):
		kind = Unavailable
	case errors.Is(err, engine.ErrMalformed):
		kind = Malformed
	case errors.Is(err, engine.ErrTooLong):
		kind = InvalidInput
	}
	return &Error{Kind: kind, Message: err.Error(), cause: err}
}

// ErrorResult is a failure as the tools and `rewrite --json` give it.
type ErrorResult struct {
	Status         string  `json:"status"`
	Kind           Kind    `json:"error_kind"`
	Message        string  `json:"message"`
	SelectedPrompt *string `json:"selected_prompt"`
}

// Result is e for a program to read.
func (e *Error) Result() ErrorResult {
	return ErrorResult{Status: "error", Kind: e.Kind, Message: e.Message}
}
