package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/prompt-gate/prompt-gate/internal/modelcli"
	"github.com/prompt-gate/prompt-gate/models"
)

func newModelsCommand(a *app) *cobra.Command {
	var asJSON bool
	list := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the stored models and unfinished downloads",
		Args:    cobra.NoArgs,
		RunE: a.withStore(func(cmd *cobra.Command, store *models.Store, _ []string) error {
			if asJSON {
				return modelcli.ListJSON(store, cmd.OutOrStdout())
			}
			return modelcli.List(store, cmd.OutOrStdout(), cmd.ErrOrStderr())
		}),
	}
	list.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")

	cmd := &cobra.Command{
		Use:   "models",
		Short: "List, remove and verify the stored models",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(list, &cobra.Command{
		Use:   "rm NAME...",
		Short: "Remove models, and their unfinished downloads",
		Args:  cobra.MinimumNArgs(1),
		RunE: a.withStore(func(cmd *cobra.Command, store *models.Store, names []string) error {
			return modelcli.Remove(store, names, cmd.OutOrStdout())
		}),
	}, &cobra.Command{
		Use:   "verify [NAME...]",
		Short: "Compare stored models with their SHA-256 digests",
		RunE: a.withStore(func(cmd *cobra.Command, store *models.Store, names []string) error {
			return modelcli.Verify(cmd.Context(), store, names, cmd.OutOrStdout())
		}),
	})
	return cmd
}

// withStore makes a RunE of a command that works on the model store.
func (a *app) withStore(run func(*cobra.Command, *models.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := a.settings(nil)
		if err != nil {
			return err
		}
		err = run(cmd, models.Open(s.ModelsDir), args)
		if errors.Is(err, models.ErrBadName) {
			return usageError(err)
		}
		return err
	}
}
