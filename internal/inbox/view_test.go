package inbox

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/printable"
)

func TestComparedPanesHoldAllOfBothTextsInEqualRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a ", "bb ", "\n", "\n", "\r\n", "\x1b[2J", "\u202e", "日本", "<b>"}
	for _, length := range []int{0, 1, 3, 10, 30, 100, 300, 6000} {
		var texts [2]string
		for range length {
			piece := pieces[random.IntN(len(pieces))]
			for i := range texts {
				if random.IntN(6) > 0 {
					texts[i] += piece
				}
			}
		}
		panes := compared(texts[0], texts[1])
		for i, p := range panes {
			var shown strings.Builder
			for _, block := range p.Blocks {
				for _, span := range block {
					shown.WriteString(span.Text)
				}
			}
			if shown.String() != printable.Text(texts[i]) || len(p.Blocks) != len(panes[0].Blocks) || len(p.Blocks) > maxBlocks {
				t.Errorf("%q is shown as %q, in %d blocks", texts[i], &shown, len(p.Blocks))
			}
		}
	}
}
