package symbol

import "strings"

// cursor is the masked source that remains to be read of a statement.
type cursor string

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

// peek skips blanks and returns the next byte; the end reads as a line break.
func (c *cursor) peek() byte {
	for ; len(*c) > 0; *c = (*c)[1:] {
		if b := (*c)[0]; b != ' ' && b != '\t' && b != '\r' {
			return b
		}
	}
	return '\n'
}

// word takes the next identifier on the line, if there is one.
func (c *cursor) word() string {
	c.peek()
	n := 0
	for n < len(*c) && isWordByte((*c)[n]) {
		n++
	}
	word := string((*c)[:n])
	*c = (*c)[n:]
	return word
}

func (c cursor) peekWord() string { return c.word() }

func (c *cursor) take(prefix string) bool {
	c.peek()
	rest, found := strings.CutPrefix(string(*c), prefix)
	*c = cursor(rest)
	return found
}

// group takes a bracketed group, which may span lines.
func (c *cursor) group(open, shut byte) bool {
	if c.peek() != open {
		return false
	}
	depth := 0
	for i := range len(*c) {
		switch (*c)[i] {
		case open:
			depth++
		case shut:
			if depth--; depth == 0 {
				*c = (*c)[i+1:]
				return true
			}
		}
	}
	return false
}

// qualified takes a name such as a.b or A<T>::b, and returns its last two parts.
func (c *cursor) qualified() (owner, name string) {
	name = c.word()
	for name != "" {
		next := *c
		next.group('<', '>')
		if !next.take("::") && !next.take(".") || next.peekWord() == "" {
			break
		}
		owner, name = name, next.word()
		*c = next
	}
	return owner, name
}

func (c cursor) line() string {
	line, _, _ := strings.Cut(string(c), "\n")
	return line
}

// scriptBodyFollows is bodyFollows where a call may end without a semicolon.
func (c cursor) scriptBodyFollows() bool {
	return strings.HasPrefix(string(c), ":") && c.bodyFollows() || strings.HasPrefix(strings.TrimSpace(string(c)), "{")
}

// bodyFollows reports whether a function's body, and not the end of a call or
// a prototype, follows its parameters.
func (c cursor) bodyFollows() bool {
	rest := strings.TrimLeft(string(c), " \t\r\n")
	if strings.HasPrefix(rest, "{") || strings.HasPrefix(rest, "=>") {
		return true
	}
	switch next := cursor(rest); next.peekWord() {
	case "const", "noexcept", "override", "final", "throws", "async", "where":
	default:
		if !strings.HasPrefix(string(c), ":") && !c.take("->") {
			return false
		}
	}
	end := strings.IndexAny(rest, "{;")
	return end >= 0 && rest[end] == '{' && strings.Count(rest[:end], "\n") <= 1
}

// isFunctionValue reports whether the value at c is a function.
func (c cursor) isFunctionValue() bool {
	if c.peekWord() == "async" {
		c.word()
	}
	word := c.word()
	if word == "" {
		c.group('<', '>')
		if !c.group('(', ')') {
			return false
		}
		return c.take("=>") || c.take(":") && strings.Contains(c.line(), "=>")
	}
	return word == "function" || word == "useCallback" || c.take("=>")
}
