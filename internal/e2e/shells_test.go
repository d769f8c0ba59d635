package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
	"github.com/termlsp/termlsp/shellint"
)

// programs lists a shell's builds: the one on PATH, and those in TERMLSP_TEST_SHELLS.
func programs(name string) []string {
	all := []string{name}
	for _, path := range filepath.SplitList(os.Getenv("TERMLSP_TEST_SHELLS")) {
		if shellint.Name(path) == name {
			all = append(all, path)
		}
	}
	return all
}

// TestShells plays each file of testdata/shells; the README there gives the format.
func TestShells(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/shells/*.txtar")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		shells, _, _ := strings.Cut(name, "-")
		for shellName := range strings.SplitSeq(shells, "+") {
			for i, program := range programs(shellName) {
				for _, kind := range []string{"managed", "wrapped", "piped"} {
					if kind == "piped" && !shellint.Find(shellName).HasAutostart() {
						continue
					}
					t.Run(fmt.Sprintf("%s/%s#%d/%s", name, shellName, i, kind), func(t *testing.T) {
						t.Parallel()
						play(t, file, testenv.Need(t, program), kind)
					})
				}
			}
		}
	}
}

func play(t *testing.T, file, program, kind string) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "SHELL="+program, "PATH="+filepath.Dir(binary)+":"+filepath.Dir(program)+":"+os.Getenv("PATH"))
	home.Put("~/.zshrc", "")
	for _, f := range archive.Files {
		home.Put(f.Name, string(f.Data))
	}
	if name := shellint.Name(program); kind == "piped" {
		rc := rcFiles[name]
		for _, f := range archive.Files {
			if filepath.Base(f.Name) == filepath.Base(rc) { // The case may have moved it.
				rc = f.Name
			}
		}
		addAutostart(home, name, rc)
	}
	p := player{shell: shell{editor: newEditor(t, home, nil)}, program: program, kind: kind, create: object{"shell": filepath.Base(program), "cols": 80, "rows": 24}}
	for line := range strings.Lines(string(archive.Comment)) {
		if line = strings.TrimSuffix(line, "\n"); line != "" && line[0] != '#' && !p.step(strings.Cut(line, " ")) {
			break
		}
	}
	p.checkOutput()
	same(t, "commands recorded", len(p.executed()), p.count)
	same(t, "commands started", len(seen[wire.Command](p.editor, wire.TerminalDidStartCommand)), p.count)
}

type player struct {
	shell
	program string
	kind    string
	create  object
	count   int // of records so far
	last    wire.Command
	output  []string // what it should have printed
	checked bool
}

func (p *player) unquote(text string) string {
	unquoted, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	if err != nil {
		p.t.Fatalf("%s: %v", text, err)
	}
	return unquoted
}

// step reports whether the rest of the case applies to this shell.
func (p *player) step(verb, text string, _ bool) bool {
	switch verb {
	case "need":
		if _, err := os.Stat(text); err != nil || !filepath.IsAbs(text) {
			testenv.Need(p.t, text)
		}
	case "bash":
		version, _ := p.home.Command(p.program, "-c", "echo $BASH_VERSION").Output()
		return len(version) < 2 || string(version) >= text
	case "args":
		p.create["args"] = strings.Fields(text)
	case "$":
		p.press(text + "\r")
		p.record(text)
	case "keys":
		p.press(p.unquote(text))
	case "see":
		until(p.t, text, func() bool { return strings.HasSuffix(p.text(), p.unquote(text)) })
	case "prompt":
		p.await("the last prompt's data", p.hasPromptedSinceOutput)
		before := p.prompts()
		p.press(p.unquote(text))
		p.await("new prompt", func() bool { return p.prompts() > before })
	case "record":
		p.record(p.unquote(text))
	case "exit":
		p.exit(text)
	case ">":
		p.output = append(p.output, text)
	case "~":
		holds(p.t, p.last.Output, text)
		p.checked = true
	case "cwd":
		same(p.t, "cwd of "+p.last.CommandLine, p.last.Cwd, p.home.Path(text))
	default:
		p.t.Fatalf("unknown step %q", verb)
	}
	return true
}

func (p *player) press(keys string) {
	if p.id == "" {
		p.start()
		p.do(wire.TerminalSubscribe, object{"terminalId": p.id})
	}
	p.checkOutput()
	p.write(keys)
}

func (p *player) start() {
	if p.kind == "managed" {
		p.shell = p.open(p.create)
		return
	}
	name := filepath.Base(p.program)
	command := []string{binary, "shell", "--shell", name, "--"}
	if p.kind == "piped" {
		command = []string{name}
	}
	args, _ := p.create["args"].([]string)
	p.launches()
	newPane(p.t, p.home, append(command, args...)...)
	p.shell = p.linked()
}

// prompts counts the prompts that have been drawn whole.
func (p *player) prompts() (count int) {
	raw, _, _ := p.data()
	for _, prompt := range strings.Split(string(raw), "\x1b]633;A\a")[1:] {
		if strings.Contains(prompt, "\x1b]633;B\a") {
			count++
		}
	}
	return count
}

// hasPromptedSinceOutput is needed since data comes in batches, and so may come later than the news of a prompt.
func (p *player) hasPromptedSinceOutput() bool {
	raw, _, _ := p.data()
	return strings.LastIndex(string(raw), "\x1b]633;B\a") >= strings.LastIndex(string(raw), "\x1b]633;C")
}

func (p *player) record(line string) {
	p.checkOutput()
	p.await("record of "+line, func() bool { return len(p.executed()) > p.count })
	p.last, p.output, p.checked = p.executed()[p.count], nil, false
	p.count++
	same(p.t, "command line", p.last.CommandLine, line)
	same(p.t, "trust in "+line, p.last.Trusted, true)
	p.awaitPrompt()
}

func (p *player) exit(want string) {
	got := "null"
	if p.last.ExitCode != nil {
		got = strconv.Itoa(*p.last.ExitCode)
	}
	if !slices.Contains(strings.Fields(want), got) {
		p.t.Errorf("exit code of %s: got %s, want %s", p.last.CommandLine, got, want)
	}
	p.last.ExitCode = new(0)
}

// checkOutput ends the checks of a record. What a case leaves unsaid is no output and exit code 0.
func (p *player) checkOutput() {
	if p.last.ID == "" {
		return
	}
	if p.exit("0"); !p.checked {
		same(p.t, "output of "+p.last.CommandLine, p.last.Output, strings.Join(p.output, "\n"))
	}
	p.last = wire.Command{}
}
