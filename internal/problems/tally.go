package problems

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// HasErrors reports whether any of the problems is worse than a warning.
func HasErrors(found []record.Location) bool {
	return slices.ContainsFunc(found, func(problem record.Location) bool { return problem.Severity == record.Error })
}

// Tally counts a command's problems in a few words, such as "3 failed" for tests, or "2 errors". Warnings count only
// if there is nothing worse. It is empty if there is no problem.
func Tally(found []record.Location) string {
	tests := map[testKey]bool{}
	errors := 0
	for _, problem := range found {
		switch {
		case problem.Severity != record.Error:
		case problem.Test != "":
			tests[testOf(problem)] = true
		default:
			errors++
		}
	}
	var parts []string
	if len(tests) > 0 {
		parts = append(parts, fmt.Sprint(len(tests), " failed"))
	}
	if errors > 0 {
		parts = append(parts, counted(errors, "error"))
	}
	if parts == nil && len(found) > 0 {
		return counted(len(found), "warning")
	}
	return strings.Join(parts, ", ")
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
