package llama

// #include "shim.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Token is an index into a model's vocabulary.
type Token int32

// maxTextBytes is far more than any context holds.
const maxTextBytes = 16 << 20

func cTokens(tokens []Token) *C.int32_t {
	return (*C.int32_t)(unsafe.Pointer(unsafe.SliceData(tokens)))
}

// Tokenize encodes text, with invalid UTF-8 replaced and nothing added. Control
// tokens spelt out in it stay text, but llama.cpp still matches a model's
// user-defined ones; see SpecialTokens.
func (m *Model) Tokenize(text string) ([]Token, error) { return m.tokenize(text, false) }

// TokenizeMarkup is Tokenize for a rendered chat template: control tokens count.
func (m *Model) TokenizeMarkup(text string) ([]Token, error) { return m.tokenize(text, true) }

func (m *Model) tokenize(text string, special bool) ([]Token, error) {
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("a text of %d bytes is past the limit of %d", len(text), maxTextBytes)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	tokens := make([]Token, len(text)+1)
	for {
		var err C.pg_error
		n := C.pg_tokenize(m.handle, cString(text), C.int32_t(len(text)), cTokens(tokens), C.int32_t(len(tokens)), C.bool(special), &err)
		if n >= 0 {
			return tokens[:n], failure(&err)
		}
		tokens = make([]Token, -n)
	}
}

// Piece is a token's bytes, which may be part of a character. It is empty for
// a control token, and for one outside the vocabulary.
func (m *Model) Piece(token Token) string { return m.piece(token, false) }

// Markup is Piece with control tokens spelt out.
func (m *Model) Markup(token Token) string { return m.piece(token, true) }

func (m *Model) piece(token Token, special bool) string {
	if !m.has(token) {
		return ""
	}
	buf := make([]byte, 32)
	for {
		n := C.pg_piece(m.handle, C.int32_t(token), (*C.char)(unsafe.Pointer(&buf[0])), C.int32_t(len(buf)), C.bool(special))
		if n >= 0 {
			return string(buf[:n])
		}
		buf = make([]byte, -n)
	}
}

func (m *Model) has(token Token) bool { return token >= 0 && token < Token(m.info.tokens) }

// SpecialTokens lists the control and user-defined tokens: all that
// TokenizeMarkup matches by their spelling.
func (m *Model) SpecialTokens() []Token {
	tokens := make([]Token, m.info.tokens)
	return tokens[:C.pg_special_tokens(m.handle, cTokens(tokens))]
}

// BOS is the token that begins a text, and whether the model expects it.
func (m *Model) BOS() (token Token, expected bool) {
	return Token(m.info.bos), bool(m.info.add_bos) && m.has(Token(m.info.bos))
}

// EOS is the token that ends a text.
func (m *Model) EOS() Token { return Token(m.info.eos) }

// EndsReply reports whether the model ends its turn with token.
func (m *Model) EndsReply(token Token) bool { return bool(C.pg_ends_reply(m.handle, C.int32_t(token))) }
