package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxFrame bounds one incoming message.
const maxFrame = 16 << 20

// frameError is a frame that was passed over. The stream can be read on.
type frameError string

func (e frameError) Error() string { return string(e) }

// readFrame reads one message in LSP framing. jsonrpc2's own reader ends the connection at a
// stray line, and allocates whatever length it is told.
func readFrame(r *bufio.Reader) ([]byte, error) {
	length, headers := int64(-1), false
	for {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			headers = true
			continue
		} else if err != nil {
			return nil, err
		}
		if line = bytes.ToLower(bytes.TrimSpace(line)); len(line) == 0 && headers {
			break
		}
		headers = headers || len(line) > 0
		// Not only at the line's start: what is left of a frame with a wrong length comes first.
		if _, value, found := bytes.Cut(line, []byte("content-length:")); found {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64); err != nil {
				length = -1
			}
		}
	}
	switch {
	case length < 0:
		return nil, frameError("a message has no valid Content-Length header")
	case length > maxFrame:
		return nil, oversized(length)
	}
	frame := make([]byte, length)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

// oversized is a frame whose body, of this length, is still to be passed over.
type oversized int64

func (e oversized) Error() string {
	return fmt.Sprintf("a message of %d bytes is over the limit of %d", int64(e), maxFrame)
}

func writeFrame(w *bufio.Writer, body []byte) {
	// A bufio.Writer keeps its first error for Flush.
	_, _ = fmt.Fprintf(w, "Content-Length: %d\r\n\r\n", len(body))
	_, _ = w.Write(body)
}
