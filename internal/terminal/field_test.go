package terminal

import (
	"strings"
	"testing"
)

func TestFieldKeys(t *testing.T) {
	for _, c := range []struct{ before, keys, after string }{
		{"|", "backspace delete left up down ctrl+w ctrl+u ctrl+k", "|"},
		{"vie\u0323\u0302|t", "backspace", "vi|t"},
		{"a|👩\u200D👧b", "delete", "a|b"},
		{"a\r\n|b", "backspace", "a|b"},
		{"xin chà |", "ctrl+w", "xin |"},
		{"修复，登录|", "ctrl+w", "修复，|"},
		{"|one two", "alt+f alt+d", "one|"},
		{"a\nb|c\nd", "ctrl+k ctrl+k", "a\nb|d"},
		{"a\nb|c", "ctrl+u end ctrl+y", "a\ncb|"},
		{"日本語\nab|cd", "up", "日|本語\nabcd"},
		{"ab\ncdef|", "up", "ab|\ncdef"},
		{"aaaa b|bbb cccc dddd", "down", "aaaa bbbb cccc d|ddd"},
		{"a|b", "up", "|ab"},
		{"a|b\n", "down", "ab\n|"},
	} {
		f := field{text: strings.Replace(c.before, "|", "", 1), cursor: strings.Index(c.before, "|"), limit: 99}
		for name := range strings.FieldsSeq(c.keys) {
			equal(t, f.press(key{name: name}, 10), nil)
		}
		equal(t, f.text[:f.cursor]+"|"+f.text[f.cursor:], c.after)
	}
}

func TestTheCursorCountsCellsNotBytes(t *testing.T) {
	const before = "修复登录的错误 e\u0323\u0302"
	_, row, column := locate(before+"x", len(before), 10)
	equal(t, [2]int{row, column}, [2]int{1, 6})
}
