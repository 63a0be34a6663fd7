package hook

import (
	"strings"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/config"
)

func TestAPanicBlocksWithoutQuotingItsValue(t *testing.T) {
	h := Hook{Agent: "gemini", Settings: func() (config.Settings, error) { panic("private words") }}
	answer := h.Run(t.Context(), strings.NewReader(`{"prompt":""}`))
	if answer.Status != 0 || !strings.Contains(answer.Stdout, `"decision":"block"`) || strings.Contains(answer.Stdout, "private") {
		t.Errorf("got %+v", answer)
	}
}

func TestOnlyWholeNoticesAreMachineMade(t *testing.T) {
	for text, want := range map[string]bool{
		"<note>done</note>":                           true,
		"\n<note id=\"1\">a</note>\n<note>b</note>\n": true,
		"":                            false,
		"<note>done":                  false,
		"<notes>done</notes>":         false,
		"<note>done</note> why?":      false,
		"why? <note>done</note>":      false,
		"<note></note>why?</note>":    false,
		"<note></note>?<note></note>": false,
	} {
		if isOnlyNotices(text, "note") != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
