// Package emacs holds the lines that add termlsp to lsp-mode, for `termlsp setup` to write.
package emacs

import _ "embed"

// Lines go into the user's init file.
//
//go:embed termlsp.el
var Lines string
