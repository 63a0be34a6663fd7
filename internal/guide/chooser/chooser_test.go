package chooser

import (
	"slices"
	"testing"

	"github.com/prompt-gate/prompt-gate/engine"
)

func TestTheLessSureTheBroaderTheGuide(t *testing.T) {
	c := Chooser{
		KindThreshold: 0.8, FamilyThreshold: 0.8, Kinds: []string{"bug", "test", "write"},
		Centre: []float32{0, 0}, Spread: []float32{1, 1},
		Weights: [][]float32{{9, 0, 0}, {0, 9, 0}, {0, 0, 0}},
		Terms:   []string{"^ viet"}, Rarity: []float32{2}, TermWeights: [][]float32{{0}, {0}, {9}},
	}
	for _, tc := range []struct {
		prompt     string
		mean, last float32
		want       []string
	}{
		{"", 1, 0, []string{"bug", "code", Any}},
		{"", 1, 1, []string{"code", Any}},
		{"", 0, 0, []string{Any}},
		{"Viết thơ", 0, 0, []string{"write", "writing", Any}},
	} {
		got, err := c.Choose(tc.prompt, engine.Reading{Mean: []float32{tc.mean}, Last: []float32{tc.last}})
		if err != nil || !slices.Equal(got, tc.want) {
			t.Errorf("%v: got %v, %v", tc, got, err)
		}
	}
}
