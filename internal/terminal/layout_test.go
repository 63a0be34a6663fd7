package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "",
		"open the file now":        "open the |file now",
		"0123456789 fits":          "0123456789 |fits",
		"see cmd/main.go":          "see |cmd/main.g|o",
		"修复登录的错误":                  "修复登录的|错误",
		"修复登录的。好":                  "修复登录|的。好",
		"로그인 오류를 고쳐":               "로그인 |오류를 |고쳐",
		"Vie\u0323\u0302t Nam ơ ơ": "Vie\u0323\u0302t Nam ơ |ơ",
	} {
		equal(t, strings.Join(wrap(text, 10, 10), "|"), want)
	}
}

func TestRowsFitAndLoseNothing(t *testing.T) {
	pieces := []string{"a", "word", " ", "   ", "- ", "語", "。", "e\u0323\u0302", "👩\u200D👧", "한"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		l, text := line{gutter: span{text: indent}}, ""
		for range random.IntN(30) {
			piece := pieces[random.IntN(len(pieces))]
			l.spans, text = append(l.spans, span{text: piece}), text+piece
		}
		c := canvas{width: 6 + random.IntN(20)}
		rows := c.rows(l)
		for _, row := range rows {
			if uniseg.StringWidth(row) > c.width+1 || uniseg.StringWidth(strings.TrimRight(row, " ")) > c.width {
				t.Fatalf("%q is wider than %d", row, c.width)
			}
		}
		equal(t, strings.ReplaceAll(strings.Join(rows, ""), " ", ""), strings.ReplaceAll(text, " ", ""))
	}
}
