//go:build !linux

package jobs

// tag is never set here: only Linux lets one process leave a mark on another that its children inherit.
type tag struct{}

func newTag(int) tag      { return tag{} }
func (tag) isSet() bool   { return false }
func (tag) isOn(int) bool { return false }
func (tag) remove(int)    {}
