package main

import (
	"context"
	"errors"

	"github.com/termlsp/termlsp/internal/history"
)

// checkHistory reads the whole database. It does so even if nothing is being stored, since a search still uses it.
func (d *doctor) checkHistory(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	path := history.DefaultPath()
	switch commands, err := history.Check(limited, path); {
	case ctx.Err() != nil:
	case errors.Is(err, context.DeadlineExceeded):
		d.report(yellow, "history", "%s could not be checked in %s; try a longer --timeout", path, d.timeout)
	case err != nil:
		d.report(red, "history", "%v", err)
	case commands == 0:
		d.report(dim, "history", "holds no command")
	case commands == 1:
		d.report(green, "history", "%s is sound, with 1 command", path)
	default:
		d.report(green, "history", "%s is sound, with %d commands", path, commands)
	}
}
