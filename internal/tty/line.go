package tty

import (
	"context"
	"os"
)

// ReadLine reads up to a line end and no further, so that the next reader loses nothing. It gives up when ctx ends.
func ReadLine(ctx context.Context, file *os.File) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if err := untilReadable(ctx, file); err != nil {
			return "", err
		} else if _, err := file.Read(next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
}
