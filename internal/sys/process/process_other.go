//go:build !linux && !darwin

package process

import "errors"

// OriginOf knows nothing on this system.
func OriginOf(int) Origin { return Origin{} }

func notifyEnd(int) error { return errors.ErrUnsupported }
