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
	// PowerShell's > writes UTF-16.
	lines := bufio.NewReaderSize(transform.NewReader(log, unicode.BOMOverride(transform.Nop)), bufferBytes)
	if err := checkText(lines); err != nil {
		return nil, err
	}
	var c cleaner
	for isRest := false; ; {
		line, isCut, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return c.exitCode, nil
		} else if err != nil {
			return nil, err
		}
		if !isRest {
			if text, isOutput := c.clean(line); isOutput {
				take(text)
			}
		}
		isRest = isCut
	}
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
