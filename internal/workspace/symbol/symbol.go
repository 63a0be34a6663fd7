// Package symbol finds the definitions in a source file. It reads how each
// statement begins and takes nesting from indentation, which is quick enough
// for whole repositories. Where it is unsure, it finds nothing.
package symbol

import (
	"bytes"
	"strings"
)

// Definition is a named type, function, constant, variable or member.
type Definition struct {
	Name string
	// Owner is the type that it belongs to, if any.
	Owner string
	Line  int
	// NeedsOwner marks fields and the like, whose bare names say too little.
	NeedsOwner bool
}

const (
	maxLine      = 1000 // longer lines are minified or generated
	maxStatement = 2000
)

// IsSource reports whether Definitions knows the language of the file.
func IsSource(fileName string) bool { return languageOf(fileName) != none }

// Definitions lists what src defines, in order; of overloads, only the first.
// It overwrites src.
func Definitions(fileName string, src []byte) []Definition {
	r := reader{language: languageOf(fileName)}
	if r.language == none || bytes.IndexByte(src, 0) >= 0 {
		return nil
	}
	src = bytes.TrimPrefix(src, []byte("\ufeff"))
	r.mask(src)
	text := string(src)
	for start := 0; start < len(text); {
		end := lineEnd(src, start)
		r.line++
		first := start
		for first < end && text[first] <= ' ' {
			first++
		}
		if first < end && end-first <= maxLine {
			r.readLine(first-start, cursor(text[first:min(len(text), first+maxStatement)]))
		}
		start = end + 1
	}
	return r.found
}

// scope is what the more deeply indented lines below a statement belong to.
type scope struct {
	indent int
	kind   scopeKind
	owner  string
	// typedef marks a C type whose name follows its closing brace.
	typedef bool
}

type scopeKind int

const (
	inBody scopeKind = iota
	inNamespace
	inType
	inValueGroup // Go's const ( … ) and var ( … )
	inTypeGroup
)

type reader struct {
	language
	line   int
	scopes []scope
	found  []Definition
	seen   map[[2]string]bool
}

func (r *reader) define(owner, name string, needsOwner bool) {
	key := [2]string{owner, name}
	if name == "" || name == "_" || name == owner || needsOwner && owner == "" || r.seen[key] {
		return
	}
	if r.seen == nil {
		r.seen = map[[2]string]bool{}
	}
	r.seen[key] = true
	r.found = append(r.found, Definition{Name: name, Owner: owner, Line: r.line, NeedsOwner: needsOwner})
}

// defineValue records a variable. A constant in capitals is known by its bare name.
func (r *reader) defineValue(in scope, name string) {
	if in.kind != inBody {
		r.define(in.owner, name, in.kind == inType && name != strings.ToUpper(name))
	}
}

func (r *reader) readLine(indent int, c cursor) {
	switch c[0] {
	case '#':
		if c.take("#") && r.language == clang && c.word() == "define" {
			r.define("", c.word(), false)
		}
		return
	case '}':
		for i := len(r.scopes) - 1; i >= 0 && r.scopes[i].indent >= indent; i-- {
			if r.scopes[i].typedef && r.scopes[i].indent == indent && c.take("}") {
				r.define("", c.word(), false)
			}
		}
		return
	case '{', ')', ']', '>', ':':
		return
	}
	if label := c; r.language == clang && label.word() != "" && label.take(":") && label.peek() == '\n' {
		return
	}
	for len(r.scopes) > 0 && r.scopes[len(r.scopes)-1].indent >= indent {
		r.scopes = r.scopes[:len(r.scopes)-1]
	}
	in := scope{kind: inNamespace}
	if len(r.scopes) > 0 {
		in = r.scopes[len(r.scopes)-1]
	}
	opened := r.statement(in, c)
	opened.indent = indent
	r.scopes = append(r.scopes, opened)
}
