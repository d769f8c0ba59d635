package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/tty"
)

func TestFullScreenProgramsAndJobControl(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, _, program string) {
		testenv.Need(t, "vim.tiny")
		testenv.Need(t, "less")
		home := promptHome(t, nil, "")
		home.Put("sub/long", strings.Repeat("a line\n", 100)+"the last line\n")
		p := wrapped(t, home, "--shell", program)
		p.keys("vim.tiny -u NONE -N notes.txt\r")
		p.shows("the notes\n~")
		p.keys("\x1a")
		p.ends(ready)
		p.keys("fg\r")
		p.shows("the notes\n~")
		p.keys("Aé, edited\x0f:wq\r")
		p.ends(ready)
		p.enter("cat notes.txt", "the notesé, edited")

		p.enter("cd sub", "cd sub")
		same(t, "the pane's directory", p.tmux("display", "-p", "#{pane_current_path}"), home.Path("sub"))
		p.keys("less long\r")
		p.ends("a line", "long")
		p.keys("G")
		p.ends("the last line", "(END)")
		p.keys("q")
		p.ends("less long", ready)

		p.tmux("resize-window", "-x", "91", "-y", "33")
		p.enter(`sh -c 'until [ "$(stty size)" = "33 91" ]; do sleep 0.01; done; echo resized'`, "resized")
		p.tmux("set-buffer", "echo one\necho two")
		p.tmux("paste-buffer", "-p")
		if version, _ := home.Command(program, "-c", "echo $BASH_VERSION").Output(); !strings.HasPrefix(string(version), "4") {
			p.ends("echo one", "echo two")
			p.enter("", "one", "two")
		}
	})
}

func TestTheTerminalIsRestoredOnEveryExit(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	p := newPane(t, home, "PS1=outer> ", "bash", "--norc")
	p.ends("outer>")
	p.keys("stty erase ^H -ixon; stty -g > before\r")
	for leave, code := range map[string]int{"exit 5": 5, "kill -TERM $PPID; sleep 60": 143, `printf '\033[?1049h'; kill -KILL $$`: 137} {
		p.keys("clear; termlsp shell; echo code $?; stty -g | cmp - before && echo restored\r")
		p.ends(ready)
		p.enter("stty -g | cmp - before && echo inherited", "inherited")
		p.keys(leave + "\r")
		p.ends(fmt.Sprint("code ", code), "restored", "outer>")
		same(t, "on the alternate screen", p.tmux("display", "-p", "#{alternate_on}"), "0")
	}
	p.keys("termlsp shell\r")
	p.ends(ready)
	p.keys("suspend\r")
	p.ends("termlsp shell", "outer>")
	p.keys("fg\r")
	p.ends(ready)
	p.enter("termlsp shell", "already")
}

func TestOneLineInAnRcFile(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		rc, line := "~/."+name+"rc", `eval "$(termlsp autostart `+name+`)"`
		if name == "fish" {
			rc, line = "~/.config/fish/config.fish", "termlsp autostart fish | source"
		}
		home.Put(rc, line+"\n"+home.Read(rc))
		home.Put("script", "echo the file runs")
		p := newPane(t, home, "sh", "-c", `"$0" -i script; echo and ends; read -r _`, program)
		p.ends("the file runs", "and ends")

		p = newPane(t, home, program)
		p.ends(ready)
		p.enter("ehco wrapped", "fix: echo wrapped Ctrl-G")
		p.enter(program+" -ic 'echo a script runs'", "a script runs")
		p.enter(program, program)
		p.enter(`sh -c 'ps -o comm= -p $(ps -o ppid= -p $PPID)'`, name)

		p = newPane(t, home, "TERMLSP_RUNTIME_DIR=/dev/null/x", program)
		p.ends(ready)
		same(t, "lines on why", strings.Count(p.screen(), "termlsp: starting a plain shell"), 1)
		p.enter("echo plain", "plain")
	})
}

func TestAnUnguardedExecDoesNotLoop(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("~/.bashrc", "exec termlsp shell")
	p := newPane(t, home, "bash")
	p.shows("termlsp autostart")
	p.keys("echo $((6 * 7))\r")
	p.shows("42")
}

// bare starts a program on a PTY with no emulator, and returns a way to read up to a text.
func bare(t testing.TB, home *testenv.Home, program string, args ...string) (keys io.Writer, upTo func(string) string) {
	cmd := home.Command(program, args...)
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGHUP)
		go io.Copy(io.Discard, master) //nolint:errcheck // it ends with the PTY
		_ = cmd.Wait()
		master.Close()
	})
	screen := bufio.NewReader(master)
	return master, func(text string) string {
		var seen strings.Builder
		for !strings.HasSuffix(seen.String(), text) {
			more, err := screen.ReadString(text[len(text)-1])
			if seen.WriteString(more); err != nil {
				t.Fatalf("no %q in %q", text, &seen)
			}
		}
		return seen.String()
	}
}

func TestBytesAndMarksForTheOuterTerminal(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	var all []byte
	for b := range 256 {
		all = append(all, byte(b))
	}
	payload := strings.ReplaceAll(string(all), "\n", "") + "\x1b]133;P;k=v\a\x1b]52;c;eA==\x1b\\"
	home.Put("sub dir/bytes", payload)
	host, _ := os.Hostname()

	keys, upTo := bare(t, home, binary, "shell")
	upTo("\x1b]133;A\a")
	upTo("ready> \x1b]133;B\a")
	fmt.Fprint(keys, "cd 'sub dir'; cat bytes; (exit 3)\r")
	upTo("\x1b]133;C\a")
	same(t, "between the marks", upTo("\x1b]133;D;3\a"), payload+"\x1b]7;file://"+host+home.Work+"/sub%20dir\a\x1b]133;D;3\a")

	home.Env = append(home.Env, "VSCODE_NONCE=theirs")
	keys, upTo = bare(t, home, binary, "shell")
	upTo("\x1b]633;B\a")
	fmt.Fprint(keys, "echo \"[$VSCODE_NONCE]\"; true\r")
	shown := upTo("\x1b]633;D;0\a")
	holds(t, shown, "\x1b]633;E;echo \"[$VSCODE_NONCE]\"\\x3b true;theirs\a\x1b]633;C\a[]")
	lacks(t, shown, "133;", ";n=")

	home.Env = append(home.Env, "TERM=eterm-color")
	keys, upTo = bare(t, home, binary, "shell")
	shown = upTo("ready> ")
	fmt.Fprint(keys, "cd 'sub dir'; echo $((1+1))done\r")
	lacks(t, shown+upTo("2done")+upTo("ready> "), "\x1b]")
}

// BenchmarkEcho times a key's way to the shell's editor and back.
func BenchmarkEcho(b *testing.B) {
	for name, command := range map[string][]string{
		"bare":    {"bash"},
		"termlsp": {binary, "shell"},
		"tmux":    {"tmux", "-S", "../tmux", "-f", "/dev/null", "new", "bash", ";", "set", "destroy-unattached", "on"},
	} {
		b.Run(name, func(b *testing.B) {
			home := testenv.NewHome(b)
			home.Put("~/.bashrc", "PS1='ready> '\n")
			keys, upTo := bare(b, home, testenv.Need(b, command[0]), command[1:]...)
			upTo(ready)
			for typed := 0; b.Loop(); typed++ {
				if typed%100 == 99 {
					b.StopTimer()
					fmt.Fprint(keys, "\x15: "+strconv.Itoa(typed)+"~")
					upTo("~")
					b.StartTimer()
				}
				fmt.Fprint(keys, "z")
				upTo("z")
			}
		})
	}
}

func TestATerminalThatGuardsPasswordsSeesThePrompt(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("ask", `stty -echo; trap 'stty echo; echo gave up; exit' INT; printf 'Password: '; read -r word; stty echo; echo "[$word]"`)
	p := newPane(t, home, "TERM_PROGRAM=ghostty", binary, "shell")
	p.ends(ready)
	isSecret := func() bool {
		_, secret := tty.Input(p.get("pane_tty"))
		return secret
	}
	for keys, want := range map[string]string{"openx\x7f sesame\r": "[open sesame]", "open\x03": "gave up", "\x04": "[]"} {
		p.keys("clear; sh ask\r")
		until(t, "the modes of a password prompt", isSecret)
		p.keys(keys)
		p.ends(want, ready)
		same(t, "the modes stay", isSecret(), false)
	}
}
