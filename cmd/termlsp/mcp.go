package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/server/mcp"
)

func mcpCommand() *cobra.Command {
	var workspace string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve a coding agent over the Model Context Protocol",
		Long: "Let an agent run commands under the policy, and read your terminals in its workspace. " +
			"It speaks on standard input and output.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := filepath.Abs(workspace)
			if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
				return fmt.Errorf("the workspace %q is not a directory", workspace)
			}
			ctx, stop := untilSignalled()
			defer stop()
			return mcp.Serve(ctx, dir, cmd.Root().Version)
		},
	}
	cmd.Flags().StringVar(&workspace, "workspace", ".", "the project's directory")
	return cmd
}
