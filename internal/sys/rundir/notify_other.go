//go:build !linux && !darwin

package rundir

import (
	"errors"
	"os"
)

func notifyRemoval(*os.File) (removed <-chan struct{}, cancel func(), err error) {
	return nil, nil, errors.ErrUnsupported
}
