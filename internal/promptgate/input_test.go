package promptgate_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/promptgate/gatetest"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
)

func TestTheEndOfTheConversationReachesTheRewriter(t *testing.T) {
	var history []engine.Message
	for i := range 100 {
		history = append(history, engine.Message{Content: fmt.Sprint(i, "\x00\xff", strings.Repeat("é", 10_000))})
	}
	rewriter := &gatetest.Rewriter{}
	if _, err := promptgate.New(rewriter, rewrite.Light).Start(t.Context(), promptgate.Input{Prompt: "fix it", History: history}, nil); err != nil {
		t.Fatal(err)
	}
	got := rewriter.Requests()[0].History
	if last := got[len(got)-1].Content; len(got) != 8 || !strings.HasPrefix(last, "99é") || utf8.RuneCountInString(last) > 2000 || !utf8.ValidString(last) {
		t.Errorf("got %d turns, the last of %d bytes: %.20q", len(got), len(last), last)
	}
}
