package llmtest

import "sync"

// Gate holds a stream open, so that a test can act in the middle of a reply
// without sleeping.
type Gate struct {
	reached, opened chan struct{}
	reach, open     func()
}

// NewGate returns a shut gate.
func NewGate() *Gate {
	g := &Gate{reached: make(chan struct{}), opened: make(chan struct{})}
	g.reach = sync.OnceFunc(func() { close(g.reached) })
	g.open = sync.OnceFunc(func() { close(g.opened) })
	return g
}

// Reached is closed once a stream has come to the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Open lets streams go on, from now on.
func (g *Gate) Open() { g.open() }
