// Package lazy compiles patterns on first use. termlsp has hundreds, and compiling them all would delay the start of
// every shell.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern once, and panics if it is not valid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
