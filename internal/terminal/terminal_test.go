package terminal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/record"
)

// tally is a host that counts commands. A call of any method that it lacks would panic.
type tally struct {
	Host
	started  int
	executed []string
}

func (*tally) Changed(record.Terminal)  {}
func (*tally) Closed(record.Terminal)   {}
func (l *tally) Started(record.Command) { l.started++ }

func (*tally) Limits(string) Limits                        { return Limits{Commands: 5, MaxBytes: 1024, MaxOutputBytes: 1024} }
func (*tally) Read(record.Command) Reader                  { return nopReader{} }
func (*tally) IsUnknown(record.Command, record.Names) bool { return false }
func (*tally) HasWrapper() bool                            { return false }

type nopReader struct{}

func (nopReader) Line([]byte)                                {}
func (nopReader) Clear()                                     {}
func (nopReader) Printed()                                   {}
func (nopReader) Ended(record.Command, string, record.Names) {}

func (l *tally) Executed(c record.Command) {
	code := "?"
	if c.ExitCode != nil {
		code = fmt.Sprint(*c.ExitCode)
	}
	l.executed = append(l.executed, strings.TrimSpace(fmt.Sprintf("%s|%s|%s|%s %s", c.Line, c.Output, code, c.Cwd, c.Host)))
}

// follow feeds a stream in which «x» stands for OSC x, to a terminal whose nonce is KEY.
func follow(stream string, size int) *tally {
	stream = strings.NewReplacer("«", "\x1b]", "»", "\a", "\n", "\r\n").Replace(stream)
	heard := &tally{}
	t := newLocal(record.Observed, Options{Cwd: "/", Cols: 20, Rows: 4}, heard)
	t.nonce = "KEY"
	for ; stream != ""; stream = stream[min(size, len(stream)):] {
		t.Feed([]byte(stream[:min(size, len(stream))]))
	}
	t.Close()
	return heard
}

func TestOtherToolsMarks(t *testing.T) {
	for name, c := range map[string]struct {
		stream string
		want   []string
	}{
		"VS Code":         {"«633;P;Cwd=/a»«633;A»$ «633;B»l\n«633;E;ls;id»«633;C»x\n«633;D;1»", []string{"ls|x|1|/a"}},
		"its empty Enter": {"«633;A»$ «633;B»\n«633;E;;id»«633;C»«633;D»", nil},
		"133, with the line on the screen": {
			"«133;A»$ «133;B»echo a very long line\n«133;C»x\n«133;D;0»", []string{"echo a very long line|x|0|/"},
		},
		"both at once": {
			"«133;A»«633;A»> «633;B»cd b\n«133;C;cmdline_url=cd%20b»«633;E;cd b»«633;C»«7;file:///b»«133;D;0»«633;D;0»«133;C;cmdline_url=ls»«133;D;0»",
			[]string{"cd b||0|/", "ls||0|/b"},
		},
		"no D":         {"«133;B»a\n«133;C»x\n«133;A»$ «133;B»", []string{"a|x|?|/"}},
		"another host": {"«7;file://far.invalid/srv»«133;B»a\n«133;C»«133;D;0»", []string{"a||0|/srv far.invalid"}},
		"a signed shell ignores them": {
			"«633;B;n=KEY»«133;C»«633;E;a;n=KEY»«633;C;n=KEY»«633;E;b»«633;D;0»«633;D;0;n=GUESS»KEY«633;D;3;n=KEY»", []string{"a|[nonce]|3|/"},
		},
		"a nested shell cannot end its parent": {
			"«633;E;ssh;n=KEY»«633;C;n=KEY»«633;P;Hello=zsh;far;n=N»«633;P;Cwd=/r;n=N»«633;E;a;n=N»«633;C;n=N»x«633;D;1;n=N»«633;D;2;n=N»«633;D;0;n=KEY»",
			[]string{"a|x|1|/r far", "ssh|x|0|/"},
		},
	} {
		for _, size := range []int{1, 1 << 10} {
			if got := follow(c.stream, size).executed; !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestEveryStartHasOneEndInAnyChunking(t *testing.T) {
	pieces := []string{"text", "\n", "\r", "(", "\x1b[A", "\x1b[2J", "\x1b[?1049h", "\xe2", "\x1b"}
	for mark := range strings.FieldsSeq("A B C D;0 D;130 E;ls F G P;Hello=bash P;Aside P;Edited") {
		pieces = append(pieces, "«633;"+mark+"»", "«633;"+mark+";n=KEY»", "«633;"+mark+";n=N»")
	}
	rapid.Check(t, func(t *rapid.T) {
		stream := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "stream"), "")
		whole, cut := follow(stream, 1<<20), follow(stream, rapid.IntRange(1, 9).Draw(t, "size"))
		if whole.started != len(whole.executed) || !slices.Equal(whole.executed, cut.executed) {
			t.Fatalf("whole %+v, in chunks %+v", whole, cut)
		}
	})
}
