package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestAPreexecHookGetsTheFirstCommand(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, _, program string) {
		for _, kind := range []string{"managed", "wrapped", "piped"} {
			play(t, "testdata/bash/preexec-installed-at-first-prompt.txtar", program, kind)
		}
	})
}

func TestTheKeyUnderBle(t *testing.T) {
	t.Parallel()
	imitation, err := txtar.ParseFile("testdata/shells/bash-ble.txtar")
	if err != nil {
		t.Fatal(err)
	}
	start := func(binding string) *pane {
		home := promptHome(t, nil, "")
		home.Put("~/.bashrc", binding+"\n"+string(imitation.Files[0].Data))
		return wrapped(t, home, "--shell", testenv.Need(t, "bash"))
	}
	p := start("")
	p.enter("cta notes.txt", "[ble: exit 127]", "fix: cat notes.txt  Ctrl-G")
	p.keys("\a")
	p.ends(ready + " cat notes.txt")

	p = start(`ble_key="-x C-g 'my own'"`)
	p.enter("cta notes.txt", "fix: cat notes.txt  termlsp fix")

	home := promptHome(t, nil, "")
	home.Put("~/.bashrc", string(imitation.Files[0].Data))
	p = piped(t, home, testenv.Need(t, "bash"))
	p.enter("cta notes.txt", "fix: cat notes.txt  Ctrl-G")
	p.keys("\a\r") // The imitation reads whole lines.
	p.ends(ready + " cat notes.txt")
	p.enter("; echo \"$ble_bound\"", "-m emacs -f C-g bell", "[ble: EOF]")
}

func TestEnterKeepsOutputThatHasNoFinalNewline(t *testing.T) {
	inEachWay(t, "bash", func(t *testing.T, _ string, start starter) {
		p := start(promptHome(t, nil, ""))
		p.enter("printf %s un ended", "unended")
		p.enter("echo next", "unended", ready+" echo next", "next")
		p.enter("true", "next", ready+" true")
		holds(t, p.screen(), "\nnext\n"+ready+" true\n"+ready)
	})
}

// In bash 3.2, starship sets a DEBUG trap, and so does termlsp.
func TestAnAgentsCommandRunsOnceUnderStarship(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, _, program string) {
		testenv.Need(t, "starship")
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "SHELL="+program, "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
		home.Put("~/.bashrc", `eval "$(starship init bash)"`)
		agent := newAgent(t, home, nil)
		same(t, "output of a silent command", agent.prints("echo ran >>log"), "")
		same(t, "output of a silent subshell", agent.prints("(echo ran >>log)"), "")
		same(t, "runs", agent.prints("cat log"), "ran\nran")
	})
}

func TestDoctorNoticesWrongRecords(t *testing.T) {
	t.Parallel()
	for rc, want := range map[string]string{
		"readonly PS0": "a silent command has no record",
		`trap '[[ $BASH_COMMAND != true ]] || echo traced' DEBUG`: `a hook's text gets into commands' output: "traced"`,
	} {
		home := testenv.NewHome(t)
		only := filepath.Dir(home.Put("bin/.keep", ""))
		if err := os.Symlink(testenv.Need(t, "bash"), filepath.Join(only, "bash")); err != nil {
			t.Fatal(err)
		}
		home.Env = append(home.Env, "PATH="+only)
		home.Put("~/.bashrc", rc)
		got := cli(t, home, "", "doctor", "--timeout", testTimeout.String())
		same(t, "exit code with "+rc, got.code, 1)
		holds(t, got.stdout, "✗ bash", want)
	}
}

func TestEnterShowsEachLineOnceWhateverReadlineKnows(t *testing.T) {
	t.Parallel()
	for term, inputrc := range map[string]string{"xterm-unheard-of": "", "xterm": "set enable-bracketed-paste off"} {
		home := autostartHome(t, "bash")
		home.Put("~/.inputrc", inputrc)
		editor := newEditor(t, home, nil)
		p := window(t, home, "TERM="+term, testenv.Need(t, "bash"))
		const line, setting = "bind -v | grep paste", "set enable-bracketed-paste off"
		p.enter("echo one", "one")
		p.enter("TERM=xterm; echo two", "two")
		p.enter(line, setting)
		want := strings.Join([]string{"", "echo one one", "TERM=xterm; echo two two", line + " " + setting, ""}, " "+ready+" ")
		same(t, "the screen", strings.Fields(p.screen()), strings.Fields(want))
		same(t, "the record", editor.awaitRecord(line).Output, setting)
	}
}
