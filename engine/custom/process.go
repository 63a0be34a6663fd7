package custom

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"syscall"
	"time"
)

const (
	maxOutputBytes    = 1 << 20
	maxComplaintBytes = 16 << 10
	// pipeGrace is how long a process that the program left behind may hold its output open.
	pipeGrace = time.Second
)

var errTooMuchOutput = errors.New("too much output")

// run returns the program's standard output and the end of its standard error.
// When ctx ends, or the output passes its bound, the program's process group is killed.
func (p *Provider) run(ctx context.Context, input []byte) (output []byte, complaint string, err error) {
	argv, err := p.commandLine()
	if err != nil {
		return nil, "", err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &boundedOutput{stop: stop}, &tail{}

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = p.opts.Dir, p.opts.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = pipeGrace
	err = cmd.Run()
	if ctx.Err() != nil {
		return nil, "", context.Cause(ctx)
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // it succeeded, and started something that lives on, such as its own server
	}
	return stdout.written, string(stderr.written), err
}

type boundedOutput struct {
	written []byte
	stop    context.CancelCauseFunc
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.written)+len(p) > maxOutputBytes {
		b.stop(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	b.written = append(b.written, p...)
	return len(p), nil
}

type tail struct{ written []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.written = append(t.written, p...)
	t.written = t.written[max(len(t.written)-maxComplaintBytes, 0):]
	return len(p), nil
}
