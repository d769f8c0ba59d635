// Package logs gives the lines of a log as the tools in it have printed them, without what a CI service has added.
// It streams, in a fixed amount of memory. Start at [Read]; stamps.go knows the services.
package logs

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// bufferBytes is also how much of a line is read. A position and its message come at the start.
const bufferBytes = 256 << 10

// Read gives each line to a function, which must not keep it. It returns the exit code that the log tells of, or nil.
func Read(log io.Reader, take func(line []byte)) (exitCode *int, _ error) {
	// PowerShell's > writes UTF-16. The decoder reads only a little at a time, so it has a buffer on each side.
	decoded := transform.NewReader(bufio.NewReaderSize(log, bufferBytes), unicode.BOMOverride(transform.Nop))
	lines := bufio.NewReaderSize(decoded, bufferBytes)
	if err := checkText(lines); err != nil {
		return nil, err
	}
	// Cleaning takes about as long as the caller's work, so the two run side by side.
	const batches = 3
	empty, full := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- &batch{}
	}
	var c cleaner
	var err error
	go func() {
		defer close(full)
		for err == nil {
			b := <-empty
			err = b.fill(lines, &c)
			full <- b
		}
	}()
	for b := range full {
		start := 0
		for _, end := range b.ends {
			take(b.text[start:end])
			start = end
		}
		empty <- b
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return c.exitCode, nil
}

// batch is some cleaned lines, one after another.
type batch struct {
	text []byte
	ends []int
}

func (b *batch) fill(lines *bufio.Reader, c *cleaner) error {
	b.text = b.text[:0]
	b.ends = b.ends[:0]
	for len(b.text)+len(b.ends) < bufferBytes {
		line, isCut, err := lines.ReadLine()
		if err != nil {
			return err
		}
		if text, isOutput := c.clean(line); isOutput {
			b.text = append(b.text, text...)
			b.ends = append(b.ends, len(b.text))
		}
		for isCut {
			if _, isCut, err = lines.ReadLine(); err != nil {
				return err
			}
		}
	}
	return nil
}

// archives are the forms in which logs are downloaded, by how each starts.
var archives = map[string]string{"\x1f\x8b": "zcat", "PK\x03\x04": "unzip -p", "\x28\xb5\x2f\xfd": "zstdcat"}

// checkText refuses a log that is empty or binary.
func checkText(log *bufio.Reader) error {
	const sniffBytes = 4 << 10
	start, err := log.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for magic, unpacker := range archives {
		if bytes.HasPrefix(start, []byte(magic)) {
			return fmt.Errorf("it is compressed; pipe it through `%s`", unpacker)
		}
	}
	switch {
	case len(bytes.TrimSpace(start)) == 0 && err != nil:
		return errors.New("it is empty; a tool that prints its errors on standard error needs 2>&1")
	case isBinary(start):
		return errors.New("it is binary, not text")
	}
	return nil
}

// isBinary allows a stray NUL, as a test may print one. Random bytes have one control character in ten.
func isBinary(start []byte) bool {
	const oneIn = 25
	controls := 0
	for _, b := range start {
		if b < ' ' && bytes.IndexByte([]byte("\a\b\t\n\f\r\x1b"), b) < 0 {
			controls++
		}
	}
	return controls*oneIn > len(start)
}
