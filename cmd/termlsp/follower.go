package main

import (
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
)

// follower lets a subcommand wait for its one terminal.
type follower struct {
	core.NopListener
	changed chan struct{} // signalled after any event
	closed  chan struct{}
}

func newFollower() *follower {
	return &follower{changed: make(chan struct{}, 1), closed: make(chan struct{})}
}

func (f *follower) signal() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

func (f *follower) Changed(record.Terminal) { f.signal() }
func (f *follower) Started(record.Command)  { f.signal() }
func (f *follower) Executed(record.Command) { f.signal() }
func (f *follower) Closed(record.Terminal)  { close(f.closed) }
