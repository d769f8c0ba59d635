package tty

import (
	"context"
	"os"
)

// ReadLine reads up to a line end and no further, so that the next reader loses nothing. It gives up when ctx ends.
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
	err := untilReadable(ctx, file)
	if err == nil {
		_, err = file.Read(next[:])
	}
	return next[0], err
}
