package tty

import "unicode/utf16"

// consoleReader turns what a Windows console reads, which is UTF-16, into UTF-8. No character means anything to it.
type consoleReader struct {
	readUnits func([]uint16) (int, error)

	units   [1024]uint16
	carried int    // 1 if units starts with the first half of a character, whose second half is still to come
	unread  []byte // what the last Read had no room for
}

// Read may return nothing without an error, as a console does when Ctrl-Break interrupts it.
func (r *consoleReader) Read(keys []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(keys, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *consoleReader) fill() error {
	count, err := r.readUnits(r.units[r.carried:])
	if err != nil {
		return err
	}
	count += r.carried
	r.carried = 0
	if count > 0 && isFirstHalf(r.units[count-1]) {
		r.carried = 1
	}
	whole := count - r.carried
	r.unread = []byte(string(utf16.Decode(r.units[:whole])))
	copy(r.units[:], r.units[whole:count])
	return nil
}

func isFirstHalf(unit uint16) bool { return unit >= 0xd800 && unit < 0xdc00 }
