package hook

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

type object = map[string]any

func newHome(t *testing.T) *testenv.Home {
	home := testenv.NewHome(t)
	home.Enter()
	return home
}

// take reads an event of the Bash tool, which has some more fields.
func take(dir, line string, fields object) (finished, error) {
	e := object{"hook_event_name": afterUse, "tool_name": "Bash", "cwd": dir, "tool_input": object{"command": line}}
	maps.Copy(e, fields)
	text, _ := json.Marshal(e)
	return read(strings.NewReader(string(text)))
}

func passed(response object) object { return object{"tool_response": response} }

func failed(text string) object { return object{"hook_event_name": afterFailure, "error": text} }

func summary(command finished, err error) string {
	if err != nil {
		return err.Error()
	}
	code := "?"
	if command.ExitCode != nil {
		code = fmt.Sprint(*command.ExitCode)
	}
	if command.Unsure {
		code += " unsure"
	}
	return fmt.Sprintf("%s: %.80s", code, command.Output)
}

func TestClaudeCodesEvents(t *testing.T) {
	home := newHome(t)
	saved := home.Put("~/saved.txt", "one\ntwo\n")
	huge := home.Put("~/huge.txt", "one\n"+strings.Repeat("x", maxFileBytes))
	inFile := func(path string, size int) object {
		return passed(object{"stdout": "one\ntw", "persistedOutputPath": path, "persistedOutputSize": size})
	}
	none := errNoCommand.Error()
	for name, c := range map[string]struct {
		fields object
		want   string
	}{
		"a pass":           {passed(object{"stdout": "ok", "stderr": ""}), "0: ok"},
		"a silent pass":    {passed(object{"stdout": ""}), "0: "},
		"a failure":        {failed("Exit code 2\nbad"), "2: bad"},
		"a silent failure": {failed("Exit code 1"), "1: "},
		"no shell":         {failed("spawn bash ENOENT"), "? unsure: spawn bash ENOENT"},
		"a timeout":        {failed("Exit code 143\nCommand timed out after 2m 0s"), "143 unsure: Command timed out after 2m 0s"},
		"an abort":         {object{"hook_event_name": afterFailure, "error": "Exit code 1", "is_interrupt": true}, "1 unsure: "},
		"an interruption":  {passed(object{"stdout": "ok", "interrupted": true}), "? unsure: ok"},
		"grep's failure":   {passed(object{"stdout": "", "returnCodeInterpretation": "No matches found"}), "1: "},
		"a cut": {
			failed("Exit code 1\na\nkey=ab\n\n... [9 characters truncated] ...\n\nil.c:1: error\nb"),
			"1 unsure: a\n\n... [9 characters truncated] ...\n\nb",
		},
		"a full window":    {passed(object{"stdout": strings.Repeat("x", 30_000)}), "0 unsure: " + strings.Repeat("x", 80)},
		"a saved output":   {inFile(saved, 8), "0: one\ntwo\n"},
		"a shortened file": {inFile(saved, 99), "0 unsure: one\ntwo\n"},
		"a huge file":      {inFile(huge, 0), "0 unsure: one\n"},
		"a lost file":      {inFile(saved+".gone", 8), "0 unsure: one\n"},
		"an image":         {passed(object{"stdout": "data:image/png;base64,AAAA", "isImage": true}), "0 unsure: "},
		"a moved command":  {passed(object{"stdout": "", "backgroundTaskId": "b1"}), none},
		"a background one": {object{"tool_input": object{"command": "make", "run_in_background": true}}, none},
		"another tool":     {object{"tool_name": "Write", "tool_input": object{"command": 1}}, none},
		"another event":    {object{"hook_event_name": "PreToolUse"}, none},
		"no response":      {nil, "tool_response has no stdout"},
		"another response": {passed(object{"output": "ok"}), "tool_response has no stdout"},
		"no line":          {object{"tool_input": nil}, "tool_input has no command"},
		"no directory":     {object{"cwd": "work"}, "cwd is not an absolute path"},
	} {
		if got := summary(take(home.Work, "make", c.fields)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhereALineBegan(t *testing.T) {
	home := newHome(t)
	for _, dir := range []string{"web/src", "api", "shop/shop"} {
		home.Put(dir+"/file", "")
	}
	web := "'" + filepath.ToSlash(home.Path("web")) + "'"
	const reset = resetNotice + "/project"
	for _, c := range []struct{ line, now, notice, want string }{
		{"make", "web", "", "web web"},
		{"cd web && make", "web", "", ". web"},
		{"cd web && make", ".", "", ". web"},
		{"cd web/src; make # comment", "web/src", "", ". web/src"},
		{"make && cd web", "web", "", ". web"},
		{"(cd web && make)", ".", "", ". ."},
		{"cd web && make && cd ..", ".", "", ". ."},
		{"cd ../api && make", "api", "", "api api"},
		{"cd ../api && make", "web", "", "web api"},
		{"cd " + web + " && make", "web", "", "web web"},
		{"cd " + web + " && make", "api", reset, "api web"},
		{"make && cd " + web, "web", "", "unsure"},
		{"cd shop && make", "shop", "", "unsure"},
		{"cd .. && make", "web", "", "unsure"},
		{"cd ../api && make", "web", reset, "unsure"},
		{`cd "$DIR" && make`, "web", "", "unsure"},
		{"cd gone; make", ".", "", "unsure"},
	} {
		command, err := take(home.Path(c.now), c.line, passed(object{"stdout": "", "stderr": c.notice}))
		start, _ := filepath.Rel(home.Work, command.Cwd)
		end, _ := filepath.Rel(home.Work, command.DirAfter())
		got := filepath.ToSlash(start + " " + end)
		if command.Unsure {
			got = "unsure"
		}
		if got != c.want || err != nil {
			t.Errorf("%s, and then in %s: got %q, %v, want %q", c.line, c.now, got, err, c.want)
		}
	}
}

func TestCodexsEvents(t *testing.T) {
	home := newHome(t)
	home.Put("my web/file", "")
	started := time.Now().Add(-time.Minute).UnixMilli()
	entry := func(id, dir string, code int, output string) string {
		address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(home.Path(dir)), "/")}
		text, _ := json.Marshal(object{"type": "event_msg", "payload": object{
			"type": "item_completed", "started_at_ms": started, "item": object{
				"type": "CommandExecution", "id": id, "command": []string{"/bin/zsh", "-lc", "make"},
				"cwd": address.String(), "exit_code": code, "aggregated_output": output,
			},
		}})
		return string(text) + "\n"
	}
	const cut = "a\nb…9 tokens truncated…c\nd"
	whole := strings.Repeat("whole\n", 9)
	transcript := home.Put("~/rollout.jsonl", "not JSON, exec-1\n"+entry("exec-10", ".", 0, "")+
		entry("exec-1", "my web", 2, whole)+entry("ended", ".", -1, "")+entry("elsewhere", "gone", 0, ""))
	fromCall := func(id, output string) (finished, error) {
		return take(home.Work, "make", object{"tool_response": output, "tool_use_id": id, "transcript_path": transcript})
	}
	for _, c := range [][3]string{
		{"exec-1", cut, "2: " + whole},
		{"exec-10", cut, "0 unsure: a\n\n…9 tokens truncated…\n\nd"},
		{"exec-10", "ok", "0: ok"},
		{"ended", "ok", "? unsure: ok"},
		{"elsewhere", "ok", "0 unsure: ok"},
		{"unrecorded", "ok", "? unsure: ok"},
	} {
		if got := summary(fromCall(c[0], c[1])); got != c[2] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[2])
		}
	}
	got, _ := fromCall("exec-1", "")
	if got.Cwd != home.Path("my web") || got.Shell != "zsh" || got.StartedAt.UnixMilli() != started {
		t.Errorf("got %+v", got)
	}
}

func TestACutLeavesOnlyWholeLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := strings.Join(rapid.SliceOfN(rapid.StringMatching(`<[a-z ]{0,9}>`), 1, 9).Draw(t, "lines"), "\n")
		from := rapid.IntRange(0, len(whole)).Draw(t, "from")
		to := rapid.IntRange(from, len(whole)).Draw(t, "to")
		marker := rapid.SampledFrom([]string{
			"\n\n... [7 characters truncated] ...\n\n", "…7 chars truncated…", "\n... 7 bytes omitted ...\n",
		}).Draw(t, "marker")
		got, wasCut := withoutHalfLines(whole[:from] + marker + whole[to:])
		for line := range strings.SplitSeq(got, "\n") {
			isWhole := strings.HasPrefix(line, "<") && strings.HasSuffix(line, ">")
			if !wasCut || !isWhole && line != "" && line != strings.TrimSpace(marker) {
				t.Fatalf("got %q, %v", got, wasCut)
			}
		}
	})
}
