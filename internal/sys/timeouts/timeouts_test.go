package timeouts

import (
	"testing"
	"time"
)

func TestPatienceOnlyLengthensALimit(t *testing.T) {
	for text, want := range map[string]struct {
		limit time.Duration
		bad   bool
	}{
		"": {time.Second, false}, "0": {time.Second, false}, "800ms": {time.Second, false}, "5s": {5 * time.Second, false},
		"5": {time.Second, true}, "-5s": {time.Second, true}, "long": {time.Second, true},
	} {
		t.Setenv(variable, text)
		if limit, err := Limit(time.Second), Check(); limit != want.limit || (err != nil) != want.bad {
			t.Errorf("%q: got %v and %v, want %+v", text, limit, err, want)
		}
	}
}
