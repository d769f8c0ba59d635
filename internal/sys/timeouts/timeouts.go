// Package timeouts lets the user of a slow machine lengthen the short waits after which termlsp goes on without
// something. Pass each such timeout through [Limit].
package timeouts

import (
	"fmt"
	"os"
	"time"
)

const variable = "TERMLSP_PATIENCE"

// Limit returns the usual timeout, or the duration in TERMLSP_PATIENCE if that is longer.
func Limit(usual time.Duration) time.Duration {
	least, _ := minimum() // Check reports a bad value.
	return max(usual, least)
}

// Check returns an error if TERMLSP_PATIENCE is set to something that Limit has to ignore.
func Check() error {
	_, err := minimum()
	return err
}

func minimum() (time.Duration, error) {
	text := os.Getenv(variable)
	if text == "" {
		return 0, nil
	}
	least, err := time.ParseDuration(text)
	if err != nil || least < 0 {
		return 0, fmt.Errorf("%s is ignored: %q is not a time such as 5s or 800ms", variable, text)
	}
	return least, nil
}
