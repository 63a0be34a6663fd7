package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/internal/inbox"
	"github.com/prompt-gate/prompt-gate/internal/promptgate"
)

func newInboxCommand(a *app) *cobra.Command {
	var serve bool
	var stateDir string
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Answer the questions that wait for you",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return serveInbox(cmd, a, stateDir)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "be the process that holds the questions; gates start it by themselves")
	cmd.Flags().StringVar(&stateDir, "state-dir", "", "with --serve, the state directory")
	cobra.CheckErr(cmd.Flags().MarkHidden("state-dir"))
	return cmd
}

// serveInbox reads no settings if a gate started it: each asker brings its own.
func serveInbox(cmd *cobra.Command, a *app, stateDir string) error {
	s := config.Settings{StateDir: stateDir}
	if stateDir == "" {
		var err error
		if s, err = a.settings(nil); err != nil {
			return err
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return inbox.Serve(cmd.Context(), inbox.Options{
		StateDir: s.StateDir,
		Program:  program,
		Logger:   a.logger(s),
		Gate: func(s config.Settings) (*promptgate.Gate, error) {
			rewriter, err := a.rewriter(s)
			if err != nil {
				return nil, err
			}
			return promptgate.New(rewriter, s.Level), nil
		},
	})
}
