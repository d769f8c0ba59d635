package llm

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// maxReplyBytes is far more than an answer needs. It ends the reply of a model that repeats itself.
	maxReplyBytes = 256 << 10
	// maxLineBytes fits a whole reply in one event, even if JSON spends six bytes on each of its bytes.
	maxLineBytes = 2 << 20
	// maxStreamBytes ends a stream of endless thinking or keep-alives.
	maxStreamBytes = 64 << 20
)

var (
	errCut     = errors.New("the reply was cut off before its end; try again")
	errTooLong = errors.New("the reply is too large; lower ai.maxTokens")
	errRefused = errors.New("the model refused to answer")
	// errNoEvent is a decoder's answer to a line that is no part of its format.
	errNoEvent = errors.New("not an event")
)

// event is what one line of any provider's stream means.
type event struct {
	text    string
	stop    string   // why the model stopped, in the provider's word
	last    bool     // nothing that matters follows
	problem *problem // the server gave up
}

// stream reads a model's reply line by line, and judges how it ended.
type stream struct {
	lines  *bufio.Scanner
	decode func(line []byte) (event, error)
	key    string // to keep out of errors

	streamBytes, textBytes int
	unterminated           bool // the latest line ran into the end of the input
	sawEvent               bool
	stray                  []byte // the start of a body that is not a stream
	stop                   string

	done bool
	err  error // once done: nil only if the model finished its answer
}

func newStream(body io.Reader, decode func([]byte) (event, error), key string) *stream {
	s := &stream{lines: bufio.NewScanner(body), decode: decode, key: key}
	s.lines.Buffer(nil, maxLineBytes)
	s.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		s.unterminated = atEOF && bytes.IndexByte(data, '\n') < 0
		return bufio.ScanLines(data, atEOF)
	})
	return s
}

// next returns the next piece of text, or "" once the stream is done.
func (s *stream) next() string {
	for !s.done {
		if !s.lines.Scan() {
			s.finish(s.earlyEnd())
		} else if text := s.take(s.lines.Bytes()); text != "" {
			return text
		}
	}
	return ""
}

// take returns the text in one line, and finishes the stream if the line ends it.
func (s *stream) take(line []byte) string {
	s.streamBytes += len(line) + 1
	if s.streamBytes > maxStreamBytes {
		s.finish(errTooLong)
		return ""
	}
	e, err := s.decode(line)
	switch {
	case errors.Is(err, errNoEvent):
		s.stray = append(s.stray, line[:min(len(line), maxProblemBytes-len(s.stray))]...)
		return ""
	case err != nil && s.unterminated:
		s.finish(s.earlyEnd())
		return ""
	case err != nil:
		// Skipping the line could drop a word from the middle of a command.
		s.finish(errors.New("the reply holds an unreadable event; check ai.provider and ai.baseUrl"))
		return ""
	case e.problem != nil:
		s.finish(e.problem.streamError(s.key))
		return ""
	}
	s.sawEvent = true
	s.textBytes += len(e.text)
	if s.textBytes > maxReplyBytes {
		s.finish(errTooLong)
		return ""
	}
	if e.stop != "" {
		s.stop = e.stop
	}
	if e.last {
		s.finish(s.stopError())
	}
	return e.text
}

func (s *stream) finish(err error) {
	s.done = true
	s.err = err
}

// earlyEnd explains input that ended before the last event.
func (s *stream) earlyEnd() error {
	switch err := s.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errTooLong
	case err != nil || s.sawEvent:
		return &transientError{error: errCut}
	}
	detail := parseProblem(s.stray).quoted(s.key)
	return fmt.Errorf("the answer is not a model's stream%s; check ai.provider and ai.baseUrl", detail)
}

// stopError is nil only for the reasons that mean a whole answer.
func (s *stream) stopError() error {
	switch s.stop {
	case "stop", "end_turn", "stop_sequence", "eos", "eos_token":
		return nil
	case "":
		return &transientError{error: errCut}
	case "length", "max_tokens":
		return errors.New("the reply was cut off at the token limit; raise ai.maxTokens")
	case "model_context_window_exceeded":
		return errors.New("the reply was cut off by the model's window; lower ai.contextTokens")
	case "refusal", "content_filter":
		return errRefused
	}
	return fmt.Errorf("the model stopped before it had answered (%s)", printable(s.stop, s.key))
}

// sseData returns the payload of a server-sent event's data line.
func sseData(line []byte) ([]byte, bool) {
	data, ok := bytes.CutPrefix(line, []byte("data:"))
	data = bytes.TrimSpace(data)
	return data, ok && len(data) > 0
}
