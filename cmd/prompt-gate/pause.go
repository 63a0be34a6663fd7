package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/prompt-gate/prompt-gate/internal/approvals"
	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/internal/terminal"
)

func newPauseCommand(_ *app) *cobra.Command {
	return &cobra.Command{
		Use:   "pause [DURATION]",
		Short: "Let prompts through every agent's hook for a while",
		Long: `Let prompts through every agent's hook unreviewed, for an hour or for DURATION
(at most 24h). It needs a terminal, which an agent's shell seldom has.`,
		Example: `  prompt-gate pause
  prompt-gate pause 15m`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			length := time.Hour
			if len(args) > 0 {
				if length, err = approvals.ParsePause(args[0]); err != nil {
					return usageError(err)
				}
			}
			if !terminal.IsTerminal(cmd.InOrStdin()) {
				return usageError(errors.New("only a person may pause the gate: run this in a terminal, or set PROMPT_GATE_HEADLESS=pass for runs that nobody attends"))
			}
			until, err := approvals.Open(config.StateDir()).Pause(length)
			if err != nil {
				return fmt.Errorf("pausing: %w", err)
			}
			cmd.PrintErrf("Prompts pass unreviewed until %s, or until `prompt-gate resume`.\n", until.Format("Mon 15:04"))
			return nil
		},
	}
}

func newResumeCommand(_ *app) *cobra.Command {
	return &cobra.Command{
		Use:   "resume",
		Short: "End a pause",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			store := approvals.Open(config.StateDir())
			_, paused := store.Paused()
			if err := store.Resume(); err != nil {
				return fmt.Errorf("resuming: %w", err)
			}
			if paused {
				cmd.PrintErrln("Prompts are reviewed again.")
			} else {
				cmd.PrintErrln("The gate was not paused.")
			}
			return nil
		},
	}
}
