package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"sync"

	"github.com/prompt-gate/prompt-gate/engine"
	"github.com/prompt-gate/prompt-gate/engine/custom"
	"github.com/prompt-gate/prompt-gate/engine/local"
	"github.com/prompt-gate/prompt-gate/engine/openai"
	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/internal/printable"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
	"github.com/prompt-gate/prompt-gate/internal/redact"
	"github.com/prompt-gate/prompt-gate/internal/rewrite"
	"github.com/prompt-gate/prompt-gate/internal/workspace"
	"github.com/prompt-gate/prompt-gate/llama"
	"github.com/prompt-gate/prompt-gate/models"
)

// app holds the flags that every command has, and builds what commands share.
type app struct {
	model string
	// embedded holds a *local.Provider for each local.Options, so that rewriters
	// for different workspaces share one loaded model.
	embedded sync.Map
}

// settings loads the settings under a command's own flags, given by key, and
// prints their warnings. A bad setting is a usage error.
func (a *app) settings(flags map[string]string) (config.Settings, error) {
	all := map[string]string{"LLM_MODEL": a.model}
	maps.Copy(all, flags)
	s, warnings, err := config.Load(config.Options{
		Flags:      all,
		IsOurModel: func(dir, name string) bool { return models.Known(name) || models.Open(dir).Has(name) },
	})
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "prompt-gate: warning:", printable.Line(warning))
	}
	if err != nil {
		return s, usageError(err)
	}
	return s, nil
}

func (a *app) logger(s config.Settings) *slog.Logger {
	return redact.NewLogger(os.Stderr, s.LogLevel, s.Secrets()...)
}

// gate is for reviews under s. The caller closes it.
func (a *app) gate(s config.Settings) (*promptgate.Gate, error) {
	rewriter, err := a.rewriter(s)
	if err != nil {
		return nil, err
	}
	return promptgate.New(rewriter, s.Level), nil
}

// rewriter does not touch the model: one that is missing fails the first rewrite.
func (a *app) rewriter(s config.Settings) (*rewrite.Rewriter, error) {
	opts := rewrite.Options{
		Timeout:        s.Timeout,
		Language:       s.Language,
		Policy:         cmp.Or(s.PolicyText, rewrite.Preset(s.PolicyPreset)),
		ShareWorkspace: s.ShareWorkspace,
	}
	if s.Workspace != "" {
		opts.Workspace = workspace.New(s.Workspace, s.CacheDir)
	}
	var outside engine.Provider
	var err error
	opts.Open = func() (rewrite.Writer, error) {
		return rewrite.Writer{Provider: outside, Mode: cmp.Or(s.RewriteMode, rewrite.Compose)}, nil
	}
	switch s.Provider {
	case config.Embedded:
		opts.Open = func() (rewrite.Writer, error) { return a.embeddedWriter(s) }
		if s.Fallback {
			opts.Fallback, err = httpProvider(s, s.FallbackModel)
		}
	case config.Custom:
		outside, err = customProvider(s)
	default:
		outside, err = httpProvider(s, s.Model)
	}
	if err != nil {
		return nil, usageError(err)
	}
	return rewrite.New(opts), nil
}

func (a *app) embeddedWriter(s config.Settings) (rewrite.Writer, error) {
	model, err := models.Open(s.ModelsDir).Resolve(s.Model)
	if err != nil {
		return rewrite.Writer{}, err
	}
	mode := rewrite.Select
	if model.CanCompose() {
		mode = rewrite.Compose
	}
	opts := local.Options{
		Model:         model,
		CacheDir:      s.CacheDir,
		Threads:       s.Threads,
		ContextTokens: s.ContextTokens,
		MaxTokens:     s.MaxTokens,
		IdleUnload:    s.IdleUnload,
		Thinking:      s.EnableThinking != nil && *s.EnableThinking,
	}
	provider, _ := a.embedded.LoadOrStore(opts, local.New(opts))
	return rewrite.Writer{Provider: provider.(*local.Provider), Mode: cmp.Or(s.RewriteMode, mode), Caveat: llama.Describe().Slow}, nil
}

func httpProvider(s config.Settings, model string) (engine.Provider, error) {
	opts := openai.Options{
		BaseURL:        s.BaseURL,
		Model:          model,
		APIKey:         s.APIKey,
		RetryMax:       s.RetryMax,
		MaxTokens:      s.MaxTokens,
		EnableThinking: s.EnableThinking,
		ExtraJSON:      s.ExtraJSON,
		Env:            s.Env,
	}
	if s.ProviderGuessed {
		opts.UnreachableHint = fmt.Sprintf("%q is not a model of ours, so it was taken for a server's; for the embedded model, unset PROMPT_GATE_LLM_MODEL or name one from `prompt-gate models list`", model)
	}
	return openai.New(opts)
}

func customProvider(s config.Settings) (engine.Provider, error) {
	return custom.New(custom.Options{
		Program:        s.CustomProvider,
		Dir:            s.Dir,
		Env:            s.Env,
		BaseURL:        s.BaseURL,
		Model:          s.Model,
		APIKey:         s.APIKey,
		RetryMax:       s.RetryMax,
		Timeout:        s.Timeout,
		MaxTokens:      s.MaxTokens,
		EnableThinking: s.EnableThinking,
		ExtraJSON:      s.ExtraJSON,
	})
}
