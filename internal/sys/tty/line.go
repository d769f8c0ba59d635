// Package tty reads and sets the modes of terminals, and reads from a terminal without reading ahead.
// [Cook] and [HoldKeys] change the modes for a while, and [ReadLine] and [Keyboard] read.
package tty

import (
	"context"
	"os"
)

// ReadLine reads up to a line end and no further, so that the next reader loses nothing.
// It gives up when ctx ends.
func ReadLine(ctx context.Context, file *os.File) (line string, _ error) {
	for {
		next, err := readByte(ctx, file)
		if err != nil || next == '\n' {
			return line, err
		}
		line += string([]byte{next})
	}
}

func readByte(ctx context.Context, file *os.File) (byte, error) {
	var next [1]byte
	err := waitReadable(ctx, file)
	if err == nil {
		_, err = file.Read(next[:])
	}
	return next[0], err
}
