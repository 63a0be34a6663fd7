package engine

import "errors"

// A Provider's error wraps one of these, or the error of the caller's context.
// Its message names the cause and the cure.
var (
	// ErrUnavailable means that the model could not be loaded or reached, or refused to work.
	ErrUnavailable = errors.New("the model is unavailable")
	// ErrBusy means that too many requests are waiting already.
	ErrBusy = errors.New("the model is busy")
	// ErrTooLong means that the request does not fit the model's context.
	ErrTooLong = errors.New("the text is too long for the model")
	// ErrMalformed means that the reply was empty, only reasoning, or unreadable.
	ErrMalformed = errors.New("the model gave no usable reply")
)
