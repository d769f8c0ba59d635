package proc

import (
	"encoding/binary"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// procArgs lays out what macOS gives for kern.procargs2.
func procArgs(program string, padding int, args, env []string) []byte {
	raw := binary.NativeEndian.AppendUint32(nil, uint32(len(args)))
	raw = append(raw, program+strings.Repeat("\x00", 1+padding)...)
	for _, text := range slices.Concat(args, env) {
		raw = append(raw, text+"\x00"...)
	}
	if len(env) > 0 { // Where the environment is hidden, nothing follows the arguments.
		raw = append(raw, "\x00\x00ptr_munge=\x00main_stack=\x00"...)
	}
	return raw
}

func TestWhatMacOSTellsIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		args := append([]string{"-zsh"}, rapid.SliceOf(rapid.StringMatching(`[-a-z =]*`)).Draw(t, "args")...)
		env := rapid.SliceOf(rapid.StringMatching(`[A-Z]+=[a-z =]*`)).Draw(t, "env")
		raw := procArgs("/bin/zsh", rapid.IntRange(0, 7).Draw(t, "padding"), args, env)
		got := parseProcArgs(raw)
		if got.Program != "/bin/zsh" || !slices.Equal(got.Args, args) || !slices.Equal(got.Env, env) {
			t.Fatalf("got %#v", got)
		}
		parseProcArgs(raw[:rapid.IntRange(0, len(raw)).Draw(t, "cut")]) // It must not panic.
	})
}

func TestAChildsStartAndEndAreKnown(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows the environment of its own programs")
	}
	child := exec.Command("sh", "-c", "echo; read -r _", "")
	child.Env = []string{"A=b c"}
	in, _ := child.StdinPipe()
	out, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer child.Wait() //nolint:errcheck // it fails at the end of its input
	_, _ = out.Read(make([]byte, 1))
	origin := OriginOf(child.Process.Pid)
	if origin.Parent != os.Getpid() || !slices.Equal(origin.Args, child.Args) || origin.Getenv("A") != "b c" {
		t.Errorf("got %+v", origin)
	}
	ended := Ended(child.Process.Pid)
	select {
	case <-ended:
		t.Error("it has not ended yet")
	default:
	}
	in.Close()
	<-ended
}
