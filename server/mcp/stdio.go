package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// newTransport joins the SDK to a client's streams. The SDK would end the server, and so all the agent's commands, at
// one line that is no message, so such a line is answered here. gone is called when the client has closed its end.
func newTransport(in io.Reader, out io.Writer, gone func()) sdk.Transport {
	messages, toServer := io.Pipe()
	toClient := &sharedWriter{out: out}
	go func() {
		lines := bufio.NewReader(in)
		var err error
		for err == nil {
			var line []byte
			line, err = readLine(lines)
			if refusal := refusalOf(line); refusal != nil {
				_, _ = toClient.Write(refusal) // If the client has gone, the next read says so.
			} else if len(line) > 0 {
				_, _ = toServer.Write(append(line, '\n')) // It fails only once the server has ended.
			}
		}
		go gone() // The SDK would wait for the tools to return.
		toServer.CloseWithError(err)
	}()
	return &sdk.IOTransport{Reader: messages, Writer: toClient}
}

// maxLineBytes leaves the SDK room for the line's end.
const maxLineBytes = sdk.DefaultMaxLineLength - 2

// readLine returns a line without the blanks round it. Of one that is too long it keeps only enough to tell that.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		if part, err = lines.ReadSlice('\n'); len(line) <= maxLineBytes {
			line = append(line, part...)
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
}

// refusalOf returns the answer to a line that is no message, or nil.
func refusalOf(line []byte) []byte {
	const format = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}` + "\n"
	switch {
	case len(line) == 0:
		return nil
	case len(line) > maxLineBytes:
		return fmt.Appendf(nil, format, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a line has over %d bytes", maxLineBytes))
	case !json.Valid(line):
		return fmt.Appendf(nil, format, jsonrpc.CodeParseError, "a line is not JSON")
	}
	if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return fmt.Appendf(nil, format, jsonrpc.CodeInvalidRequest, "a line is not one JSON-RPC message")
	}
	return nil
}

// sharedWriter keeps each write whole.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(data)
}

func (*sharedWriter) Close() error { return nil }
