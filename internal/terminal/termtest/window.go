// Package termtest gives tests a real pseudo-terminal, with an emulator on its far side.
package termtest

import (
	"bufio"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/hinshun/vt10x"
	"golang.org/x/term"
)

// patience is only ever used up by a test that fails.
const patience = 90 * time.Second

// Window is a terminal window. Its emulator gives every character one cell.
type Window struct {
	// TTY is the program's side.
	TTY *os.File

	t        testing.TB
	fd       int
	keyboard *os.File
	emulator vt10x.Terminal
	mode     term.State

	mu     sync.Mutex
	output strings.Builder
}

// Open makes a window that lasts until the test ends.
func Open(t testing.TB, width, height int) *Window {
	t.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	w := &Window{TTY: tty, t: t, fd: int(tty.Fd()), emulator: vt10x.New(vt10x.WithSize(width, height))}
	w.check(pty.Setsize(tty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
	w.mode = w.currentMode()

	// Only a file in non-blocking mode can be closed while it is being read.
	syscall.ForkLock.RLock()
	fd, err := syscall.Dup(int(master.Fd()))
	syscall.CloseOnExec(fd)
	syscall.ForkLock.RUnlock()
	w.check(err)
	w.check(master.Close())
	w.check(syscall.SetNonblock(fd, true))
	w.keyboard = os.NewFile(uintptr(fd), "keyboard")
	t.Cleanup(func() {
		w.keyboard.Close()
		tty.Close()
	})
	go w.emulate()
	return w
}

func (w *Window) emulate() {
	for reader := bufio.NewReader(w.keyboard); ; {
		var text strings.Builder
		for text.Len() == 0 || reader.Buffered() > 0 {
			r, _, err := reader.ReadRune()
			if err != nil {
				return
			}
			text.WriteRune(r)
		}
		w.mu.Lock()
		w.output.WriteString(text.String())
		_, _ = w.emulator.Write([]byte(text.String())) // whole characters cannot fail
		w.mu.Unlock()
	}
}

func (w *Window) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *Window) currentMode() term.State {
	state, err := term.GetState(w.fd)
	w.check(err)
	return *state
}

// Type sends keys, all at once.
func (w *Window) Type(keys string) {
	w.t.Helper()
	_, err := w.keyboard.WriteString(keys)
	w.check(err)
}

// Resize signals only a program whose controlling terminal this is.
func (w *Window) Resize(width, height int) {
	w.emulator.Resize(width, height)
	w.check(pty.Setsize(w.TTY, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// HangUp closes the window.
func (w *Window) HangUp() { w.check(w.keyboard.Close()) }

// Output is all that the program has written.
func (w *Window) Output() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.output.String()
}

// Screen is the rows in view, without blanks at their ends or below them.
func (w *Window) Screen() string {
	rows := strings.Split(w.emulator.String(), "\n")
	for i := range rows {
		rows[i] = strings.TrimRight(rows[i], " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

// Shows reports whether text is in view, however it is wrapped.
func (w *Window) Shows(text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.Contains(squeeze(w.Screen()), squeeze(text))
}

// Await waits until the window Shows text.
func (w *Window) Await(text string) {
	w.t.Helper()
	w.Until(text, func() bool { return w.Shows(text) })
}

// AwaitScreen waits until the Screen is exactly these rows.
func (w *Window) AwaitScreen(rows ...string) {
	w.t.Helper()
	want := strings.Join(rows, "\n")
	w.Until("\n"+want+"\n", func() bool { return w.Screen() == want })
}

// AwaitRestored waits until the terminal is in every way as Open left it.
func (w *Window) AwaitRestored() {
	w.t.Helper()
	w.Until("a restored terminal", func() bool {
		output := w.Output()
		marksPastes := strings.LastIndex(output, "\x1b[?2004h") > strings.LastIndex(output, "\x1b[?2004l")
		mode := w.currentMode()
		w.emulator.Lock()
		defer w.emulator.Unlock()
		return mode == w.mode && !marksPastes && w.emulator.Mode()&vt10x.ModeAltScreen == 0 && w.emulator.CursorVisible()
	})
}

// Until waits for a condition, and fails the test with the screen if it never holds.
func (w *Window) Until(what string, holds func() bool) {
	w.t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > patience {
			w.t.Fatalf("waited in vain for %s; the screen:\n%s", what, w.Screen())
		}
	}
}
