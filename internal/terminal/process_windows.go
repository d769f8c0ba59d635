package terminal

import (
	"errors"
)

// process is never made on Windows, where only observed terminals work.
type process struct{ keys keyQueue }

func startProcess(Launch, Options, map[string]string, Spawn) (*process, error) {
	return nil, errors.New("managed terminals need a Unix PTY; use an observed terminal")
}

func (*process) pid() int                 { return 0 }
func (*process) resize(int, int) error    { return errors.ErrUnsupported }
func (*process) follow(func([]byte)) *int { return nil }
func (*process) hangUp()                  {}
