//go:build integration

package test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/inbox/inboxtest"
	"github.com/prompt-gate/prompt-gate/internal/proxy/proxytest"
)

func proxyScripted(role string) proxyObject {
	return proxyObject{"upstreams": proxyObject{"s": proxytest.Program(role)}, "audit": proxyObject{"path": "audit.jsonl"}}
}

func TestProxyLeavesNoProcessBehind(t *testing.T) {
	for name, end := range map[string]func(*proxyPipe) error{
		"end of input": func(p *proxyPipe) error { return p.input.Close() },
		"SIGTERM":      func(p *proxyPipe) error { return p.cmd.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(p *proxyPipe) error { return p.cmd.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := proxyScripted(proxytest.Stubborn)
			config["policy"] = proxyObject{"approve": []string{"s.echo"}}
			config["approval"] = proxyObject{"handler": []string{"sh", "-c", "sleep 300 & echo $! > new; mv new pid; wait"}}
			p := proxyStart(t, proxyCommand(t, config))
			pids := regexp.MustCompile(`"text":"(\d+) (\d+)"`).FindStringSubmatch(p.ask(proxyCall(1, "s__pids", "{}")))
			if pids == nil {
				t.Fatal("the upstream has no child")
			}
			p.send(proxyCall(2, "s__echo", "{}"))
			inboxtest.Eventually(t, "the handler's child", func() bool {
				pid, err := os.ReadFile(filepath.Join(p.cmd.Dir, "pid"))
				pids[0] = strings.TrimSpace(string(pid))
				return err == nil
			})
			running := func() int {
				states, _ := exec.Command("ps", "-o", "stat=", "-p", strings.Join(pids, ",")).Output()
				return len(regexp.MustCompile(`(?m)^\s*[^Z\s]`).FindAll(states, -1))
			}
			if running() != len(pids) {
				t.Fatal("ps does not see them all")
			}
			proxyMust(t, end(p))
			if _ = p.cmd.Wait(); p.cmd.ProcessState.Success() == (name == "SIGKILL") {
				t.Error(p.cmd.ProcessState)
			}
			inboxtest.Eventually(t, "the end of the child and the grandchildren", func() bool { return running() == 0 })
		})
	}
}

func TestProxyAuditSurvivesAKill(t *testing.T) {
	cmd := proxyCommand(t, proxyScripted(proxytest.Plain))
	stderr, err := cmd.StderrPipe()
	proxyMust(t, err)
	p := proxyStart(t, cmd)
	for id := range 20 {
		proxyWant(t, p.ask(proxyCall(id, "s__echo", `{"text":"hello"}`)), "hello")
	}
	p.send(proxyCall(99, "s__hang", "{}"))
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "hanging") {
			break
		}
	}
	proxyMust(t, cmd.Process.Kill())
	_ = cmd.Wait()

	text, err := os.ReadFile(filepath.Join(cmd.Dir, "audit.jsonl"))
	proxyMust(t, err)
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		var record struct{ Target, Outcome string }
		proxyMust(t, json.Unmarshal([]byte(line), &record))
		counts[record.Target+" "+record.Outcome]++
	}
	if len(counts) != 3 || counts["echo "] != 20 || counts["echo ok"] != 20 || counts["hang "] != 1 {
		t.Errorf("records: %v", counts)
	}
}

func TestProxyAsksInTheInbox(t *testing.T) {
	config := proxyScripted(proxytest.Plain)
	config["policy"] = proxyObject{"approve": []string{"s.echo"}}
	cmd, home := proxyCommand(t, config), t.TempDir()
	cmd.Env = append(cmd.Env, "HOME="+home, "XDG_STATE_HOME=", "PROMPT_GATE_INBOX_OPEN=off")
	person := inboxtest.Attend(t, inboxtest.StateDir(home))
	p := proxyStart(t, cmd)
	for choice, want := range map[string]string{"approve": "these words", "deny": "denied: call s.echo not approved"} {
		p.send(proxyCall(1, "s__echo", `{"text":"these words"}`))
		item := person.Next()
		proxyWant(t, inboxtest.Text(item), "these words")
		person.Choose(item, choice)
		proxyWant(t, p.answer(), want)
	}
}

func TestProxyAnswersAPipe(t *testing.T) {
	cmd := proxyCommand(t, proxyScripted(proxytest.Plain))
	cmd.Stdin = strings.NewReader(proxyInitialize + "\r\n" + proxyCall(1, "s__echo", `{"text":"piped"}`))
	output, err := cmd.Output()
	proxyMust(t, err)
	proxyWant(t, string(output), "piped", `"serverInfo"`)
}

func TestProxyCommandLine(t *testing.T) {
	config := proxyScripted(proxytest.Plain)
	config["policy"] = proxyObject{"deny": []string{"s.d*"}}
	for _, tc := range []struct {
		config proxyObject
		args   []string
		status int
		want   string
	}{
		{config, []string{"--explain", "s.die"}, 0, "s.d*"},
		{config, []string{"--args", "{}"}, 2, "--explain"},
		{config, []string{"--port", "1"}, 2, "--transport http"},
		{config, []string{"--transport", "http", "--host", "0.0.0.0"}, 2, "PROMPT_GATE_HTTP_TOKEN"},
		{proxyObject{"upstreams": config["upstreams"], "polcy": proxyObject{}}, nil, 2, "polcy"},
	} {
		cmd := proxyCommand(t, tc.config, tc.args...)
		output, _ := cmd.CombinedOutput()
		if proxyWant(t, string(output), tc.want); cmd.ProcessState.ExitCode() != tc.status {
			t.Errorf("%q: %v", tc.args, cmd.ProcessState)
		}
	}
}
