package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// filesBeside returns the contents of a database and of all else in its directory. The -shm file is only memory that
// readers share, so its presence is all that counts.
func filesBeside(path string) map[string]string {
	files := map[string]string{}
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		var content []byte
		if !strings.HasSuffix(entry.Name(), "-shm") {
			content, _ = os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		}
		files[entry.Name()] = string(content)
	}
	return files
}

// checked runs Check, and fails if that changes a file.
func checked(t *testing.T, path string) (int, error) {
	t.Helper()
	before := filesBeside(path)
	commands, err := Check(t.Context(), path)
	after := filesBeside(path)
	same(t, "the number of files", len(after), len(before))
	for name, content := range before {
		same(t, name+" is unchanged", after[name] == content, true)
	}
	return commands, err
}

// withCommands returns a store that has written some commands, and is still open.
func withCommands(t *testing.T, count int) *fixture {
	f := newFixture(t)
	for i := range count {
		f.Add(given(ran(fmt.Sprint("make target", i), 2, fmt.Sprint("no rule for target", i)), true), 0)
	}
	f.Flush(t.Context())
	return f
}

func TestCheckFindsEachFault(t *testing.T) {
	t.Parallel()
	const pageSize = 4096
	edit := func(change func(content []byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			content, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, change(content), 0o600))
		}
	}
	run := func(statements string) func(*testing.T, string) {
		return func(t *testing.T, path string) { execute(t, path, statements) }
	}
	sound := withCommands(t, 200)
	sound.Close(testTimeout)
	content, err := os.ReadFile(sound.path)
	must(t, err)
	const corrupt, outOfStep = "it is corrupt; move it away", "does not match its commands; move it away"
	for name, c := range map[string]struct {
		spoil func(t *testing.T, path string)
		want  string
	}{
		"garbage":   {edit(func([]byte) []byte { return bytes.Repeat([]byte("garbage"), 999) }), corrupt},
		"cut short": {edit(func(content []byte) []byte { return content[:len(content)/2] }), corrupt},
		"a page of old commands wiped": {edit(func(content []byte) []byte {
			page := bytes.Index(content, []byte("make target100")) / pageSize * pageSize
			clear(content[page : page+pageSize])
			return content
		}), corrupt},
		"an index that disagrees": {edit(func(content []byte) []byte {
			return bytes.Replace(content, []byte("make target100bash/p"), []byte("make target100bash/q"), 1)
		}), corrupt},
		"the search's terms":       {run(`UPDATE search_data SET block = zeroblob(99) WHERE id > 10`), corrupt},
		"the search's structure":   {run(`UPDATE search_data SET block = x'ffffffffffffff' WHERE id = 10`), corrupt},
		"the search's settings":    {run(`DELETE FROM search_config`), corrupt},
		"no search index":          {run(`DROP TABLE search`), corrupt},
		"an emptied search index":  {run(`INSERT INTO search (search) VALUES ('delete-all')`), outOfStep},
		"commands deleted by hand": {run(`DELETE FROM commands WHERE seq > 100`), outOfStep},
		"a newer version":          {run(`PRAGMA user_version = 99`), "upgrade termlsp"},
		"another program's":        {run(`PRAGMA application_id = 7`), "another program's database; move it away"},
		"a directory": {func(t *testing.T, path string) {
			must(t, os.Remove(path))
			must(t, os.Mkdir(path, 0o700))
		}, "not a regular file"},
		"a log that cannot be opened": {func(t *testing.T, path string) {
			must(t, os.Mkdir(path+"-wal", 0o700))
		}, "history.db-wal"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "copy #1% of history.db")
			must(t, os.WriteFile(path, content, 0o600))
			c.spoil(t, path)
			_, err := checked(t, path)
			if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want the path and %q", err, c.want)
			}
		})
	}
}

func TestCheckFindsAFileThatIsNotTheUsers(t *testing.T) {
	f := withCommands(t, 1)
	f.Close(testTimeout)
	must(t, os.Chmod(f.path, 0o400))
	if os.Geteuid() == 0 {
		t.Skip("root can write every file")
	}
	if _, err := checked(t, f.path); err == nil || !strings.Contains(err.Error(), "a file that you can write") {
		t.Errorf("got %v", err)
	}
	if runtime.GOOS == "windows" {
		return // A directory has no mode there.
	}
	must(t, os.Chmod(filepath.Dir(f.path), 0o500))
	t.Cleanup(func() { must(t, os.Chmod(filepath.Dir(f.path), 0o700)) })
	if _, err := checked(t, f.path); !errors.Is(err, errDirectory) {
		t.Errorf("in a directory that cannot be written: got %v", err)
	}
}

func TestCheckPassesWhatIsSound(t *testing.T) {
	holds := func(what, path string, want int) {
		t.Helper()
		if commands, err := checked(t, path); commands != want || err != nil {
			t.Errorf("%s: got %d commands and %v, want %d", what, commands, err, want)
		}
	}
	path := filepath.Join(t.TempDir(), "history.db")
	holds("no file", path, 0)
	must(t, os.WriteFile(path, nil, 0o600))
	holds("an empty file", path, 0)
	holds("version 1", versionOne(t).path, 3)

	f := withCommands(t, 5)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		content, _ := os.ReadFile(f.path + suffix) // Windows may refuse the last, which can be made again.
		must(t, os.WriteFile(path+suffix, content, 0o600))
	}
	holds("what a killed process has left in the log", path, 5)

	entries, err := f.Search(t.Context(), Query{Text: "target3"})
	must(t, err)
	_, err = f.Delete(t.Context(), []string{entries[0].ID})
	must(t, err)
	f.Close(testTimeout)
	holds("after a deletion", f.path, 4)
}

func TestAnUnfinishedCheckFindsNoFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Check(ctx, versionOne(t).path); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
