package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// errBack means that the person left a field with Esc.
var errBack = errors.New("back")

const (
	doneHint    = "Enter: done"
	newLineHint = "Alt-Enter or Ctrl-O: new line"
	backHint    = "Esc: back"
	cancelHint  = "Ctrl-C: cancel"
)

// console is a terminal with a display on it: it waits, and takes choices and text.
type console struct {
	*tty
	display
	rest time.Duration
	// jobs may outlast an interruption, so that the terminal is restored at once.
	jobs sync.WaitGroup
}

func (t Terminal) newConsole() (*console, error) {
	raw, err := newTTY(t.File)
	if err != nil {
		return nil, err
	}
	c := &console{tty: raw, display: &screen{tty: raw, colour: t.Getenv("NO_COLOR") == ""}, rest: cmp.Or(t.rest, settlePause)}
	if t.Getenv("TERM") == "dumb" {
		c.display = &paper{tty: raw}
	}
	return c, nil
}

func (c *console) takeOver() error {
	if err := c.makeRaw(); err != nil {
		return fmt.Errorf("cannot control the terminal: %w", err)
	}
	c.enter()
	return nil
}

func (c *console) handBack() {
	if c.isRaw {
		c.leave()
		c.restore()
	}
}

// key is readKey with the display up to date, and with the keys that a terminal
// in raw mode no longer turns into signals.
func (c *console) key(ctx context.Context, timeout time.Duration) (key, error) {
	if len(c.pending) == 0 || c.isUnfinished() {
		c.refresh()
	}
	pressed, err := c.readKey(ctx, timeout)
	switch pressed.name {
	case "ctrl+c", `ctrl+\`:
		return key{}, errInterrupted
	case "ctrl+z":
		return key{name: otherInput}, c.suspend()
	}
	return pressed, err
}

// suspend returns when the job is in the foreground again, and drops what was typed meanwhile.
func (c *console) suspend() error {
	c.handBack()
	_ = unix.Kill(0, unix.SIGTSTP)     // if it fails, the review just goes on
	time.Sleep(100 * time.Millisecond) // another thread may take the signal, a moment later
	if err := c.takeOver(); err != nil {
		return err
	}
	for !c.isQuietFor(0) && !c.failed {
		c.pending = nil
	}
	return nil
}

// frame is how often the spinner turns.
const frame = 120 * time.Millisecond

func rewritingFor(elapsed time.Duration) string {
	const spinner = `|/-\`
	return fmt.Sprintf("%c Rewriting, %d s", spinner[int(elapsed/frame)%len(spinner)], int(elapsed.Seconds()))
}

// watch runs job, showing its drafts under waiting, until it ends or is interrupted.
func (c *console) watch(ctx context.Context, waiting page, job func(ctx context.Context, onDraft func(string))) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var latest atomic.Pointer[string]
	var done atomic.Bool
	c.jobs.Go(func() {
		job(ctx, func(text string) {
			if latest.Swap(&text) == nil {
				c.wake()
			}
		})
		done.Store(true)
		c.wake()
	})

	for start, presented := time.Now(), false; ; {
		if _, err := c.key(ctx, frame); err != nil || done.Load() {
			return err
		}
		draft, elapsed := latest.Swap(nil), time.Since(start)
		if !presented && (draft != nil || elapsed >= frame) { // a job that ends at once must not flash
			c.present(waiting)
			presented = true
		}
		if draft != nil {
			c.draft(*draft)
		}
		if presented {
			c.tick(rewritingFor(elapsed), cancelHint)
		}
	}
}

// readText lets the person edit f until Enter. Esc is errBack, and leaves the text in f.
func (c *console) readText(ctx context.Context, f *field, title string, hints ...string) error {
	question := footer{title: title, field: f, hints: hints}
	c.ask(question)
	for {
		pressed, err := c.key(ctx, forever)
		switch {
		case err != nil:
			return err
		case pressed.name == "":
			continue
		case pressed.name == "esc":
			return errBack
		case pressed.name == "ctrl+d" && f.text == "":
			return errInterrupted
		case pressed.name == "enter" && c.isQuietFor(burstPause):
			// With more right behind it, Enter is a line end in an unmarked paste.
			c.refresh()
			return nil
		case pressed.name == "pgup", pressed.name == "pgdown", pressed.name == "ctrl+l":
			c.scroll(pressed)
		}
		width, _ := c.size()
		notice := ""
		if err := f.press(pressed, width-1-len(fieldPrompt)); err != nil {
			notice = err.Error()
		}
		if notice != question.notice {
			question.notice = notice
			c.ask(question)
		}
	}
}
