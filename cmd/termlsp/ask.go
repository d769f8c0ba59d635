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

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/shellint"
)

func explainCommand() *cobra.Command {
	var unsent bool
	cmd := &cobra.Command{
		Use:     "explain",
		Short:   "Have the model explain the last command, or the text on standard input",
		Example: "  termlsp explain\n  make 2>&1 | termlsp explain",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if unsent {
				return withInput("", preview)
			}
			return withInput("", ask)
		},
	}
	cmd.Flags().BoolVar(&unsent, "preview", false, "print the prompt, and send nothing")
	return cmd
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
			return withInput(question, ask)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// promptCommand is what the scripts call for a line that may be a question, and in a pane of tmux for help.
func promptCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "prompt check|answer|help",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] == "help" {
				return helpInPane()
			}
			line := os.Getenv(shellint.LineVariable)
			if args[0] == "answer" {
				return ask(wrapper.Request{Question: strings.TrimPrefix(line, assist.QuestionPrefix)})
			}
			if !isQuestion(line) {
				return exitStatus(1)
			}
			return nil
		},
	}
}

// isQuestion asks the wrapper about a line. On any failure the answer is no, so that the line just runs.
func isQuestion(line string) bool {
	const timeout = 3 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(timeout))
	defer cancel()
	client, err := wrapper.Connect(nil)
	if err != nil {
		return false
	}
	is, _ := client.IsQuestion(ctx, line)
	return is
}

// withInput makes a request of a question and any text on standard input.
func withInput(question string, handle func(wrapper.Request) error) error {
	if isTerminal(os.Stdin) {
		return handle(wrapper.Request{Question: question})
	}
	text, err := headAndTail(os.Stdin)
	if err != nil {
		return fmt.Errorf("cannot read standard input: %w", err)
	}
	return handle(wrapper.Request{Question: question, Text: text})
}

// preview prints what ask would send.
func preview(request wrapper.Request) error {
	ctx, stop := untilSignalled()
	defer stop()
	var unsent prompt.Prompt
	client, err := wrapper.Connect(nil)
	switch {
	case err == nil:
		unsent, err = client.Preview(ctx, request)
	case request != wrapper.Request{}:
		var question *assist.Question
		if question, err = questionAlone(request); err == nil {
			unsent = question.Prompt()
		}
	default:
		err = fmt.Errorf("%w; pipe in the text to explain", err)
	}
	if err == nil {
		fmt.Printf("# System\n\n%s\n\n# User\n\n%s\n", unsent.System, buffer.Plain(unsent.User))
	}
	return err
}

// headAndTail reads all of a text, and returns it without its middle if it is very long.
func headAndTail(in io.Reader) (string, error) {
	const partSize = 256 << 10 // This is more than any prompt holds.
	head, err := io.ReadAll(io.LimitReader(in, partSize))
	var tail []byte
	gap := ""
	for err == nil {
		var more []byte
		more, err = io.ReadAll(io.LimitReader(in, partSize))
		if len(more) == 0 {
			break
		}
		if len(tail) > partSize {
			tail = tail[len(tail)-partSize:]
			gap = "\n[…]\n"
		}
		tail = append(tail, more...)
	}
	return string(head) + gap + string(tail), err
}

// ask streams an answer: in a box on a terminal, and as the model's Markdown elsewhere.
func ask(request wrapper.Request) error {
	ctx, stop := untilSignalled()
	defer stop()
	onText := func(text string) { fmt.Print(text) }
	finish := func(answered bool) {
		if answered {
			fmt.Println()
		}
	}
	if isTerminal(os.Stdout) {
		// Ctrl-Z stops the answer too, since a shell cannot resume what its line editor has run.
		ctx, stop = signal.NotifyContext(ctx, tty.KeySignals()...)
		defer stop()
		releaseKeys := tty.HoldKeys(os.Stdin)
		defer releaseKeys()
		cols, _ := windowSize()
		box := render.New(os.Stdout, cols, false).Box("Ctrl-C stops")
		onText = box.Add
		finish = func(bool) { box.Close() }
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
		finish(true)
		return exitStatus(interrupted)
	}
	finish(err == nil)
	if len(fixes) == 0 || !isTerminal(os.Stdout) || !isTerminal(os.Stdin) {
		return err
	}
	if tty.KeysWaiting(os.Stdin) { // Those keys are for the shell, and no answer to a question that has not been shown.
		return nil
	}
	return offerFix(ctx, client, fixes[0])
}

// askAlone asks the model from this process, outside a wrapped shell.
func askAlone(ctx context.Context, request wrapper.Request, onText func(string)) error {
	question, err := questionAlone(request)
	if err == nil {
		_, err = question.Send(ctx, onText)
	}
	return err
}

func questionAlone(request wrapper.Request) (*assist.Question, error) {
	assistant := app.New(app.Options{Settings: userSettings()}).Assistant
	if request.Question == "" {
		return assistant.Explain(assist.Topic{Text: request.Text})
	}
	return assistant.Ask("", request.Question, request.Text)
}

// offerFix asks whether to take a fix. It reads a whole line, so that no key for the shell is taken for a yes.
func offerFix(ctx context.Context, client *wrapper.Client, fix record.Fix) error {
	verb := "Run"
	if fix.NeedsReview {
		verb = "Type"
	}
	out := newPrinter(os.Stdout)
	restoreModes := tty.Cook(os.Stdin)
	defer restoreModes()
	fmt.Printf("%s %s? %s ", verb, out.paint(bold, fix.Line), out.paint(dim, "[y/N]"))
	reply := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of the input is a no.
		reply <- line
	}()
	select {
	case line := <-reply:
		if !strings.HasSuffix(line, "\n") {
			fmt.Println()
		} else if isYes(line) {
			return client.Accept(ctx, fix, true)
		}
	case <-ctx.Done():
		fmt.Println()
	}
	return nil
}
