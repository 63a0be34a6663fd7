//go:build integration || external

package test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/proxy/proxytest"
	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

func init() { proxytest.Main() }

type proxyObject = map[string]any

const (
	proxyInitialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	proxyInitialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func proxyCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

func proxyMust(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func proxyWant(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Fatalf("%.500q lacks %q", got, want)
		}
	}
}

// proxyCommand runs the proxy on config, as gate.json in its own directory.
func proxyCommand(t testing.TB, config proxyObject, args ...string) *exec.Cmd {
	t.Helper()
	cmd := testenv.Command(t, append([]string{"proxy", "gate.json"}, args...)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	text, err := json.Marshal(config)
	proxyMust(t, err)
	proxyMust(t, os.WriteFile(filepath.Join(cmd.Dir, "gate.json"), text, 0o600))
	return cmd
}

// proxyPipe is an initialized stdio session with the proxy or a server.
type proxyPipe struct {
	t       testing.TB
	cmd     *exec.Cmd
	input   io.WriteCloser
	answers *bufio.Reader
}

func proxyStart(t testing.TB, cmd *exec.Cmd) *proxyPipe {
	t.Helper()
	input, err := cmd.StdinPipe()
	proxyMust(t, err)
	output, err := cmd.StdoutPipe()
	proxyMust(t, err)
	proxyMust(t, cmd.Start())
	t.Cleanup(func() { _, _ = input.Close(), cmd.Wait() })
	p := &proxyPipe{t, cmd, input, bufio.NewReaderSize(output, 64<<10)}
	proxyWant(t, p.ask(proxyInitialize), `"result"`)
	p.send(proxyInitialized)
	return p
}

func (p *proxyPipe) send(line string) {
	_, err := io.WriteString(p.input, line+"\n")
	proxyMust(p.t, err)
}

func (p *proxyPipe) ask(line string) string {
	p.send(line)
	return p.answer()
}

// answer skips notifications.
func (p *proxyPipe) answer() string {
	for {
		line, err := p.answers.ReadString('\n')
		proxyMust(p.t, err)
		if !strings.Contains(line[:min(len(line), 60)], `"method":"notifications/`) {
			return line
		}
	}
}

// startOverHTTP starts cmd on a free port, and expects it to end cleanly.
func startOverHTTP(t testing.TB, cmd *exec.Cmd) (url string) {
	t.Helper()
	cmd.Args = append(cmd.Args, "--transport", "http", "--port", "0")
	stderr, err := cmd.StderrPipe()
	proxyMust(t, err)
	proxyMust(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("after SIGTERM: %v", cmd.ProcessState)
		}
	})
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+/mcp`)
	for lines := bufio.NewScanner(stderr); lines.Scan(); t.Log(lines.Text()) {
		if url = address.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return url
		}
	}
	t.Fatal("it named no address")
	return ""
}
