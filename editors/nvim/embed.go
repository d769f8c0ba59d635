// Package nvim holds the Neovim plugin, for `termlsp setup` to copy.
package nvim

import "embed"

// Files are all that Neovim needs of this directory.
//
//go:embed plugin lua doc
var Files embed.FS
