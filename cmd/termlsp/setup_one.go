package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/editors/helix"
	"github.com/termlsp/termlsp/internal/agentsetup"
	"github.com/termlsp/termlsp/internal/sys/userfile"
	"github.com/termlsp/termlsp/internal/wrapper"
)

// This file has the subcommands of setup, which print one program's entries or write them.

func helixSetupCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "helix [LANGUAGE...]",
		Short: "Print the languages.toml entries that add termlsp to Helix, or write them",
		Long: "Print the languages.toml entries that add termlsp to Helix. Each language keeps its present servers.\n" +
			"Without a language: " + strings.Join(helix.Usual(), ", ") + ".",
		Example: "  termlsp setup helix go rust\n  termlsp setup helix --write",
		RunE: func(cmd *cobra.Command, languages []string) error {
			setup := helix.Setup{Program: wrapper.ProgramName(), Languages: languages, Builtin: helix.Installed}
			return setUpHelix(cmd.OutOrStdout(), setup, write)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "merge them into your languages.toml, and keep a backup")
	return cmd
}

func agentSetupCommand(agent agentsetup.Agent) *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   agent.Name,
		Short: "Print the settings that give " + agent.Title + " termlsp's MCP server and hook, or write them",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if write {
				return setUpAgent(cmd.OutOrStdout(), agent)
			}
			return printAgentSettings(cmd.OutOrStdout(), agent)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "merge them into your settings, and keep a backup")
	return cmd
}

func printAgentSettings(out io.Writer, agent agentsetup.Agent) error {
	changes, err := agent.Entries(wrapper.ProgramName())
	if err != nil {
		return err
	}
	var parts []string
	for _, change := range changes {
		parts = append(parts, "# "+change.Path+"\n"+change.New)
	}
	_, err = io.WriteString(out, strings.Join(parts, "\n"))
	return err
}

func setUpAgent(out io.Writer, agent agentsetup.Agent) error {
	changes, err := agent.Merge(wrapper.ProgramName())
	if err != nil {
		return fmt.Errorf("nothing is changed: %w", err)
	}
	hasChanged := false
	for _, change := range changes {
		if err := writeSettings(out, change.Change); err != nil {
			return err
		}
		if change.Note != "" {
			fmt.Fprintln(out, change.Note)
		}
		hasChanged = hasChanged || change.New != change.Old
	}
	if hasChanged {
		_, err = fmt.Fprintln(out, agent.NextStep)
	}
	return err
}

func setUpHelix(out io.Writer, setup helix.Setup, write bool) error {
	path, err := helix.UserFile()
	if err != nil {
		return err
	}
	old, err := userfile.Read(path)
	if err != nil {
		return err
	}
	produce := setup.Entries
	if write {
		produce = setup.Merge
	}
	text, err := produce(old)
	switch {
	case err != nil:
		return fmt.Errorf("%s is unchanged: %w", path, err)
	case !write:
		_, err = io.WriteString(out, text)
		return err
	}
	change := userfile.Change{Path: path, Old: old, New: text, Mode: 0o644}
	if err := writeSettings(out, change); err != nil || text == old {
		return err
	}
	_, err = fmt.Fprintln(out, "Restart Helix, and run `termlsp shell` in another pane.")
	return err
}

// writeSettings makes a change, and says what it has done.
func writeSettings(out io.Writer, change userfile.Change) error {
	if change.New == change.Old {
		_, err := fmt.Fprintf(out, "%s has termlsp already.\n", change.Path)
		return err
	}
	backup, err := change.Apply()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Added termlsp to %s.\n", change.Path)
	if backup != "" {
		fmt.Fprintf(out, "The old file is %s.\n", backup)
	}
	return nil
}
