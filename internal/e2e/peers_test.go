package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/footprint"
	"github.com/termlsp/termlsp/server/wire"
)

// peer is one way to do a piece of work. One without work is not installed.
type peer struct {
	name string
	work func()
}

// compare times the peers in turn, and prints a share of each one's sorted times: 0 is the best, 0.5 the median.
func compare(title string, rounds int, share float64, peers ...peer) {
	compareTidily(title, rounds, share, func() {}, peers...)
}

// compareTidily calls tidy, untimed, after each piece of work.
func compareTidily(title string, rounds int, share float64, tidy func(), peers ...peer) {
	times := make([][]time.Duration, len(peers))
	for range rounds {
		for i, p := range peers {
			if began := time.Now(); p.work != nil {
				p.work()
				times[i] = append(times[i], time.Since(began))
				tidy()
			}
		}
	}
	fmt.Println(title)
	for i, p := range peers {
		if slices.Sort(times[i]); p.work == nil {
			fmt.Printf("  %-26s not installed\n", p.name)
			continue
		}
		at := int(share * float64(rounds))
		fmt.Printf("  %-26s %10.3f ms %8.2f ×\n", p.name, times[i][at].Seconds()*1000, float64(times[i][at])/float64(times[0][at]))
	}
}

// typist starts a command on a PTY, and returns what enters a line and discards all up to the next prompt.
func typist(b *testing.B, cmd *exec.Cmd) func(line string, printed ...string) {
	if cmd.Err != nil {
		return nil
	}
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 24})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGHUP)
		master.Close()
		_ = cmd.Wait()
	})
	chunk := make([]byte, 64<<10)
	awaitTexts(b, master, chunk, ready)
	return func(line string, printed ...string) {
		fmt.Fprint(master, line+"\r")
		if len(printed) == 0 {
			printed = []string{"\n"}
		}
		awaitTexts(b, master, chunk, append(printed, ready)...)
	}
}

// awaitTexts reads through chunk until it has seen some short texts, in their order.
func awaitTexts(b *testing.B, master *os.File, chunk []byte, texts ...string) {
	const longest = 16
	for kept := 0; len(texts) > 0; {
		n, err := master.Read(chunk[kept:])
		if err != nil {
			b.Fatalf("no %q: %v", texts[0], err)
		}
		rest := chunk[:kept+n]
		for len(texts) > 0 && bytes.Contains(rest, []byte(texts[0])) {
			_, rest, _ = bytes.Cut(rest, []byte(texts[0]))
			texts = texts[1:]
		}
		kept = copy(chunk, rest[max(0, len(rest)-longest):])
	}
}

func entering(enter func(string, ...string), line string) func() {
	if enter == nil {
		return nil
	}
	return func() { enter(line) }
}

func peersHome(b *testing.B) *testenv.Home {
	home := testenv.NewHome(b)
	home.Put("~/.bashrc", "PS1='ready> '\n")
	home.Put("~/.zshrc", "PS1='ready> '\n")
	return home
}

func buildPeer(b *testing.B, name string) string {
	program := filepath.Join(b.TempDir(), name)
	if out, err := exec.Command("go", "build", "-o", program, "./testdata/peers/"+name).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// BenchmarkPeers measures termlsp beside its peers, in turn; docs/performance.md says how to run it.
func BenchmarkPeers(b *testing.B) {
	for _, part := range []struct {
		name string
		run  func(*testing.B)
	}{{"flood", floodPeers}, {"pane", panePeers}, {"first", firstPromptPeers}, {"prompt", promptPeers}, {"hint", hintPeers}, {"start", startPeers}, {"fix", fixPeers}, {"idle", idleWrapper}, {"scaling", scaling}} {
		b.Run(part.name, part.run)
	}
}

var floods = [][2]string{
	{"plain", "2026-01-01T10:00:%02d INFO request served path=/api/items/%d status=200 elapsed=12ms cache=miss\n"},
	{"coloured", "\x1b[2m10:00:%02d\x1b[0m \x1b[32m✓\x1b[0m \x1b[1;34mcompiled\x1b[0m src/module%d.ts \x1b[38;5;244m(12 ms)\x1b[0m\n"},
}

// flood returns 100 MB of lines in a format.
func flood(format string) string {
	var text strings.Builder
	for i := 0; text.Len() < 100e6; i++ {
		fmt.Fprintf(&text, format, i%60, i)
	}
	return text.String()
}

func inTmux(b *testing.B, home *testenv.Home) func(string, ...string) {
	return typist(b, home.Command("tmux", "-S", "../tmux", "-f", "/dev/null", "new", "bash", ";", "set", "destroy-unattached", "on"))
}

// floodInTmux returns what shows the file log in a tmux, or nil if there is no tmux.
func floodInTmux(b *testing.B, home *testenv.Home) func() {
	enter, round := inTmux(b, home), 0
	if enter == nil {
		return nil
	}
	return func() { // tmux repaints earlier prompts, so a word of each round's own marks the end.
		round++
		enter(fmt.Sprintf("cat log; echo END''%d", round), fmt.Sprint("END", round))
	}
}

func autostartPeersHome(b *testing.B) *testenv.Home {
	home := peersHome(b)
	home.Env = append(home.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	home.Put("~/.bashrc", `eval "$(termlsp autostart bash)"; PS1='ready> '`)
	return home
}

func panePeers(b *testing.B) {
	alone, dropped, followed := peersHome(b), peersHome(b), autostartPeersHome(b)
	dropped.Put("~/.bashrc", "tmux pipe-pane 'cat >/dev/null'; PS1='ready> '")
	newEditor(b, followed, nil)
	peers := []peer{
		{"tmux alone", floodInTmux(b, alone)}, {"piped to /dev/null", floodInTmux(b, dropped)},
		{"followed through its pipe", floodInTmux(b, followed)},
	}
	for _, kind := range floods {
		text := flood(kind[1])
		for _, home := range []*testenv.Home{alone, dropped, followed} {
			home.Put("log", text)
		}
		compare("100 MB in tmux, "+kind[0]+", median of 9", 9, 0.5, peers...)
	}
}

func firstPromptPeers(b *testing.B) {
	var cmd *exec.Cmd
	var master *os.File
	open := func(home *testenv.Home) func() {
		return func() {
			cmd = home.Command("bash")
			master, _ = pty.Start(cmd)
			awaitTexts(b, master, make([]byte, 4096), ready)
		}
	}
	end := func() {
		master.Close()
		_ = cmd.Wait()
	}
	compareTidily("a new terminal's first prompt, median of 100", 100, 0.5, end,
		peer{"bare bash", open(peersHome(b))}, peer{"with autostart", open(autostartPeersHome(b))})
}

func hintPeers(b *testing.B) {
	typo := func(enter func(string, ...string), answer string) func() {
		if round := 0; enter != nil { // tmux repaints earlier hints, so each round has its own.
			return func() {
				round++
				enter(fmt.Sprint("gerp x", round), strings.ReplaceAll(answer, "#", fmt.Sprint(round)))
			}
		}
		return nil
	}
	compare("the prompt after a typo, median of 200", 200, 0.5,
		peer{"bare bash", typo(typist(b, peersHome(b).Command("bash")), "found")},
		peer{"wrapped, with its hint", typo(typist(b, peersHome(b).Command(binary, "shell")), "grep x#")},
		peer{"in tmux, with its hint", typo(inTmux(b, autostartPeersHome(b)), "grep x#")})
}

func floodPeers(b *testing.B) {
	home := peersHome(b)
	node := home.Command("node", "missing")
	if script, _ := filepath.Abs("testdata/peers/xterm.js"); node.Err == nil {
		node.Args[1] = script
		_, node.Err = os.Stat("testdata/peers/node_modules/node-pty")
	}
	managed := newEditor(b, home, nil).open(object{"cols": 200, "rows": 24})
	bare, relay, ours, xterm := typist(b, home.Command("bash")), typist(b, home.Command(buildPeer(b, "relay"))), typist(b, home.Command(binary, "shell")), typist(b, node)
	tmux := floodInTmux(b, home)
	for _, kind := range floods {
		home.Put("log", flood(kind[1]))
		const line = "cat log"
		compare("100 MB, "+kind[0]+", best of 5", 5, 0,
			peer{"bare PTY", entering(bare, line)}, peer{"termlsp, managed", func() { managed.run(line) }},
			peer{"a relay that only copies", entering(relay, line)}, peer{"termlsp shell", entering(ours, line)},
			peer{"tmux", tmux}, peer{"node-pty and xterm.js", entering(xterm, line)})
	}
}

// vscodeScripts finds the shell scripts that come with code-server.
func vscodeScripts() (dir string) {
	program, err := exec.LookPath("code-server")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	for _, pattern := range []string{"../lib/vscode", "../share/*/lib/vscode", "../lib/*/lib/vscode"} {
		found, _ := filepath.Glob(filepath.Join(filepath.Dir(program), pattern, "out/vs/workbench/contrib/terminal/common/scripts"))
		if len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

func promptPeers(b *testing.B) {
	for name, script := range map[string]string{"bash": "shellIntegration-bash.sh", "zsh": "shellIntegration-rc.zsh"} {
		home, theirs := peersHome(b), peersHome(b)
		launch := call[wire.ObservedTerminal](newEditor(b, home, nil), wire.TerminalObserve, object{"shell": name}).Launch
		ours, vscode := home.Command(launch.Command, launch.Args...), theirs.Command(name)
		for variable, value := range launch.Env {
			ours.Env = append(ours.Env, variable+"="+value)
		}
		script = filepath.Join(vscodeScripts(), script)
		theirs.Put("~/."+name+"rc", "PS1='ready> '; TERM_PROGRAM=vscode; . '"+script+"'\n")
		_, vscode.Err = os.Stat(script)
		compare("a prompt in "+name+", median of 300", 300, 0.5, peer{"bare", entering(typist(b, home.Command(name)), "true")},
			peer{"termlsp's script", entering(typist(b, ours), "true")}, peer{"VS Code's script", entering(typist(b, vscode), "true")})
	}
}

func startPeers(b *testing.B) {
	home, empty := peersHome(b), buildPeer(b, "empty")
	const request = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`
	var cmd *exec.Cmd
	answer := func(program string, args ...string) func() {
		return func() {
			cmd = home.Command(program, args...)
			in, _ := cmd.StdinPipe()
			out, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				b.Fatal(err)
			}
			fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(request), request)
			if _, err := bufio.NewReader(out).ReadByte(); err != nil {
				b.Fatal(err)
			}
		}
	}
	end := func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	compareTidily("from the start to the first reply, median of 200", 200, 0.5, end, peer{"an empty Go program", answer(empty)}, peer{"termlsp --stdio", answer(binary, "--stdio")})
}

func fixPeers(b *testing.B) {
	home := peersHome(b)
	e := newEditor(b, home, nil)
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	ours := func() {
		report := object{"terminalId": id, "commandLine": "gerp x", "exitCode": 127, "output": "bash: gerp: command not found"}
		fixes := call[wire.FixesResult](e, wire.QuickFixProvide, object{"commandId": call[wire.Command](e, wire.TerminalReport, report).ID}).Fixes
		same(b, "the fix", fixes[0].TerminalCommand, "grep x")
	}
	theirs := func() {
		cmd := home.Command("thefuck", "--yes", "gerp", "x") // it only prints its fix
		if cmd.Stdout = io.Discard; cmd.Run() != nil {
			b.Fatal("thefuck has no fix")
		}
	}
	if home.Command("thefuck").Err != nil {
		theirs = nil
	}
	compare("a fix for `gerp x`, median of 15", 15, 0.5, peer{"termlsp, over JSON-RPC", ours}, peer{"thefuck", theirs})
}

func idleWrapper(b *testing.B) {
	cmd := peersHome(b).Command(binary, "shell")
	enter := typist(b, cmd)
	report := func(when string) {
		fmt.Printf("a wrapper %s: %.1f MiB resident, of which %.1f MiB its own\n", when, mebibytes(cmd.Process.Pid, "VmRSS"), mebibytes(cmd.Process.Pid, "RssAnon"))
	}
	hint := func() time.Duration {
		began := time.Now()
		enter("gerp x", "grep x")
		return time.Since(began)
	}
	time.Sleep(time.Second) // past the start's release of pages, which would also drop those that these lines use
	for _, line := range []string{"seq 100000", "gerp x", "true"} {
		enter(line)
	}
	const settling, watched = 5 * time.Second, 10 * time.Second // time is what is measured
	time.Sleep(settling)
	report("in use")
	inUse := hint()
	time.Sleep(footprint.Idle + settling)
	wakeUps := func() int { return procSum(cmd.Process.Pid, "task/*/status", "voluntary_ctxt_switches") }
	before := wakeUps()
	time.Sleep(watched)
	report(fmt.Sprintf("left idle, with %d wake-ups in %v", wakeUps()-before, watched))
	fmt.Printf("a failure and its hint: %v in use, %v after being idle\n", inUse, hint())
}
