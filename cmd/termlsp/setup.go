package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/editors/helix"
	"github.com/termlsp/termlsp/internal/wrapper"
)

func setupCommand() *cobra.Command {
	var write bool
	forHelix := &cobra.Command{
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
	forHelix.Flags().BoolVar(&write, "write", false, "merge them into your languages.toml, and keep a backup")
	cmd := &cobra.Command{
		Use:   "setup EDITOR",
		Short: "Add termlsp to an editor's settings",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(forHelix)
	return cmd
}

func setUpHelix(out io.Writer, setup helix.Setup, write bool) error {
	path, err := helix.UserFile()
	if err != nil {
		return err
	}
	old, err := helix.Read(path)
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
	case text == old:
		_, err = fmt.Fprintf(out, "%s has termlsp already.\n", path)
		return err
	}
	backup, err := helix.Replace(path, old, text)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Added termlsp to %s.\n", path)
	if backup != "" {
		fmt.Fprintf(out, "The old file is %s.\n", backup)
	}
	_, err = fmt.Fprintln(out, "Restart Helix, and run `termlsp shell` in another pane.")
	return err
}
