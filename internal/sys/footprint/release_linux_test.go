package footprint

import (
	"fmt"
	"os"
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileStillHoldsAreReleased(t *testing.T) {
	mapping := func(span, mode, file string, anonymous, swap int) string {
		return fmt.Sprintf("%s %s 00000000 fe:00 12   %s\nRss: 8 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd\n", span, mode, file, anonymous, swap)
	}
	smaps := mapping("1000-2000", "r-xp", "/my bin/t", 0, 0) + mapping("2000-3000", "r--p", "/my bin/t", 4, 0) + mapping("3000-4000", "r--p", "/my bin/t", 0, 4) +
		mapping("4000-5000", "rw-p", "/my bin/t", 0, 0) + mapping("5000-6000", "r--p", "", 0, 0) + mapping("6000-7000", "r--p", "/lib/c.so", 0, 0)
	if got := cleanMappings(smaps, "/my bin/t"); !slices.Equal(got, [][2]uintptr{{0x1000, 0x2000}}) {
		t.Errorf("got %x", got)
	}
	program, _ := os.Executable()
	own, _ := os.ReadFile("/proc/self/smaps")
	if releaseProgram(); len(cleanMappings(string(own), program)) == 0 {
		t.Error("this program's own code is not found")
	}
}
