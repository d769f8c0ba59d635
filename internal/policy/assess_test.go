package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Every line in this package's tests is only ever assessed.

type labelled struct {
	line, shell string
	levels      []string
}

func labelledLines(t testing.TB) (all []labelled) {
	text, err := os.ReadFile("testdata/lines.txt")
	if err != nil {
		t.Fatal(err)
	}
	var levels, shell string
	for line := range strings.SplitSeq(string(text), "\n") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			levels, shell, _ = strings.Cut(heading, " ")
		} else if line != "" && line[0] != '#' {
			all = append(all, labelled{strings.ReplaceAll(line, "⏎", "\n"), shell, strings.Split(levels, "|")})
		}
	}
	return all
}

func somewhere(t testing.TB) Request {
	home := t.TempDir()
	cwd := filepath.Join(home, "code", "project")
	if err := os.MkdirAll(filepath.Join(cwd, "src"), 0o700); err != nil {
		t.Fatal(err)
	}
	return Request{Home: home, Cwd: cwd}
}

func TestLines(t *testing.T) {
	request := somewhere(t)
	for _, c := range labelledLines(t) {
		request.Line, request.Shell = c.line, c.shell
		got := Assess(request)
		if !slices.Contains(c.levels, got.Risk.String()) {
			t.Errorf("%q is %v, want %v: %q", c.line, got.Risk, c.levels, got.Reasons)
		}
		if got.RequiresConfirmation != (got.Risk == record.HighRisk) || got.Risk > record.LowRisk && len(got.Reasons) == 0 {
			t.Errorf("%q: %+v", c.line, got)
		}
	}
}

// outcome is what a person would see happen.
func outcome(a record.Assessment) string {
	switch {
	case a.Risk == record.Blocked:
		return "refused"
	case a.RequiresConfirmation:
		return "asks"
	}
	return "runs"
}

func TestRules(t *testing.T) {
	request := somewhere(t)
	for _, c := range []struct {
		rules               Rules
		runs, asks, refused []string
	}{
		{
			rules:   Rules{Deny: []string{"touch", "git push", "npm i -g"}},
			runs:    []string{"touchy", "echo touch", "git commit -m push", "git pushy", "npm i x", "command -v touch"},
			asks:    []string{"git $X", "npm $X -g"},
			refused: []string{"true && env touch a", "/bin/t'ouch' a", "git -C x push", "sh -c 'git push'", "echo $(touch a)", "npm i x -g", "ls | xargs touch"},
		},
		{
			rules: Rules{Allow: []string{"rm", "git push", "sudo apt-get", "env", "tee"}},
			runs:  []string{"rm a", "/bin/rm a && ls", "timeout 5 rm a", "git -C x push -f", "sudo apt-get remove x", "sh -c 'rm a'"},
			asks: []string{
				"rm a; kill 1", "rm $(kill 1)", "rm a > ~/.bashrc", "sudo rm a", "./rm a", "rm $X", "rm .termlsp.toml", "env kill 1",
				"LD_PRELOAD=x rm a", "env LD_PRELOAD=x rm a", "git -c core.sshCommand=x push", "git reset --hard push", "sudo kill 1",
			},
			refused: []string{"rm -rf /", "tee /etc/hosts"},
		},
		{
			rules:   Rules{Allow: []string{"git", "ls"}, Ask: []string{"git log"}, Deny: []string{"ls -R"}},
			runs:    []string{"git clean -f"},
			asks:    []string{"git --no-pager log"},
			refused: []string{"ls -lR"},
		},
		{rules: Rules{Confirm: "medium", Allow: []string{"make"}}, runs: []string{"ls", "make"}, asks: []string{"make > log", "touch a", "CC=x make"}},
		{rules: Rules{Confirm: "low", Allow: []string{"pwd"}}, runs: []string{"pwd"}, asks: []string{"ls", "pwd; git status", "x=1", "pwd; cd a"}},
		{rules: Rules{Confirm: "nonsense"}, asks: []string{"ls"}},
	} {
		for want, lines := range map[string][]string{"runs": c.runs, "asks": c.asks, "refused": c.refused} {
			for _, line := range lines {
				request.Line, request.Rules = line, c.rules
				if got := Assess(request); outcome(got) != want {
					t.Errorf("under %+v, %q: %s, want %s: %q", c.rules, line, outcome(got), want, got.Reasons)
				}
			}
		}
	}
}

func TestDirectoryAndEnvironment(t *testing.T) {
	base := somewhere(t)
	for name, target := range map[string]string{"system": "/etc", "notes": filepath.Join(base.Home, ".bashrc")} {
		if err := os.Symlink(target, filepath.Join(base.Cwd, name)); err != nil {
			t.Skip(err)
		}
	}
	runtime := t.TempDir()
	t.Setenv("TERMLSP_RUNTIME_DIR", runtime)
	for _, c := range []struct{ cwd, env, line, want string }{
		{cwd: "/etc", line: "ls", want: "refused"},
		{cwd: "/", line: "ls", want: "refused"},
		{cwd: base.Cwd + "/system", line: "ls", want: "refused"},
		{cwd: "/etcetera", line: "make", want: "runs"},
		{cwd: "/var/tmp/a", line: "make", want: "runs"},
		{cwd: "/root", line: "make", want: "runs"},
		{cwd: "/usr/src/app", line: "make", want: "runs"},
		{cwd: base.Home, line: "rm -rf .", want: "refused"},
		{line: "cd system && ls", want: "runs"},
		{line: "cd system && make", want: "refused"},
		{line: "(cd /etc); touch a", want: "runs"},
		{line: "cd ~; cd missing; touch .bashrc", want: "asks"},
		{line: "echo x > system/new", want: "refused"},
		{line: "echo x > notes", want: "asks"},
		{line: "touch " + runtime + "/a", want: "asks"},
		{env: "BASH_ENV=x", line: "ls", want: "asks"},
		{env: "GIT_EXTERNAL_DIFF=x", line: "git diff", want: "asks"},
		{env: "OUT=/etc/hosts", line: "echo > $OUT", want: "refused"},
		{env: "DEBUG=1", line: "make", want: "runs"},
	} {
		request := Request{Line: c.line, Home: base.Home, Cwd: cmp.Or(c.cwd, base.Cwd), Env: strings.Fields(c.env)}
		if got := Assess(request); outcome(got) != c.want {
			t.Errorf("%+v: %s: %q", c, outcome(got), got.Reasons)
		}
	}
}

func TestGravestReasonIsFirst(t *testing.T) {
	got := Assess(Request{Line: "ls; make; git push -f; echo > /etc/hosts"}).Reasons
	want := []string{"system-file: changes system files (/etc/hosts)", "discard: discards work or rewrites history (git push)"}
	if len(got) < 3 || !slices.Equal(got[:2], want) {
		t.Errorf("got %q", got)
	}
}

// TestLargeLines checks that neither size nor shape hides a command or takes long.
func TestLargeLines(t *testing.T) {
	const size = 100_000
	fill := func(text string) string { return strings.Repeat(text, size/len(text)) }
	for name, line := range map[string]string{
		"word": "echo " + fill("x"), "words": "cat " + fill("a/b "), "chain": fill("ls && ") + "ls", "pipes": fill("ls | ") + "ls",
		"heredoc": "cat > a <<E\n" + fill("some $text\n") + "E", "parentheses": fill("( ") + "ls" + fill(" )"),
		"substitutions": fill("echo $(") + strings.Repeat(")", size/7), "braces": "echo " + fill("{a,b}"), "doubling": "a=x;" + fill("a=$a$a;") + "ls",
		"wrappers": fill("env ") + "ls", "cd": fill("cd a;") + "ls", "path": "cat " + fill("a/../"), "parts": "echo " + fill("a''"),
		"options": "git " + fill("-x push "), "loops": fill("for a in b c;do ") + "ls" + strings.Repeat(";done", size/16), "find": "find " + fill("-delete "),
		"copies": "cp " + fill("a "), "curl": "curl " + fill("a://b "), "evals": fill("eval "), "sed": "sed '" + fill("b;") + "'", "unknown": "tool " + fill("a "),
	} {
		start := time.Now()
		if got := Assess(Request{Line: line + "\nrm a"}); got.Risk < record.HighRisk {
			t.Errorf("%s: %v", name, got)
		}
		if took := time.Since(start); took > 10*time.Second {
			t.Errorf("%s took %v", name, took)
		} else {
			t.Log(name, took)
		}
	}
}

func FuzzAssess(f *testing.F) {
	for i, c := range labelledLines(f) {
		f.Add(c.line, uint8(i))
	}
	f.Fuzz(func(t *testing.T, line string, n uint8) {
		shells := []string{"bash", "zsh", "sh", "fish", "pwsh"}
		request := Request{Line: line, Shell: shells[int(n)%len(shells)]}
		plain := Assess(request)
		if plain.Risk > record.LowRisk && len(plain.Reasons) == 0 || slices.ContainsFunc(plain.Reasons, func(reason string) bool { return strings.ContainsFunc(reason, isHidden) }) {
			t.Errorf("reasons: %q", plain.Reasons)
		}
		if Unfinished(line, request.Shell) != nil && MayRunUnseen(request, "") {
			t.Error("an unfinished line may run")
		}
		_, _ = Statements(line, request.Shell)
		request.Rules = Rules{Allow: []string{"rm", "git push"}, Deny: []string{"ls -l"}}
		if ruled := Assess(request); ruled.Risk < plain.Risk {
			t.Errorf("rules lowered %v to %v", plain.Risk, ruled.Risk)
		}
		request.Line = "rm a\n" + line
		if Assess(request).Risk < record.HighRisk {
			t.Error("what follows a command hid it")
		}
	})
}

func BenchmarkAssess(b *testing.B) {
	request := somewhere(b)
	for name, line := range map[string]string{
		"ordinary": "cd src && go test ./... 2>&1 | tee out.log",
		"100KB":    "cat > a.txt <<'E'\n" + strings.Repeat("some text\n", 10_000) + "E",
	} {
		b.Run(name, func(b *testing.B) {
			for request.Line = line; b.Loop(); {
				Assess(request)
			}
		})
	}
}
