//go:build integration

package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/terminal/termtest"
	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

const (
	reviewLevelMenu   = "How much should change?"
	reviewVersionMenu = "Send which one?"
)

// reviewRun is the binary in a terminal window, with its standard output captured.
type reviewRun struct {
	*termtest.Window
	t      *testing.T
	cmd    *exec.Cmd
	stdout strings.Builder
}

func newReviewRun(t *testing.T, args ...string) *reviewRun {
	r := &reviewRun{Window: termtest.Open(t, 100, 60), t: t, cmd: testenv.Command(t, append([]string{"review"}, args...)...)}
	r.cmd.Env = append(r.cmd.Env, "TERM=xterm", "TMPDIR="+t.TempDir())
	r.cmd.Stdin, r.cmd.Stdout, r.cmd.Stderr = r.TTY, &r.stdout, r.TTY
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: syscall.Stderr}
	return r
}

func (r *reviewRun) start() *reviewRun {
	r.t.Helper()
	if err := r.cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *reviewRun) press(sees, keys string) {
	r.t.Helper()
	r.Await(sees)
	r.Type(keys)
}

func (r *reviewRun) exits(status int) (stdout string) {
	r.t.Helper()
	ended := make(chan error, 1)
	go func() { ended <- r.cmd.Wait() }()
	r.Until("the exit", func() bool { return len(ended) > 0 })
	if err := <-ended; r.cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%v, want status %d; the screen:\n%s", err, status, r.Screen())
	}
	return r.stdout.String()
}

func (r *reviewRun) cancels() {
	r.t.Helper()
	if stdout := r.exits(3); stdout != "" {
		r.t.Errorf("a cancelled review printed %q", stdout)
	}
}

func TestReviewApprovesWhatTheModelWroteAndThePersonSaw(t *testing.T) {
	const prompt = "thông tin việt nam"
	r := newReviewRun(t).start()
	r.press("What do you want to ask?", prompt+"\r")
	r.press(reviewLevelMenu, "2")
	r.Await(reviewVersionMenu)
	screen := r.Screen()
	r.Type("2")
	approved := r.exits(0)
	r.AwaitRestored()

	if !strings.Contains(approved, prompt) || approved == prompt || strings.HasSuffix(approved, "\n") {
		t.Errorf("approved %q", approved)
	}
	var shown strings.Builder
	_, rewritten, _ := strings.Cut(screen, "Rewritten (")
	for _, row := range strings.Split(rewritten, "\n")[1:] {
		if row == "Changes" {
			break
		}
		shown.WriteString(row[min(len("+ "), len(row)):])
	}
	if strings.Join(strings.Fields(shown.String()), "") != strings.Join(strings.Fields(approved), "") {
		t.Errorf("approved %q, but showed\n%s", approved, screen)
	}
}

func TestReviewStreamsUpdatesAndEditsWithTheModelComposing(t *testing.T) {
	r := newReviewRun(t, "--level", "light", "fix", "teh bug in auth.go")
	r.cmd.Env = append(r.cmd.Env, "PROMPT_GATE_REWRITE_MODE=compose", "EDITOR=sed -i.bak '$s/$/ MINE/'")
	r.start().press(reviewVersionMenu, "3")
	if !strings.Contains(r.Output(), "not checked yet") {
		t.Error("no draft was shown")
	}
	r.press("What should change?", "more polite\r")
	r.Await("update 1")
	r.press(reviewVersionMenu, "e")
	r.Await("MINE")
	r.press(reviewVersionMenu, "2")
	if approved := r.exits(0); !strings.Contains(approved, "auth.go") || !strings.HasSuffix(approved, " MINE") {
		t.Errorf("approved %q", approved)
	}
}

func TestReviewTakesNoAnswerFromAPipedPrompt(t *testing.T) {
	r := newReviewRun(t)
	r.cmd.Stdin = strings.NewReader("1\n2\n")
	r.start().press(reviewLevelMenu, "s")
	if approved := r.exits(0); approved != "1\n2" {
		t.Errorf("approved %q", approved)
	}
}

func TestReviewWithoutAModelNamesPullAndApprovesNothing(t *testing.T) {
	r := newReviewRun(t, "--level", "light", "hello")
	r.cmd.Env = append(r.cmd.Env, "PROMPT_GATE_MODELS_DIR="+t.TempDir())
	r.start().Await("prompt-gate pull")
	r.press("[s] send as typed", "q")
	r.cancels()
}

func TestReviewIsCancelledWhileTheModelWorks(t *testing.T) {
	// The real model might finish first; this one never does.
	provider := filepath.Join(t.TempDir(), "provider")
	if err := os.WriteFile(provider, []byte("#!/bin/sh\nexec sleep 600\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, leave := range map[string]func(*reviewRun) error{
		"Ctrl-C":  func(r *reviewRun) error { r.Type("\x03"); return nil },
		"SIGINT":  func(r *reviewRun) error { return r.cmd.Process.Signal(syscall.SIGINT) },
		"SIGTERM": func(r *reviewRun) error { return r.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newReviewRun(t, "--level", "balanced", "fix the login bug")
			r.cmd.Env = append(r.cmd.Env, "PROMPT_GATE_PROVIDER=custom", "PROMPT_GATE_CUSTOM_PROVIDER_MODULE="+provider)
			r.start().Await("Ctrl-C: cancel")
			if err := leave(r); err != nil {
				t.Fatal(err)
			}
			r.cancels()
			r.AwaitRestored()
		})
	}
}

func TestReviewIsCancelledByAHangUp(t *testing.T) {
	r := newReviewRun(t, "hello").start()
	r.Await(reviewLevelMenu)
	r.HangUp()
	r.cancels()
}

func TestReviewFollowsTheWindowSize(t *testing.T) {
	r := newReviewRun(t, "explain how the session cookie is checked").start()
	r.Await(reviewLevelMenu)
	r.Resize(30, 10)
	r.AwaitScreen("Original", "  explain how the session", "  cookie is checked", "",
		reviewLevelMenu, "[1] light  [2] balanced", "[3] detailed", "[s] send as typed  [q] cancel")
	r.Type("q")
	r.cancels()
}

func TestReviewCanBeSuspendedInAShell(t *testing.T) {
	r := newReviewRun(t)
	r.cmd.Path, r.cmd.Stdout = "/bin/sh", r.TTY
	r.cmd.Args = []string{"sh", "-mc", `"$0" review hello; echo stopped; read line; fg`, testenv.Binary(t)}
	r.start().press(reviewLevelMenu, "\x1a")
	r.Await("stopped")
	r.AwaitRestored()
	r.Type("\rs") // the second key comes before the menu is back
	r.press(reviewLevelMenu, "q")
	r.cancels()
}

func TestReviewWithoutATerminalNamesRewrite(t *testing.T) {
	cmd := testenv.Command(t, "review", "hello")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, stderr, status := rewriteOutput(t, cmd, "2\n2\n")
	if status != 2 || stdout != "" || !strings.Contains(stderr, "prompt-gate rewrite") {
		t.Errorf("status %d, stdout %q, stderr %q", status, stdout, stderr)
	}
}
