package logs_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/problems/logs"
)

func read(log string) (lines []string, exitCode *int, err error) {
	exitCode, err = logs.Read(strings.NewReader(log), func(line []byte) { lines = append(lines, string(line)) })
	return lines, exitCode, err
}

// services put a line into a log as each of them does.
var services = map[string]func(line string) string{
	"none":              func(line string) string { return line },
	"GitHub's download": func(line string) string { return "2026-01-05T10:00:00.1234567Z " + line + "\r" },
	"gh":                func(line string) string { return "test (3.12)\tRun make\t\ufeff2026-01-05T10:00:00.1234567Z " + line },
	"a problem matcher": func(line string) string { return "2026-01-05T10:00:00.1234567Z ##[error]" + line },
	"gh's colours":      func(line string) string { return "a\tb\t2026-01-05T10:00:00.1Z ^[[31;1m" + line + "^[[0m" },
	"GitLab": func(line string) string {
		return "section_start:1767607200:step_script\r\x1b[0K\x1b[32;1m" + line + "\x1b[0;m"
	},
	"GitLab's stamps": func(line string) string { return "2026-01-05T10:00:00.123456Z 01E " + line },
	"Jenkins":         func(line string) string { return "[2026-01-05T10:00:00.123Z] \x1b[8mha:////4Ab+=\x1b[0m" + line },
	"Jenkins's clock": func(line string) string { return "10:00:00  " + line },
	"a link":          func(line string) string { return "\x1b]8;;http://x/y\x1b\\" + line + "\x1b]8;;\a\x1b(B" },
}

func TestALineComesOutAsItWentIn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[ \t]{0,3}[a-zé][ -Z\t_a-z]{0,30}`), 1, 4).Draw(t, "lines")
		for name, stamp := range services {
			var log strings.Builder
			for _, line := range lines {
				log.WriteString(stamp(line) + "\n")
			}
			if got, _, err := read(log.String()); !slices.Equal(got, lines) {
				t.Fatalf("%s: got %q, %v", name, got, err)
			}
		}
	})
}

func TestAnyLineCanBeRead(t *testing.T) {
	pieces := []string{"\x1b", "^[[", "[", "]", "\t", "\r", " ", "2026-01-05T", "10:00:00", " 01O", "##[", "|", "8mha:", "a", "\ufeff"}
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if got, _, err := read("first\n" + line + "\nlast"); err != nil || got[len(got)-1] != "last" {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestFormsOfFile(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("é\r\nb\r\n")
	for _, log := range []string{"é\nb", "\ufeffé\r\nb\r\n", utf16, "[Pipeline] sh\n10%\ré\n##[endgroup]\nb\n"} {
		if got, _, err := read(log); !slices.Equal(got, []string{"é", "b"}) {
			t.Errorf("%q gave %q, %v", log, got, err)
		}
	}
	for line, want := range map[string]string{
		`grep "^[[:space:]]*x" ^[[1mf`: `grep "^[[:space:]]*x" f`, "web-1  | 2026-01-05T10:00:00.1Z   at f": "web-1  |   at f",
	} {
		if got, _, _ := read(line); got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got, _, _ := read(strings.Repeat("x", 1<<20) + "\nnext\n"); len(got) != 2 || got[1] != "next" {
		t.Errorf("a long line gave %d", len(got))
	}
}

func TestWhatIsNoLog(t *testing.T) {
	for log, want := range map[string]string{
		"": "empty", "\t \n": "empty", "\x7fELF" + string(bytes.Repeat([]byte{0, 1, 'a'}, 50)): "binary",
		"\x1f\x8b\x08": "zcat", "PK\x03\x04": "unzip",
	} {
		if _, _, err := read(log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", log, err, want)
		}
	}
}

func TestAnyJobsFailureCounts(t *testing.T) {
	for log, want := range map[string]int{
		"Job succeeded\n": 0, "Job succeeded\nERROR: Job failed: exit code 2\nJob succeeded\n": 1, "text\n": -1,
		"##[error]Process completed with exit code 2.\n": 1,
	} {
		if _, got, _ := read(log); (got == nil) != (want < 0) || got != nil && *got != want {
			t.Errorf("%q: got %v, want %d", log, got, want)
		}
	}
}
