package faithful

import (
	"strings"
	"unicode"
)

// passageBlocks finds prose that follows an instruction such as "Translate
// this:". It runs to the end, less a last paragraph that instructs again.
func passageBlocks(text string) []Span {
	const longestInstruction = 400
	for at, r := range text {
		if at > longestInstruction {
			break
		}
		after := at + len(string(r))
		endsIntroduction := r == '：' || r == ':' && unicode.IsSpace(runeAt(text, after))
		endsParagraph := r == '\n' && strings.HasPrefix(strings.TrimLeft(text[after:], " \r"), "\n")
		if !endsIntroduction && !endsParagraph || !handsOver(text[:at], endsIntroduction) {
			continue
		}
		start := len(text) - len(strings.TrimLeftFunc(text[after:], unicode.IsSpace))
		passage := strings.TrimRightFunc(text[start:], unicode.IsSpace)
		if cut := lastParagraph(passage); cut > 0 && instructs(passage[cut:]) {
			passage = strings.TrimRightFunc(passage[:cut], unicode.IsSpace)
		}
		if columns(passage) >= longPassage {
			return []Span{{start, start + len(passage)}}
		}
		break
	}
	return nil
}

func lastParagraph(text string) int {
	return max(strings.LastIndex(text, "\n\n"), strings.LastIndex(text, "\n\r\n"))
}
