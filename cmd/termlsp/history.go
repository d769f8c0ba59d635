package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/server/wire"
)

func historyCommand() *cobra.Command {
	var query history.Query
	var asJSON, here bool
	cmd := &cobra.Command{
		Use:   "history [flags] [QUERY...]",
		Short: "Search the commands that ran, and their output",
		Long: "List the newest commands whose line or stored output holds every word of QUERY.\n" +
			"Put -- before a word that starts with a dash, or to search for \"show\", \"delete\" or \"clear\".",
		Example: `  termlsp history --failed --here
  termlsp history connection refused
  termlsp history -- push --force`,
		Args: cobra.ArbitraryArgs,
		RunE: withHistory(func(ctx context.Context, store *history.Store, args []string) error {
			if query.Limit < 1 {
				return errors.New("--limit must be at least 1")
			}
			query.Text = strings.Join(args, " ")
			if here {
				dir, err := os.Getwd()
				if err != nil {
					return fmt.Errorf("--here needs the current directory: %w", err)
				}
				query.Cwd = dir
			}
			entries, err := store.Search(ctx, query)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(map[string]any{"commands": wire.Each(entries, fromHistoryEntry)})
			case len(entries) > 0:
				showHistory(newPrinter(os.Stdout), entries, !here)
			case query.Text != "" || query.Failed || here:
				fmt.Fprintln(os.Stderr, "No command matches.")
			default:
				fmt.Fprintln(os.Stderr, "The history is empty. Commands that run in `termlsp shell` are kept here.")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {commands}, newest first")
	cmd.Flags().BoolVar(&query.Failed, "failed", false, "only commands that failed")
	cmd.Flags().BoolVar(&here, "here", false, "only commands that ran in this directory")
	cmd.Flags().IntVar(&query.Limit, "limit", history.DefaultLimit, "list at most `N` commands")
	cmd.AddCommand(historyShowCommand(), historyDeleteCommand(), historyClearCommand())
	return cmd
}

// withHistory makes a command of a function that needs the history.
func withHistory(do func(context.Context, *history.Store, []string) error) func(*cobra.Command, []string) error {
	const closeTimeout = time.Second
	return func(cmd *cobra.Command, args []string) error {
		store := history.Open(history.DefaultPath(), nil)
		defer store.Close(timeouts.Limit(closeTimeout))
		return do(cmd.Context(), store, args)
	}
}

func historyShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show one command, with its stored output",
		RunE: withHistory(func(ctx context.Context, store *history.Store, args []string) error {
			if len(args) != 1 {
				return errors.New("give one id, from the first column of 'termlsp history'")
			}
			entry, err := store.Get(ctx, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(map[string]any{"command": fromHistoryEntry(entry)})
			}
			showHistoryEntry(newPrinter(os.Stdout), entry)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print {command}")
	return cmd
}

func historyDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete ID...",
		Short: "Remove some commands, with their output",
		RunE: withHistory(func(ctx context.Context, store *history.Store, ids []string) error {
			if len(ids) == 0 {
				return errors.New("give the ids to delete, from the first column of 'termlsp history'; " +
					"to search for the word, use 'termlsp history -- delete'")
			}
			count, err := store.Delete(ctx, ids)
			if err = errors.Join(err, problems.RemoveJournal()); err != nil {
				return err
			}
			if count == 1 {
				fmt.Fprintln(os.Stderr, "Removed 1 command.")
			} else {
				fmt.Fprintf(os.Stderr, "Removed %d commands.\n", count)
			}
			return nil
		}),
	}
}

func historyClearCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "clear",
		Short: "Remove every stored command",
		Args:  cobra.NoArgs,
		RunE: withHistory(func(ctx context.Context, store *history.Store, _ []string) error {
			if !yes && isTerminal(os.Stdin) {
				fmt.Fprint(os.Stderr, "Remove every command from termlsp's history? [y/N] ")
				answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
				if !isYes(answer) {
					fmt.Fprintln(os.Stderr, "Nothing was removed.")
					return exitStatus(1)
				}
			}
			if err := errors.Join(store.Clear(ctx), problems.RemoveJournal()); err != nil {
				return err
			}
			fmt.Fprintln(os.Stderr, "The history is now empty.")
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

type historyResult struct {
	wire.Command
	GitBranch string `json:"gitBranch,omitzero"`
}

func fromHistoryEntry(e history.Entry) historyResult {
	result := historyResult{wire.FromCommand(e.Command), e.Branch}
	if e.ByAgent {
		result.Origin = "agent"
	}
	return result
}

// historyColumn is a column of the list, before that of the command line.
type historyColumn struct {
	title string
	cell  func(history.Entry) string
}

// historyColumns chooses the columns for a terminal of a width, which is 0 if there is no terminal.
func historyColumns(screenWidth int, withDirs bool) []historyColumn {
	const narrowScreen, wideDir, narrowDir = 100, 24, 12
	columns := []historyColumn{
		{"ID", func(e history.Entry) string { return e.ID }},
		{"WHEN", func(e history.Entry) string { return shortTime(e.StartedAt) }},
		{"EXIT", exitText},
	}
	dirWidth := narrowDir
	if screenWidth == 0 || screenWidth >= narrowScreen {
		dirWidth = wideDir
		columns = append(columns, historyColumn{"TOOK", tookText})
	}
	if !withDirs {
		return columns
	}
	return append(columns, historyColumn{"DIRECTORY", func(e history.Entry) string {
		dir := replaceControls(placeText(e), "")
		if excess := runewidth.StringWidth(dir) - dirWidth; excess > 0 && screenWidth > 0 {
			return runewidth.TruncateLeft(dir, excess+1, "…")
		}
		return dir
	}})
}

// showHistory puts the newest last, beside the prompt, as shells do.
func showHistory(p printer, entries []history.Entry, withDirs bool) {
	const gap, minLineWidth = 2, 20
	screenWidth := stdoutWidth()
	slices.Reverse(entries)
	var header strings.Builder
	rows := make([]string, len(entries))
	for _, column := range historyColumns(screenWidth, withDirs) {
		cells := make([]string, len(entries))
		width := len(column.title)
		for i, e := range entries {
			cells[i] = replaceControls(column.cell(e), "")
			width = max(width, runewidth.StringWidth(cells[i]))
		}
		header.WriteString(runewidth.FillRight(column.title, width+gap))
		for i, e := range entries {
			shade := dim
			if column.title == "EXIT" && e.Failed() {
				shade = red
			}
			rows[i] += p.paint(shade, runewidth.FillRight(cells[i], width+gap))
		}
	}
	p.line("%s", p.paint(bold, header.String()+"COMMAND"))
	for i, e := range entries {
		line := replaceControls(strings.NewReplacer("\n", " ↵ ", "\t", " ").Replace(e.Line), "")
		if screenWidth > 0 {
			line = runewidth.Truncate(line, max(screenWidth-header.Len(), minLineWidth), "…")
		}
		p.line("%s%s", rows[i], line)
	}
}

func showHistoryEntry(p printer, e history.Entry) {
	p.line("%s", p.paint(bold, replaceControls(e.Line, "\n\t")))
	who := "you"
	if e.ByAgent {
		who = "an agent"
	}
	for _, fact := range []struct{ name, text string }{
		{"id", e.ID}, {"exit", exitText(e)}, {"started", e.StartedAt.Format(time.DateTime)}, {"took", tookText(e)},
		{"directory", placeText(e)}, {"branch", e.Branch}, {"shell", e.Shell}, {"run by", who},
	} {
		if fact.text != "" {
			p.line("  %s %s", p.paint(dim, fmt.Sprintf("%-10s", fact.name)), replaceControls(fact.text, ""))
		}
	}
	if e.Output == "" {
		p.line("\n%s", p.paint(dim, "No output is stored."))
	} else {
		p.line("\n%s", replaceControls(e.Output, "\n\t"))
	}
}

func shortTime(t time.Time) string {
	if t.Year() != time.Now().Year() {
		return t.Format(time.DateOnly)
	}
	return t.Format("Jan _2 15:04")
}

func exitText(e history.Entry) string {
	if e.ExitCode == nil {
		return "?"
	}
	return strconv.Itoa(*e.ExitCode)
}

func tookText(e history.Entry) string {
	if e.EndedAt.IsZero() {
		return ""
	}
	return duration(e.EndedAt.Sub(e.StartedAt))
}

func placeText(e history.Entry) string {
	if e.Host != "" {
		return e.Host + ":" + e.Cwd
	}
	if home, err := os.UserHomeDir(); err == nil {
		if relative, err := filepath.Rel(home, e.Cwd); err == nil && filepath.IsLocal(relative) {
			return filepath.Join("~", relative)
		}
	}
	return e.Cwd
}

// replaceControls replaces whatever could drive the terminal or reorder its text, except the allowed characters.
func replaceControls(text, allowed string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) && !strings.ContainsRune(allowed, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
