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
	// Fixes learn only from what the user ran, and no output could have forged.
	byUser = `trusted AND NOT by_agent`

	maxOccasions = 4  // of one failure, here and again elsewhere
	maxSequel    = 12 // commands after a failure that may bear on it
	maxRemedies  = 3
)

func offerable(line string) bool {
	return strings.TrimSpace(line) != "" && !strings.Contains(line, "[REDACTED]") && !strings.ContainsFunc(line, unicode.IsControl)
}

// consult reads for a fix, which would rather go without than wait.
func (s *Store) consult(ctx context.Context, work func(*sql.DB) error) bool {
	err := s.file.use(ctx, existing, 0, work)
	if err != nil {
		slog.Debug("fixes go without the history", "error", err)
	}
	return err == nil
}

// Worked returns up to n different lines that recently succeeded, those of dir first.
func (s *Store) Worked(ctx context.Context, dir string, n int) (lines []string) {
	seen := map[string]bool{}
	gather := func(db *sql.DB, where string) error {
		// The inner limit bounds the work when one line was run over and over.
		rows, err := db.QueryContext(ctx, `SELECT line FROM (SELECT line, exit_code, trusted, by_agent, host FROM commands
			WHERE `+where+` ORDER BY seq DESC LIMIT ?2) WHERE exit_code = 0 AND host = '' AND `+byUser, dir, 100+2*n)
		if err != nil {
			return err
		}
		defer rows.Close()
		for len(lines) < n && rows.Next() {
			var line string
			if err := rows.Scan(&line); err != nil {
				return err
			}
			if !seen[line] && offerable(line) {
				seen[line], lines = true, append(lines, line)
			}
		}
		return rows.Err()
	}
	s.consult(ctx, func(db *sql.DB) error {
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
	const interrupted = 130
	if !failed.Failed() || *failed.ExitCode == interrupted || !offerable(failed.Line) {
		return nil
	}
	var occasions [][]Entry
	if !s.consult(ctx, func(db *sql.DB) (err error) {
		occasions, err = occasionsOf(ctx, db, failed)
		return err
	}) || len(occasions) == 0 {
		return nil
	}
	f := newFailure(failed)
	var lessons []lesson
	for _, occasion := range occasions {
		if l := f.lessonOf(occasion[0], occasion[1:]); offerable(l.line) {
			lessons = append(lessons, l)
		}
	}
	return rank(lessons)
}

// occasionsOf finds the earlier times that this failure happened, those in its directory first
// and then the newest. Each is the failure and what followed in its terminal.
func occasionsOf(ctx context.Context, db *sql.DB, failed record.Command) (occasions [][]Entry, err error) {
	key := signature(failed)
	for _, place := range []string{`cwd = ?`, `cwd != ?`} {
		// Where the very next command failed alike, nothing was learnt.
		failures, err := collect(ctx, db, maxOccasions, nil, selectBrief+`AS c WHERE failure = ? AND `+place+` AND host = ? AND id != ? AND `+byUser+`
			AND (SELECT failure IS NOT c.failure FROM commands WHERE terminal = c.terminal AND seq > c.seq ORDER BY seq LIMIT 1)
			ORDER BY seq DESC`, key, failed.Cwd, failed.Host, failed.ID)
		if err != nil {
			return nil, err
		}
		for _, failure := range failures {
			sequel, err := collect(ctx, db, maxSequel, nil, selectBrief+`WHERE terminal = ?
				AND seq > (SELECT seq FROM commands WHERE id = ?) ORDER BY seq`, failure.TerminalID, failure.ID)
			if err != nil {
				return nil, err
			}
			occasions = append(occasions, append([]Entry{failure}, sequel...))
		}
	}
	return occasions, nil
}

// lesson is what one occasion suggests. Its zero value suggests nothing.
type lesson struct {
	line string
	here bool // it was learnt in the directory that has failed now
	sure bool // one occasion is enough
}

// lessonOf reads what followed an earlier occasion of the failure.
func (f failure) lessonOf(then Entry, sequel []Entry) lesson {
	const attention = 15 * time.Minute // after that, the user has moved on
	here := then.Cwd == f.Cwd
	if !here && f.text == "" { // a silent failure elsewhere may have any cause
		return lesson{}
	}
	var steps []Entry
	last := then
	for _, next := range sequel {
		if !next.Trusted || next.ByAgent || next.ExitCode == nil || next.ParentID != then.ParentID || next.StartedAt.Sub(last.EndedAt) > attention {
			break
		}
		last = next
		words := strings.Fields(next.Line)
		switch {
		case slices.Equal(words, f.words):
			if next.Failed() {
				return lesson{}
			}
			return f.preparation(then, steps, next)
		case edits(words):
			return lesson{}
		case next.Failed():
		case len(steps) == 0 && next.Cwd == then.Cwd && f.correctedBy(words):
			return lesson{line: strings.TrimSpace(next.Line), here: here, sure: true}
		case !looks(words) && !f.ignores(words):
			steps = append(steps, next)
		}
	}
	return lesson{}
}

// preparation picks, of the steps between a failure and its passing rerun, the one that mended it.
func (f failure) preparation(then Entry, steps []Entry, rerun Entry) lesson {
	here, alone := then.Cwd == f.Cwd, len(steps) == 1
	if !alone {
		steps = slices.DeleteFunc(steps, func(step Entry) bool { return !f.asksFor(strings.Fields(step.Line)) })
	}
	if len(steps) != 1 {
		return lesson{}
	}
	step := steps[0]
	words := strings.Fields(step.Line)
	if step.Cwd != then.Cwd || step.Shell != f.Shell || !chains(step.Line) || !chains(f.Line) || program(words) == "kill" { // a pid is stale by now
		return lesson{}
	}
	line := shellint.Find(f.Shell).And(strings.TrimSpace(step.Line), strings.TrimSpace(f.Line))
	l := lesson{line: line, here: here}
	switch {
	case rerun.Cwd != then.Cwd:
		l.sure = true
		if !here || !alone || program(words) != "cd" || len(words) != 2 || words[1] == "-" || f.inSource || !f.lacking {
			return lesson{}
		}
	case f.asksFor(words):
		l.sure = true
	case !here, f.inSource && (!f.lacking || !provides(words)):
		return lesson{}
	default:
		l.sure = f.lacking && provides(words)
	}
	return l
}

// rank orders the lessons that are sure or were learnt twice: this directory's, then the most
// often learnt, then the newest.
func rank(lessons []lesson) (lines []string) {
	times, score := map[string]int{}, map[string]int{}
	for _, l := range lessons {
		times[l.line]++
		score[l.line]++
		if l.here {
			score[l.line] += maxOccasions
		}
	}
	for _, l := range lessons {
		if (l.sure || times[l.line] > 1) && !slices.Contains(lines, l.line) {
			lines = append(lines, l.line)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(score[b], score[a]) })
	return lines[:min(len(lines), maxRemedies)]
}
