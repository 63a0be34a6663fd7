package llama

// #include "shim.h"
import "C"

import (
	"context"
	"fmt"
	"runtime"
)

// ModelOptions says how to load a model.
type ModelOptions struct {
	// VocabOnly loads the tokenizer and chat template without the weights.
	VocabOnly bool
}

// Model is a loaded GGUF file. It is safe for concurrent use, except for Close.
type Model struct {
	handle    *C.llama_model
	info      C.pg_model_info
	vocabOnly bool
}

// LoadModel maps a GGUF file into memory. Check a file of unknown origin with
// models.Inspect first: llama.cpp trusts the sizes in its header. Once the file
// has been cut short, using the Model kills the process.
func LoadModel(ctx context.Context, path string, opts ModelOptions) (*Model, error) {
	initialize()
	cancel := newCanceller()
	defer cancel.free()
	m := &Model{vocabOnly: opts.VocabOnly}
	var info C.pg_model_info
	err := cancel.during(ctx, func(err *C.pg_error) {
		m.handle = C.pg_model_load(cString(path), C.bool(opts.VocabOnly), cancel.flag, &info, err)
	})
	if err != nil {
		m.Close()
		return nil, err
	}
	m.info = info
	return m, nil
}

// Close frees the model; its Contexts must be closed first. Closing twice is harmless.
func (m *Model) Close() {
	if m.handle != nil {
		C.pg_model_free(m.handle)
		m.handle = nil
	}
}

// ChatTemplate is the Jinja template in the file, or "".
func (m *Model) ChatTemplate() string { return C.GoString(m.info.chat_template) }

// Rewinds reports whether Context.Truncate can drop a tail and keep the rest.
// Recurrent models cannot.
func (m *Model) Rewinds() bool { return bool(m.info.rewinds) }

// Quantize writes the GGUF file src to dst with smaller weights of the given
// kind, "Q8_0" or "Q4_K_M".
func Quantize(src, dst, kind string) error {
	if kind != "Q8_0" && kind != "Q4_K_M" {
		return fmt.Errorf("cannot quantize to %q: use Q8_0 or Q4_K_M", kind)
	}
	initialize()
	var err C.pg_error
	C.pg_quantize(cString(src), cString(dst), kind == "Q4_K_M", C.int(runtime.GOMAXPROCS(0)), &err)
	return failure(&err)
}
