// Package timeouts lengthens, for a slow machine, the short waits after which termlsp goes on without something.
package timeouts

import (
	"fmt"
	"os"
	"time"
)

const variable = "TERMLSP_PATIENCE"

// Limit returns the usual limit of a wait, or the user's patience if that is longer.
func Limit(usual time.Duration) time.Duration {
	least, _ := patience() // Check tells the user
	return max(usual, least)
}

// Check says why the user's patience is ignored, if it is.
func Check() error {
	_, err := patience()
	return err
}

func patience() (time.Duration, error) {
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
