package privacy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const secret = "plum7tree4valley"

func TestOnlySecretVariablesAreLearnt(t *testing.T) {
	var secrets Secrets
	secrets.AddVariables([]string{"API_TOKEN=" + secret, "EDITOR=fig8bush2meadow", "TERMLSP_KEY=ctrl-g", "DB_URL=postgres://a:Pear5leaf@db/a"})
	got := secrets.Redactor().String(secret + " fig8bush2meadow ctrl-g Pear5leaf")
	if want := "[REDACTED] fig8bush2meadow ctrl-g [REDACTED]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStreamOfTokensLeavesAShellsKey(t *testing.T) {
	var secrets Secrets
	secrets.AddVariables([]string{"API_TOKEN=" + secret})
	for i := range 3 * maxValues {
		secrets.AddSeen(fmt.Sprintf("cookie%dx7q", i))
	}
	known, _ := secrets.Since(0)
	if !slices.Equal(known.Held, []string{secret}) || len(known.Seen) != maxValues {
		t.Errorf("%d held and %d seen", len(known.Held), len(known.Seen))
	}
}

func TestWhatIsMetAgainStays(t *testing.T) {
	var secrets Secrets
	for i := range 2 * maxValues {
		secrets.Add(Known{Held: []string{secret, fmt.Sprint("rotated", i)}})
	}
	if known, _ := secrets.Since(0); !slices.Contains(known.Held, secret) || slices.Contains(known.Held, "rotated0") {
		t.Errorf("the set starts with %q", known.Held[:3])
	}
}

func TestLongValuesAreBounded(t *testing.T) {
	var secrets Secrets
	for i := range 200 {
		secrets.AddSeen(fmt.Sprint(i, strings.Repeat("k", 10_000)), strings.Repeat("x", maxValueBytes+1))
	}
	known, _ := secrets.Since(0)
	if size := len(strings.Join(known.Seen, "")); size > maxListBytes || !strings.HasPrefix(known.Seen[len(known.Seen)-1], "199k") {
		t.Errorf("%d bytes are kept", size)
	}
}

func TestTheVersionMovesOnlyForNews(t *testing.T) {
	var secrets Secrets
	secrets.AddSeen(secret)
	_, first := secrets.Since(0)
	secrets.AddSeen(secret, "")
	if known, version := secrets.Since(first); version != first || known.Seen != nil {
		t.Errorf("version %d after %d, with %q", version, first, known.Seen)
	}
	secrets.AddSeen("another1value")
	if known, _ := secrets.Since(first); len(known.Seen) != 2 {
		t.Errorf("got %q", known.Seen)
	}
}
