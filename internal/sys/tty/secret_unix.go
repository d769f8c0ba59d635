//go:build unix

package tty

import (
	"os"

	"golang.org/x/sys/unix"
)

// KeyOfSignal has the keys that FeignSecret turns into signals: Ctrl-C, Ctrl-\ and Ctrl-Z.
var KeyOfSignal = map[unix.Signal]byte{unix.SIGINT: 0x03, unix.SIGQUIT: 0x1c, unix.SIGTSTP: 0x1a}

// FeignSecret gives a raw terminal the modes by which a password prompt is known: whole lines, and no echo. Its keys
// still come unedited. They come after Enter or Ctrl-D, which is when a program that reads lines would get them.
func FeignSecret(file *os.File) (restore func()) {
	const ctrlD = 0x04
	return changeModes(file, func(modes *unix.Termios) {
		modes.Lflag |= unix.ICANON | unix.ISIG | unix.IEXTEN // Linux wants the last for a second end of a line.
		for i := range modes.Cc {
			modes.Cc[i] = noKey
		}
		modes.Cc[unix.VEOL] = '\r'
		modes.Cc[unix.VEOL2] = ctrlD
		modes.Cc[unix.VINTR] = KeyOfSignal[unix.SIGINT]
		modes.Cc[unix.VQUIT] = KeyOfSignal[unix.SIGQUIT]
		modes.Cc[unix.VSUSP] = KeyOfSignal[unix.SIGTSTP]
	})
}
