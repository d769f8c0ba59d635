package rpc

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// maxFrame is the most bytes that one incoming message may have, so that a wrong length cannot use up the memory.
const maxFrame = 16 << 20

// errNoLength says that a frame was skipped. The stream can still be read.
var errNoLength = errors.New("a message has no valid Content-Length header")

// readFrame reads one message in LSP framing. jsonrpc2's own reader ends the connection at a
// stray line, and allocates whatever length it is told.
func readFrame(r *bufio.Reader) ([]byte, error) {
	length := int64(-1)
	sawHeader := false
	for {
		line, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) { // No header that matters is this long.
			sawHeader = true
			continue
		}
		if err != nil {
			return nil, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if len(line) == 0 && sawHeader {
			break
		}
		sawHeader = sawHeader || len(line) > 0
		// The header is looked for anywhere in the line, since the rest of a frame whose length was
		// too short may stand before it.
		if _, value, found := bytes.Cut(line, []byte("content-length:")); found {
			length, err = strconv.ParseInt(string(bytes.TrimSpace(value)), 10, 64)
			if err != nil {
				length = -1
			}
		}
	}
	switch {
	case length < 0:
		return nil, errNoLength
	case length > maxFrame:
		return nil, oversizedError(length)
	}
	frame := make([]byte, length)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

// oversizedError is the length of a frame that is too large. Its body has not been read.
type oversizedError int64

func (e oversizedError) Error() string {
	return fmt.Sprintf("a message of %d bytes is over the limit of %d", int64(e), maxFrame)
}

func writeFrame(w *bufio.Writer, body []byte) {
	// A bufio.Writer keeps its first error for Flush.
	_, _ = fmt.Fprintf(w, "Content-Length: %d\r\n\r\n", len(body))
	_, _ = w.Write(body)
}
