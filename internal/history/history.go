// Package history keeps finished commands on disk, shared by every termlsp process of a user.
package history

import (
	_ "modernc.org/sqlite" // the driver
)
