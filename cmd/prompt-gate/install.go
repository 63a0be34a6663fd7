package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prompt-gate/prompt-gate/internal/agents"
	"github.com/prompt-gate/prompt-gate/internal/config"
	"github.com/prompt-gate/prompt-gate/internal/install"
	"github.com/prompt-gate/prompt-gate/internal/install/installcli"
	"github.com/prompt-gate/prompt-gate/internal/terminal"
	"github.com/prompt-gate/prompt-gate/models"
)

func newInstallCommand(a *app) *cobra.Command {
	return agentCommand(a, install.AddGate, &cobra.Command{
		Use:   "install [AGENT...]",
		Short: "Put the gate into a coding agent",
		Example: `  prompt-gate install claude
  prompt-gate install codex --project --dry-run`,
	})
}

func newUninstallCommand(a *app) *cobra.Command {
	return agentCommand(a, install.RemoveAll, &cobra.Command{
		Use:   "uninstall [AGENT...]",
		Short: "Take prompt-gate out of a coding agent, and restore its settings",
	})
}

// agentCommand completes a command that changes agents' settings.
func agentCommand(a *app, action install.Action, cmd *cobra.Command) *cobra.Command {
	var project, dryRun bool
	cmd.Long = cmd.Short + ".\n\nWith no AGENT it lists those that it finds, and asks. The agents are:\n" + strings.Join(agents.Names(), ", ") + "."
	cmd.ValidArgsFunction = cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp)
	cmd.Flags().BoolVar(&project, "project", false, "for the project in the working directory, not for the user")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change as a diff, and write nothing")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		s, err := a.settings(nil)
		if err != nil {
			return err
		}
		c := installcli.Command{Action: action, DryRun: dryRun, Out: cmd.OutOrStdout()}
		if c.Machine, err = install.ThisMachine(s.StateDir); err != nil {
			return err
		}
		if project {
			if c.Project, err = os.Getwd(); err != nil {
				return err
			}
		}
		if s.Provider == config.Embedded {
			_, c.ModelProblem = models.Open(s.ModelsDir).Resolve(s.Model)
		}
		if terminal.IsTerminal(cmd.InOrStdin()) {
			c.Answers = cmd.InOrStdin()
		}
		chosen, err := c.Choose(cmd.Context(), names)
		switch {
		case errors.Is(err, installcli.ErrCancelled):
			return &exitError{exitDeclined, err}
		case err != nil:
			return usageError(err)
		}
		return c.Run(chosen)
	}
	return cmd
}
