package panics

import (
	"errors"
	"io"
	"testing"
)

func TestAPanicBecomesTheJobsError(t *testing.T) {
	if err := AsError(func() error { panic("out of range") }); err == nil || err.Error() != "internal error: out of range" {
		t.Errorf("got %v", err)
	}
	if err := AsError(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
