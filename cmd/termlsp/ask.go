package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/shellint"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "explain",
		Short:   "Have the model explain the last command, or the text on standard input",
		Example: "  termlsp explain\n  make 2>&1 | termlsp explain",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return askAboutInput("") },
	}
}

func askCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ask QUESTION...",
		Short:   "Ask the model about this terminal, or about the text on standard input",
		Example: "  termlsp ask why is the build slow\n  git diff | termlsp ask 'is this safe?'",
		RunE: func(_ *cobra.Command, args []string) error {
			question := strings.TrimSpace(strings.Join(args, " "))
			if question == "" {
				return errors.New("give a question, as in: termlsp ask why did that fail")
			}
			return askAboutInput(question)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// promptCommand is what the scripts call for a line that may be a question.
func promptCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "prompt check|answer",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			line := os.Getenv(shellint.LineVariable)
			if args[0] == "answer" {
				return ask(wrapper.Request{Question: strings.TrimPrefix(line, assist.QuestionPrefix)})
			}
			const patience = 3 * time.Second // after which the line just runs
			ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(patience))
			defer cancel()
			if client, err := wrapper.Connect(nil); err == nil {
				if is, _ := client.IsQuestion(ctx, line); is {
					return nil
				}
			}
			return exitStatus(1)
		},
	}
}

func askAboutInput(question string) error {
	request := wrapper.Request{Question: question}
	if !isTerminal(os.Stdin) {
		var err error
		if request.Text, err = headAndTail(os.Stdin); err != nil {
			return fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	return ask(request)
}

// headAndTail reads all of a text, and keeps more of it than any prompt holds.
func headAndTail(in io.Reader) (string, error) {
	const part = 256 << 10
	head, err := io.ReadAll(io.LimitReader(in, part))
	var tail []byte
	for cut := false; err == nil; {
		var more []byte
		if more, err = io.ReadAll(io.LimitReader(in, part)); len(more) == 0 {
			if cut {
				head = append(head, "\n[…]\n"...)
			}
			break
		}
		cut = cut || len(tail) > part
		tail = append(tail[max(0, len(tail)-part):], more...)
	}
	return string(head) + string(tail), err
}

// ask streams an answer: in a box on a terminal, and as the model's Markdown elsewhere.
func ask(request wrapper.Request) error {
	ctx, stop := untilSignalled()
	defer stop()
	onText, done := func(text string) { fmt.Print(text) }, func(answered bool) {
		if answered {
			fmt.Println()
		}
	}
	if cols, _ := windowSize(); isTerminal(os.Stdout) {
		ctx, stop = signal.NotifyContext(ctx, tty.KeySignals()...) // a shell cannot resume what its line editor ran
		defer stop()
		defer tty.HoldKeys(os.Stdin)()
		box := render.New(os.Stdout, cols, false).Box("Ctrl-C stops")
		onText, done = box.Add, func(bool) { box.Close() }
	}
	var fixes []record.Fix
	client, err := wrapper.Connect(onText)
	switch {
	case err == nil:
		fixes, err = client.Ask(ctx, request)
	case request != wrapper.Request{}:
		err = askAlone(ctx, request, onText)
	default:
		err = fmt.Errorf("%w; pipe in the text to explain", err)
	}
	if ctx.Err() != nil {
		if client != nil {
			client.Stop()
		}
		done(true)
		return exitStatus(interrupted)
	}
	if done(err == nil); len(fixes) == 0 || !isTerminal(os.Stdout) || !isTerminal(os.Stdin) {
		return err
	} else if tty.KeysWaiting(os.Stdin) { // they are the shell's, and no answer to what had not been shown
		return nil
	}
	return confirm(ctx, client, fixes[0])
}

func askAlone(ctx context.Context, request wrapper.Request, onText func(string)) error {
	assistant := app.New(app.Options{Settings: userSettings()}).Assistant
	question, err := assistant.Explain(assist.Topic{Text: request.Text})
	if request.Question != "" {
		question, err = assistant.Ask("", request.Question, request.Text)
	}
	if err == nil {
		_, err = question.Send(ctx, onText)
	}
	return err
}

// confirm wants a whole line, so that no key that was meant for the shell is taken for a yes.
func confirm(ctx context.Context, client *wrapper.Client, fix record.Fix) error {
	out, verb := newPrinter(os.Stdout), "Type"
	if !fix.NeedsReview {
		verb = "Run"
	}
	defer tty.Cook(os.Stdin)()
	fmt.Printf("%s %s? %s ", verb, out.paint(bold, fix.Line), out.paint(dim, "[y/N]"))
	reply := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		reply <- line
	}()
	select {
	case line := <-reply:
		if !strings.HasSuffix(line, "\n") {
			fmt.Println()
		} else if answer := strings.ToLower(strings.TrimSpace(line)); answer == "y" || answer == "yes" {
			return client.Accept(ctx, fix, true)
		}
	case <-ctx.Done():
		fmt.Println()
	}
	return nil
}
