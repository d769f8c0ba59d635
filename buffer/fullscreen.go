package buffer

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/vt"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// An Exact screen also shows what a full-screen program draws. Such programs use much more of a terminal than the
// rows here model, so a whole emulator plays their output. It is slow and large, and lives only while one runs.

// FullScreen returns what a full-screen program shows, without the blank rows at its end. It is empty unless the
// screen is Exact.
func (s *Screen) FullScreen() string {
	if s.emulator == nil {
		return ""
	}
	lines := strings.Split(s.emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// emulate gives the emulator the bytes that have just been played. One of them may have been the end of the
// sequence that asks for the alternate screen, and then the emulator is made.
func (s *Screen) emulate(played []byte) {
	if s.emulator != nil {
		// A fault of the emulator must not lose the rest of the output. Its Write fails only once it is closed.
		panics.Recover(func() { _, _ = s.emulator.Write(played) })
		return
	}
	emulator := vt.NewEmulator(s.cols, len(s.rows))
	go func() { _, _ = io.Copy(io.Discard, emulator) }() // It would block on an answer, and Reply gives those.
	_, _ = emulator.WriteString("\x1b[?1049h")
	s.emulator = emulator
}

func (s *Screen) dropEmulator() {
	if s.emulator != nil {
		s.emulator.Close()
		s.emulator = nil
	}
}
