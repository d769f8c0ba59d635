package terminal

import "errors"

// panePort is never made, since Windows has no tmux.
type panePort struct {
	port
	terminal *Local
}

func openPane(Pane) (*panePort, error) { return nil, errors.ErrUnsupported }
