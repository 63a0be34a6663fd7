//go:build integration || external

package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/prompt-gate/prompt-gate/internal/testenv"
)

const (
	providerPrompt   = "add retrys to fetch_order in src/shop.py"
	providerRestated = "Add retries to fetch_order in src/shop.py."
	providerReply    = "Request: " + providerRestated + "\nDone: A test covers a call that fails and then succeeds.\n"
	providerKey      = "a-very-private-key"
)

// providerRun is the outcome of `rewrite --json`.
type providerRun struct {
	Original  string   `json:"original_prompt"`
	Rewritten string   `json:"rewritten_prompt"`
	Warnings  []string `json:"warnings"`

	status int
	// output is both streams.
	output string
}

// providerCommand takes settings without their prefix.
func providerCommand(t *testing.T, settings ...string) *exec.Cmd {
	t.Helper()
	cmd := testenv.Command(t, "rewrite", "--json", "--level", "balanced", providerPrompt)
	for _, setting := range settings {
		cmd.Env = append(cmd.Env, "PROMPT_GATE_"+setting)
	}
	return cmd
}

func providerRewrite(t *testing.T, cmd *exec.Cmd) providerRun {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	run := providerRun{status: cmd.ProcessState.ExitCode(), output: stdout.String() + stderr.String()}
	if err := json.Unmarshal([]byte(stdout.String()), &run); err != nil && run.status == 0 {
		t.Fatalf("%v: %s", err, run.output)
	}
	if strings.Contains(run.output, providerKey) {
		t.Errorf("the key is shown: %s", run.output)
	}
	return run
}

// wantReply checks that providerReply, and nothing that led it, became the rewrite.
func (r providerRun) wantReply(t *testing.T) {
	t.Helper()
	if r.status != 0 || r.Original != providerPrompt || !strings.HasPrefix(r.Rewritten, providerRestated) ||
		!strings.Contains(r.Rewritten, "fails and then succeeds") || strings.Contains(r.output, "pondering") {
		t.Errorf("status %d: %s", r.status, r.output)
	}
}

func (r providerRun) wantFailure(t *testing.T, status int, says ...string) {
	t.Helper()
	for _, part := range says {
		if r.status != status || r.Rewritten != "" || !strings.Contains(r.output, part) {
			t.Errorf("want status %d and %q; got %d: %s", status, part, r.status, r.output)
		}
	}
}

// providerServer stands in for a large model.
type providerServer struct {
	// setting points prompt-gate at it.
	setting string
	mu      sync.Mutex
	bodies  []string
}

func providerServe(t *testing.T, respond func(attempt int, w http.ResponseWriter, r *http.Request)) *providerServer {
	s := &providerServer{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.bodies = append(s.bodies, string(body))
		attempt := len(s.bodies)
		s.mu.Unlock()
		respond(attempt, w, r)
	}))
	t.Cleanup(server.Close)
	s.setting = "LLM_BASE_URL=" + server.URL + "/v1"
	return s
}

func (s *providerServer) received() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.bodies, "\n")
}

// providerStream sends text one character at a time.
func providerStream(text string) func(int, http.ResponseWriter, *http.Request) {
	return func(_ int, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, r := range text {
			piece, _ := json.Marshal(string(r))
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", piece)
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func providerWrite(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProviderEmbedded(t *testing.T) {
	unused := providerServe(t, providerStream(providerReply))
	run := providerRewrite(t, providerCommand(t, "FALLBACK=true", unused.setting))
	if run.status != 0 || !strings.Contains(run.Rewritten, "fetch_order") || unused.received() != "" {
		t.Errorf("status %d: %s; the server got %q", run.status, run.output, unused.received())
	}
}

func TestProviderHTTP(t *testing.T) {
	for _, reasoning := range []string{"", "<think>pondering</think>\n", "pondering\n</think>\n\n"} {
		server := providerServe(t, func(attempt int, w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != "Bearer local-dev-key":
				w.WriteHeader(http.StatusUnauthorized)
			case attempt == 1:
				w.WriteHeader(http.StatusServiceUnavailable)
			default:
				providerStream(reasoning+providerReply)(attempt, w, r)
			}
		})
		providerRewrite(t, providerCommand(t, server.setting, "LLM_ENABLE_THINKING=false", `LLM_EXTRA_JSON={"top_k":7}`)).wantReply(t)
		for _, field := range []string{`"model":"qwen3.5-9b"`, `"top_k":7`, `"chat_template_kwargs":{"enable_thinking":false}`} {
			if !strings.Contains(server.received(), field) {
				t.Errorf("the server did not get %s", field)
			}
		}
	}
}

func TestProviderHTTPFailuresNameTheCure(t *testing.T) {
	refusing := providerServe(t, func(_ int, w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	providerRewrite(t, providerCommand(t, refusing.setting, "LLM_API_KEY="+providerKey)).wantFailure(t, 1, "PROMPT_GATE_LLM_API_KEY")

	silent := providerServe(t, func(_ int, _ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	providerRewrite(t, providerCommand(t, silent.setting, "TIMEOUT_MS=200")).wantFailure(t, 1, "PROMPT_GATE_TIMEOUT_MS")

	thinking := providerServe(t, providerStream("<think>pondering"))
	providerRewrite(t, providerCommand(t, thinking.setting)).wantFailure(t, 1, "PROMPT_GATE_LLM_MAX_TOKENS", "PROMPT_GATE_LLM_ENABLE_THINKING")
}

func TestProviderFallback(t *testing.T) {
	server := providerServe(t, providerStream(providerReply))
	noModel := "MODELS_DIR=" + t.TempDir()
	providerRewrite(t, providerCommand(t, noModel, server.setting, "PROVIDER=embedded")).wantFailure(t, 1, "prompt-gate pull")
	if server.received() != "" {
		t.Fatal("the server was asked although the fallback is off")
	}
	run := providerRewrite(t, providerCommand(t, noModel, server.setting, "FALLBACK=true", "FALLBACK_MODEL=big"))
	run.wantReply(t)
	if !strings.Contains(strings.Join(run.Warnings, " "), "fallback") || !strings.Contains(server.received(), `"model":"big"`) {
		t.Errorf("got %s after %s", run.output, server.received())
	}
}

func TestProviderCustomProgram(t *testing.T) {
	dir := t.TempDir()
	program := providerWrite(t, dir, "my provider", "#!/bin/sh\ncat >\"$0.json\"\nprintf '<think>pondering</think>"+providerReply+"'\n")
	run := func(settings ...string) (request string) {
		cmd := providerCommand(t, append(settings, "PROVIDER=custom", "CUSTOM_PROVIDER_MODULE="+program)...)
		providerWrite(t, cmd.Dir, "private-project/src/shop.py", "def fetch_order():\n    pass\n")
		providerRewrite(t, cmd).wantReply(t)
		sent, err := os.ReadFile(program + ".json")
		if err != nil || !json.Valid(sent) || !strings.Contains(string(sent), providerPrompt) {
			t.Fatalf("the program read %q, %v", sent, err)
		}
		return string(sent)
	}
	if strings.Contains(run(), "private-project") {
		t.Error("a name from the workspace reached a remote provider")
	}
	if !strings.Contains(run("SHARE_WORKSPACE=true"), "private-project") {
		t.Error("the workspace was not shared although that is allowed")
	}

	failing := providerWrite(t, dir, "failing", "#!/bin/sh\necho 'no credit' >&2\nexit 1\n")
	providerRewrite(t, providerCommand(t, "PROVIDER=custom", "CUSTOM_PROVIDER_MODULE="+failing)).wantFailure(t, 1, "no credit")
}
