//go:build !linux && !darwin

package proc

import "errors"

// OriginOf knows nothing on this system.
func OriginOf(int) Origin { return Origin{} }

// Args is as in Origin.
func Args(int) []string { return nil }

// Env is as in Origin.
func Env(int) []string { return nil }

func notifyEnd(int) error { return errors.ErrUnsupported }
