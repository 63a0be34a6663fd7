// Package child runs a program that cannot outlive this process, and neither
// can the programs that it starts.
package child

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// patience is how long each step of stopping may take.
const patience = time.Second

// watchdog leads the program's process group, and ends the group when its input
// closes, which the kernel sees to however this process dies. A parent-death
// signal would reach only the program itself, and only on Linux.
const watchdog = `trap '' HUP INT TERM; read -r _; kill -s TERM 0; sleep 1; kill -s KILL 0`

// Process is a running program. The caller reads Stdout and Stderr to their
// ends, and closes them.
type Process struct {
	Stdin, Stdout, Stderr *os.File

	exited  chan struct{}
	status  string
	group   int
	endOnce func()
}

// Start runs cmd, whose streams and process attributes must be unset.
func Start(cmd *exec.Cmd) (*Process, error) {
	guard := exec.Command("/bin/sh", "-c", watchdog, "prompt-gate-watchdog")
	guard.Env, guard.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// guard keeps this pipe open until it has been waited for.
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("starting the watchdog: %w", err)
	}
	p := &Process{exited: make(chan struct{}), group: guard.Process.Pid}
	p.endOnce = sync.OnceFunc(func() {
		p.signal(syscall.SIGTERM)
		p.awaitExit()
		p.signal(syscall.SIGKILL)
		_ = guard.Wait()
	})
	if err := p.start(cmd); err != nil {
		close(p.exited)
		p.endOnce()
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		p.status = cmd.ProcessState.String()
		close(p.exited)
		p.endOnce()
		// A daemon that left the group may still hold the pipes.
		_ = p.Stdout.SetReadDeadline(time.Now().Add(patience))
		_ = p.Stderr.SetReadDeadline(time.Now().Add(patience))
	}()
	return p, nil
}

// start makes its own pipes, because Wait closes those of exec with output unread.
func (p *Process) start(cmd *exec.Cmd) (err error) {
	var readers, writers [3]*os.File
	defer func() {
		for _, theirs := range []*os.File{readers[0], writers[1], writers[2]} {
			_ = theirs.Close()
		}
		if err != nil {
			for _, ours := range []*os.File{writers[0], readers[1], readers[2]} {
				_ = ours.Close()
			}
		}
	}()
	for i := range readers {
		if readers[i], writers[i], err = os.Pipe(); err != nil {
			return err
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = readers[0], writers[1], writers[2]
	p.Stdin, p.Stdout, p.Stderr = writers[0], readers[1], readers[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.group}
	return cmd.Start()
}

// Stop closes the program's input, then sends SIGTERM, then SIGKILL. It says
// how the program ended, and may be called again.
func (p *Process) Stop() string {
	_ = p.Stdin.Close()
	p.awaitExit()
	p.endOnce()
	if !p.awaitExit() {
		return "it left its process group, and is still running"
	}
	return p.status
}

func (p *Process) signal(signal syscall.Signal) { _ = syscall.Kill(-p.group, signal) }

func (p *Process) awaitExit() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}
