package tty

import (
	"context"
	"os"
)

// AwaitKey waits until a key has been typed that nobody has read, or until ctx ends. It leaves the key unread.
func AwaitKey(ctx context.Context, file *os.File) {
	_ = waitReadable(ctx, file) // Its only error is the end of ctx.
}
