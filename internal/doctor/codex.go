package doctor

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prompt-gate/prompt-gate/internal/agents"
	"github.com/prompt-gate/prompt-gate/internal/install"
	"github.com/prompt-gate/prompt-gate/internal/install/document"
)

// codexEvent is UserPromptSubmit as Codex spells it in its records.
const codexEvent = "user_prompt_submit"

// codexHook is Codex's view of one hook.
type codexHook struct {
	Server      string `json:"server"`
	Tool        string `json:"tool"`
	SourcePath  string `json:"sourcePath"`
	Enabled     bool   `json:"enabled"`
	TrustStatus string `json:"trustStatus"`
}

func (h codexHook) finding() Finding {
	switch {
	case h.TrustStatus != "trusted" && h.TrustStatus != "managed":
		return fault("trusted", "Codex does not trust the hook, so it skips it and sends prompts unreviewed").
			cure("start `codex`, and trust the hook when it asks")
	case !h.Enabled:
		return fault("trusted", "the hook is switched off in Codex").cure("switch it on under /hooks in Codex")
	}
	return ok("trusted", "Codex trusts the hook")
}

func (g gate) codexHooksPart() install.Part {
	return g.status[slices.IndexFunc(g.status, func(p install.Part) bool { return p.Kind == agents.AppendJSON })]
}

// storedTrust compares the hook with the digest that Codex stored when the
// person trusted it, under the hook's file and position.
func (g gate) storedTrust() Finding {
	part := g.codexHooksPart()
	hooks, err := install.Read(part.Path)
	config, configErr := install.Read(filepath.Join(g.Folder(), "config.toml"))
	if err := errors.Join(err, configErr); err != nil {
		return fault("trusted", "%v", err).cure("correct the file")
	}
	if g.Project != "" && !trustsFolder(config, g.Project) {
		return fault("trusted", "Codex does not trust this folder, so it loads no hook from it").cure("start `codex` here, and trust the folder")
	}
	var groups []struct{ Hooks []map[string]any }
	listed, _ := hooks.Get(part.Key)
	_ = json.Unmarshal(listed, &groups)
	resolved, _ := filepath.EvalSymlinks(filepath.Dir(part.Path))
	for i, group := range groups {
		for j, hook := range group.Hooks {
			for _, path := range []string{part.Path, filepath.Join(resolved, filepath.Base(part.Path))} {
				state, _ := config.Get([]string{"hooks", "state", fmt.Sprintf("%s:%s:%d:%d", path, codexEvent, i, j)})
				if hook["tool"] == agents.HookTool && hook["server"] == product && document.Equal(document.Field(state, "trusted_hash"), codexDigest(hook)) {
					return codexHook{TrustStatus: "trusted", Enabled: string(document.Field(state, "enabled")) != "false"}.finding()
				}
			}
		}
	}
	return codexHook{}.finding()
}

// trustsFolder takes the nearest folder about which the person has decided.
func trustsFolder(config document.Document, dir string) bool {
	level, _ := config.Get([]string{"projects", dir, "trust_level"})
	if parent := filepath.Dir(dir); level == nil && parent != dir {
		return trustsFolder(config, parent)
	}
	return string(level) == `"trusted"`
}

// codexDigest is a JSON string. Codex hashes compact JSON with sorted keys.
func codexDigest(hook map[string]any) json.RawMessage {
	identity, _ := document.Marshal(map[string]any{"event_name": codexEvent, "hooks": []any{hook}})
	return fmt.Appendf(nil, `"sha256:%x"`, sha256.Sum256(identity))
}

// askCodex gets Codex's own verdict, which also covers its administrator's
// settings and a version that does not know this kind of hook.
func (g gate) askCodex(ctx context.Context) (verdict Finding, answered bool) {
	program := g.Program(g.Agent)
	if program == "" {
		return verdict, false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// With plugins on, Codex starts by downloading their catalogue.
	server := g.command(ctx, program, "-c", "features.plugins=false", "app-server")
	requests, err := server.StdinPipe()
	replies, pipeErr := server.StdoutPipe()
	if err != nil || pipeErr != nil || server.Start() != nil {
		return verdict, false
	}
	defer func() {
		requests.Close()
		_ = server.Wait()
	}()
	list, err := listCodexHooks(requests, replies, g.dir)
	if err != nil || len(list.Data) == 0 {
		return verdict, false
	}
	path := g.codexHooksPart().Path
	for _, hook := range list.Data[0].Hooks {
		if hook.Server == product && hook.Tool == agents.HookTool && install.SameFile(hook.SourcePath, path) {
			return hook.finding(), true
		}
	}
	return fault("trusted", "%s", strings.Join(append([]string{"Codex does not load the hook"}, list.Data[0].Warnings...), ": ")).
		cure("cure any other fault, upgrade Codex and, for a project, start it there and trust the folder"), true
}

type codexHookList struct {
	Data []struct {
		Hooks    []codexHook `json:"hooks"`
		Warnings []string    `json:"warnings"`
	} `json:"data"`
}

// listCodexHooks speaks app-server's protocol: JSON-RPC without the version field.
func listCodexHooks(requests io.Writer, replies io.Reader, dir string) (list codexHookList, err error) {
	type object = map[string]any
	for _, request := range []object{
		{"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": product, "version": "1"}}},
		{"method": "initialized"},
		{"id": 2, "method": "hooks/list", "params": object{"cwds": []string{dir}}},
	} {
		if err := json.NewEncoder(requests).Encode(request); err != nil {
			return list, err
		}
	}
	for decoder := json.NewDecoder(replies); ; {
		var reply struct{ ID, Result json.RawMessage }
		if err := decoder.Decode(&reply); err != nil {
			return list, err
		}
		if string(reply.ID) == "2" {
			err := json.Unmarshal(reply.Result, &list)
			return list, err
		}
	}
}
