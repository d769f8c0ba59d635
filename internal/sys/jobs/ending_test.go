//go:build unix

package jobs

import (
	"maps"
	"slices"
	"testing"
)

// TestWhatACommandOwns has no tag, as on macOS, so that only the table decides.
func TestWhatACommandOwns(t *testing.T) {
	const shell, began = 10, 100
	all := table{}
	names := map[int]string{}
	add := func(name string, pid, parent, group, session int) {
		all[pid] = process{pid: pid, parent: parent, group: group, session: session, started: Moment{int64(pid), pid}}
		names[pid] = name
	}
	add("init", 1, 0, 1, 1)
	add("shell", shell, 1, shell, shell)
	add("earlier job", 20, shell, 20, shell)
	add("earlier daemon", 30, 1, 30, 30)
	add("program", 110, shell, 110, shell)
	add("its detached child", 111, 110, 111, 111)
	add("its orphan", 112, 1, 110, shell)
	add("the earlier job's child", 120, 20, 120, shell)
	add("the earlier job's orphan", 121, 1, 20, shell)
	add("the daemon's child", 130, 30, 30, 30)
	add("the daemon's orphan", 131, 1, 131, 131)

	ending := Job{shell: all[shell], since: Moment{time: began}}.Ending()
	owned := func(over bool) (found []string) {
		for _, pid := range slices.Sorted(maps.Keys(all)) {
			if ending.owns(all[pid], all, over) {
				found = append(found, names[pid])
				ending.seen[all[pid].started] = all[pid]
			}
		}
		return found
	}
	if got := owned(false); !slices.Equal(got, []string{"program", "its detached child", "its orphan"}) {
		t.Errorf("while it runs: %q", got)
	}

	delete(all, 110)
	add("its detached child", 111, 1, 111, 111)
	add("the next command", 140, shell, 140, shell)
	add("the next command's orphan", 141, 1, 140, shell)
	if got := owned(true); !slices.Equal(got, []string{"its detached child", "its orphan"}) {
		t.Errorf("once the shell is back at its prompt: %q", got)
	}
}
