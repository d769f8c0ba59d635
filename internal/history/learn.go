package history

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// byUser is the SQL condition for a command that the user ran, and that no output could have forged.
	byUser = `trusted AND NOT by_agent`

	maxOccasions = 4  // of one failure in its directory, and as many elsewhere
	maxFollowing = 12 // commands that are read after each
	maxRemedies  = 3

	// maxPause is the time between two commands after which the user has moved on to something else.
	maxPause = 15 * time.Minute
)

// isOfferable reports whether a stored line is whole and safe to type.
func isOfferable(line string) bool {
	if strings.Contains(line, "[REDACTED]") || strings.ContainsFunc(line, unicode.IsControl) {
		return false
	}
	return strings.TrimSpace(line) != ""
}

// readIfFree reads without waiting for a lock, since a fix must be quick. It reports whether that worked.
func (s *Store) readIfFree(ctx context.Context, work func(rowsQuerier) error) bool {
	err := s.database.use(ctx, ifExists, 0, func(db *sql.DB) error { return work(s.database.preparedFor(db)) })
	if err != nil {
		slog.Debug("fixes go without the history", "error", err)
	}
	return err == nil
}

// Worked returns up to n different lines that recently succeeded, those of dir first.
func (s *Store) Worked(ctx context.Context, dir string, n int) (lines []string) {
	seen := map[string]bool{}
	gather := func(db rowsQuerier, where string) error {
		// The inner limit bounds the work when one line was run over and over.
		query := `SELECT line FROM (SELECT line, exit_code, trusted, by_agent, host FROM commands
			WHERE ` + where + ` ORDER BY seq DESC LIMIT ?2) WHERE exit_code = 0 AND host = '' AND ` + byUser
		rows, err := db.QueryContext(ctx, query, dir, 100+2*n)
		if err != nil {
			return err
		}
		defer rows.Close()
		for len(lines) < n && rows.Next() {
			var line string
			if err := rows.Scan(&line); err != nil {
				return err
			}
			if !seen[line] && isOfferable(line) {
				seen[line] = true
				lines = append(lines, line)
			}
		}
		return rows.Err()
	}
	s.readIfFree(ctx, func(db rowsQuerier) error {
		if err := gather(db, `cwd = ?1`); err != nil || len(lines) >= n {
			return err
		}
		return gather(db, `true`)
	})
	return lines
}

// Remedies returns what the user ran after this same failure and which then worked, best first:
// a corrected line, or `X && LINE`. Without good evidence it returns nothing.
func (s *Store) Remedies(ctx context.Context, failed record.Command) []string {
	if !failed.Failed() || *failed.ExitCode == record.Interrupted || !isOfferable(failed.Line) {
		return nil
	}
	var occasions [][]Entry
	ok := s.readIfFree(ctx, func(db rowsQuerier) (err error) {
		occasions, err = occasionsOf(ctx, db, failed)
		return err
	})
	if !ok || len(occasions) == 0 {
		return nil
	}
	f := newFailure(failed)
	var remedies []remedy
	for _, occasion := range occasions {
		if r := f.remedyFrom(occasion[0], occasion[1:]); isOfferable(r.line) {
			remedies = append(remedies, r)
		}
	}
	return rank(remedies)
}

// occasionsOf finds the earlier times that this failure happened, those in its directory first
// and then the newest. Each is the failure and what followed in its terminal.
func occasionsOf(ctx context.Context, db rowsQuerier, failed record.Command) (occasions [][]Entry, err error) {
	key := signature(failed)
	for _, place := range []string{`cwd = ?`, `cwd != ?`} {
		// The subquery leaves out a failure whose very next command failed alike, since that mended nothing.
		query := selectBrief + `AS c WHERE failure = ? AND ` + place + ` AND host = ? AND id != ? AND ` + byUser + `
			AND (SELECT failure IS NOT c.failure FROM commands
				WHERE terminal = c.terminal AND seq > c.seq ORDER BY seq LIMIT 1)
			ORDER BY seq DESC`
		failures, err := collect(ctx, db, maxOccasions, nil, query, key, failed.Cwd, failed.Host, failed.ID)
		if err != nil {
			return nil, err
		}
		for _, failure := range failures {
			following, err := collect(ctx, db, maxFollowing, nil, selectBrief+`WHERE terminal = ?
				AND seq > (SELECT seq FROM commands WHERE id = ?) ORDER BY seq`, failure.TerminalID, failure.ID)
			if err != nil {
				return nil, err
			}
			occasions = append(occasions, append([]Entry{failure}, following...))
		}
	}
	return occasions, nil
}

// remedy is what one occasion suggests. Its zero value suggests nothing.
type remedy struct {
	line string
	here bool // It was learnt in the directory of the present failure.
	sure bool // The evidence is so good that one occasion is enough.
}

// remedyFrom reads what followed an earlier occasion of the failure.
func (f failure) remedyFrom(earlier Entry, following []Entry) remedy {
	here := earlier.Cwd == f.Cwd
	if !here && f.text == "" { // A silent failure elsewhere may have any cause.
		return remedy{}
	}
	var steps []Entry
	last := earlier
	for _, next := range following {
		ranByUser := next.Trusted && !next.ByAgent
		isSameTask := next.ParentID == earlier.ParentID && next.StartedAt.Sub(last.EndedAt) <= maxPause
		if !ranByUser || !isSameTask || next.ExitCode == nil {
			break
		}
		last = next
		words := strings.Fields(next.Line)
		switch {
		case slices.Equal(words, f.words):
			if next.Failed() {
				return remedy{}
			}
			return f.mendingStep(earlier, steps, next)
		case editsFiles(words):
			return remedy{}
		case next.Failed():
		case len(steps) == 0 && next.Cwd == earlier.Cwd && f.correctedBy(words):
			return remedy{line: strings.TrimSpace(next.Line), here: here, sure: true}
		case !onlyShows(words) && !f.isUnaffectedBy(words):
			steps = append(steps, next)
		}
	}
	return remedy{}
}

// mendingStep picks, of the steps between a failure and its passing rerun, the one that mended it.
func (f failure) mendingStep(earlier Entry, steps []Entry, rerun Entry) remedy {
	here := earlier.Cwd == f.Cwd
	alone := len(steps) == 1
	if !alone {
		steps = slices.DeleteFunc(steps, func(step Entry) bool { return !f.asksFor(strings.Fields(step.Line)) })
	}
	if len(steps) != 1 {
		return remedy{}
	}
	step := steps[0]
	words := strings.Fields(step.Line)
	if step.Cwd != earlier.Cwd || step.Shell != f.Shell || !isChainable(step.Line) || !isChainable(f.Line) {
		return remedy{}
	}
	if program(words) == "kill" { // Its process id is stale by now.
		return remedy{}
	}
	line := shellint.Find(f.Shell).And(strings.TrimSpace(step.Line), strings.TrimSpace(f.Line))
	r := remedy{line: line, here: here}
	switch {
	case rerun.Cwd != earlier.Cwd:
		isPlainCd := program(words) == "cd" && len(words) == 2 && words[1] != "-"
		if !here || !alone || !isPlainCd || f.inSource || !f.lacking {
			return remedy{}
		}
		r.sure = true
	case f.asksFor(words):
		r.sure = true
	case !here, f.inSource && (!f.lacking || !provides(words)):
		return remedy{}
	default:
		r.sure = f.lacking && provides(words)
	}
	return r
}

// rank orders the remedies that are sure or were learnt twice: this directory's, then the most
// often learnt, then the newest.
func rank(remedies []remedy) (lines []string) {
	times := map[string]int{}
	score := map[string]int{}
	for _, r := range remedies {
		times[r.line]++
		score[r.line]++
		if r.here {
			score[r.line] += maxOccasions
		}
	}
	for _, r := range remedies {
		if (r.sure || times[r.line] > 1) && !slices.Contains(lines, r.line) {
			lines = append(lines, r.line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return lines[:min(len(lines), maxRemedies)]
}
