package terminal

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"golang.org/x/text/width"
)

// A choice is one key, pressed on its own, while the menu is on the screen.
const (
	// settlePause is how long the keyboard must rest before a menu appears, so
	// that the second half of a double press finds none.
	settlePause = 300 * time.Millisecond
	// burstPause parts key presses from a paste that the terminal did not mark.
	burstPause = 25 * time.Millisecond
	// repeatPause also parts them from a key held down; it guards approvals.
	repeatPause = 100 * time.Millisecond
)

// keysFor lists the keys that make a choice, the one on the menu first. No key
// that cancels at one question approves at another.
func keysFor(stage promptgate.Stage, choice promptgate.Choice) []string {
	comparing := stage == promptgate.AskVersion
	switch choice {
	case promptgate.Original:
		if comparing {
			return []string{"1"}
		}
		return []string{"s"}
	case promptgate.Cancel:
		if comparing {
			return []string{"4", "q"}
		}
		return []string{"q", "4"}
	case promptgate.Light:
		return []string{"1"}
	case promptgate.Balanced, promptgate.Rewritten:
		return []string{"2"}
	case promptgate.Detailed, promptgate.Update:
		return []string{"3"}
	}
	return []string{string(choice[:1])}
}

func menuFor(q promptgate.Question, notice string) footer {
	menu := footer{notice: notice, title: "Send which one?"}
	switch q.Stage {
	case promptgate.AskLevel:
		menu.title = "How much should change?"
	case promptgate.AskAfterFailure:
		menu.title = "What now?"
	}
	for _, o := range q.Options {
		shown := option{key: keysFor(q.Stage, o.Choice)[0], label: o.Label}
		if q.Stage == promptgate.AskLevel && o.Choice != promptgate.Original && o.Choice != promptgate.Cancel {
			shown.detail = o.Hint
		}
		menu.options = append(menu.options, shown)
	}
	return menu
}

// choiceOf also takes capitals, and the full-width forms that CJK input methods send.
func choiceOf(q promptgate.Question, pressed key) (promptgate.Choice, bool) {
	if pressed.name == typedText {
		typed := strings.ToLower(width.Narrow.String(pressed.text))
		for _, o := range q.Options {
			if slices.Contains(keysFor(q.Stage, o.Choice), typed) {
				return o.Choice, true
			}
		}
	}
	return "", false
}

func (c *console) choose(ctx context.Context, q promptgate.Question, notice string) (promptgate.Choice, error) {
	if err := c.settle(ctx); err != nil {
		return "", err
	}
	menu := menuFor(q, notice)
	c.ask(menu)
	for inBurst := false; ; {
		pressed, err := c.key(ctx, forever)
		switch {
		case err != nil:
			return "", err
		case pressed.name == "":
			continue
		case pressed.name == "ctrl+d":
			return "", errInterrupted
		}
		choice, isChoice := choiceOf(q, pressed)
		pause := burstPause
		if choice == promptgate.Original || choice == promptgate.Rewritten {
			pause = repeatPause
		}
		if isChoice && !inBurst && c.nothingFollows(pause) {
			return choice, nil
		}
		if !c.scroll(pressed) && pressed.name != otherInput && menu.hints == nil {
			menu.hints = []string{"Press one key from the menu."}
			c.ask(menu)
		}
		// After a suspension the menu must not be back before it takes keys.
		if len(c.pending) == 0 && pressed.name != otherInput {
			c.refresh()
		}
		inBurst = !c.isQuietFor(pause)
	}
}

// settle discards input until the keyboard has rested.
func (c *console) settle(ctx context.Context) error {
	for {
		left := max(settlePause-time.Since(c.lastInput), 0)
		pressed, err := c.key(ctx, left)
		switch {
		case err != nil:
			return err
		case pressed.name == "ctrl+d":
			return errInterrupted
		case pressed.name == "" && left == 0 && time.Since(c.lastInput) >= settlePause:
			return nil
		}
	}
}

// nothingFollows lets pass the Enter that habit, or a terminal that sends whole lines, adds to a key.
func (c *console) nothingFollows(pause time.Duration) bool {
	if !c.isQuietFor(pause) && slices.Contains([]string{"\r", "\n", "\r\n"}, string(c.pending)) {
		c.pending = nil
	}
	return c.isQuietFor(pause)
}
