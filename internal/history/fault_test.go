package history

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// raw opens the file as another program would.
func raw(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", dataSourceName(path))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func execute(t *testing.T, path, statements string) {
	t.Helper()
	db := raw(t, path)
	_, err := db.Exec(statements)
	must(t, err)
	must(t, db.Close())
}

func versionOne(t *testing.T) *fixture {
	content, err := os.ReadFile("testdata/v1.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "history.db")
	must(t, os.WriteFile(path, content, 0o600))
	return openFixture(t, path)
}

func TestAVersionOneFileOpens(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file's index has the paths of Unix")
	}
	f := versionOne(t)
	f.add(ran("npm run new", 0, ""))
	same(t, "lines", f.lines(Query{Text: "npm", Under: []string{"/p"}}), []string{"npm run new", "npm test", "npm ci", "npm test"})
	same(t, "output", f.lines(Query{Text: "jest", Failed: true, Cwd: "/p"}), []string{"npm test"})
	same(t, "remedies", f.Remedies(t.Context(), ran("npm test", 127, "sh: 1: jest: not found").Command), []string{"npm ci && npm test"})
}

func TestAMigrationIsWholeOrNothing(t *testing.T) {
	f := versionOne(t)
	db, steps := raw(t, f.path), append(migrations(), `ALTER TABLE commands ADD COLUMN extra TEXT`)
	if _, err := migrate(t.Context(), db, ifExists, append(steps, `nonsense`)); err == nil {
		t.Fatal("a bad step passed")
	}
	same(t, "after a failed migration", len(f.lines(Query{})), 3)

	_, err := migrate(t.Context(), db, ifExists, steps)
	must(t, err)
	f.add(ran("from the older program, still running", 0, ""))
	f.wantWarning("newer termlsp")
	var count int
	must(t, db.QueryRow(`SELECT count(*) FROM commands WHERE extra IS NULL`).Scan(&count))
	same(t, "rows", count, 3)
}

func TestAnUnusableFileGivesOneWarningAndIsLeftAlone(t *testing.T) {
	overwrite := func(from int) func(string) {
		return func(path string) {
			content, err := os.ReadFile(path)
			must(t, err)
			copy(content[from:], bytes.Repeat([]byte("garbage"), len(content)))
			must(t, os.WriteFile(path, content, 0o600))
		}
	}
	for _, c := range []struct {
		cause string
		spoil func(path string)
	}{
		{"corrupt", overwrite(0)},
		{"corrupt", overwrite(3 * 4096)},
		{"corrupt", func(path string) { must(t, os.Truncate(path, 5000)) }},
		{"upgrade termlsp", func(path string) { execute(t, path, `PRAGMA user_version = 99`) }},
		{"another program's", func(path string) { must(t, os.Truncate(path, 0)); execute(t, path, `CREATE TABLE theirs (x)`) }},
	} {
		f := versionOne(t)
		c.spoil(f.path)
		before := f.onDisk()
		f.add(ran("one", 0, ""))
		f.add(ran("two", 0, ""))
		f.wantWarning(c.cause, "move it away")
		if _, err := f.Search(t.Context(), Query{Text: "npm"}); err == nil || f.Clear(t.Context()) == nil {
			t.Errorf("%s: a search or a clear passed", c.cause)
		}
		same(t, "worked", f.Worked(t.Context(), "/p", 1), nil)
		f.Close(testTimeout)
		same(t, c.cause+": unchanged", bytes.Equal(f.onDisk(), before), true)
	}
}

func TestALockDelaysCommandsAndLosesNone(t *testing.T) {
	f := versionOne(t)
	f.lockTimeout = 20 * time.Millisecond
	holder, err := raw(t, f.path).Begin()
	must(t, err)
	f.add(ran("late one", 0, ""))
	f.add(ran("late two", 0, ""))
	f.wantWarning("locked", "close the program")
	same(t, "reading meanwhile", len(f.lines(Query{})), 3)

	brief := openFixture(t, f.path)
	brief.Add(given(ran("given up", 0, ""), true), 0)
	for tick := time.Tick(time.Millisecond); brief.database.waiting.Load() == 0; {
		<-tick
	}
	brief.Close(time.Millisecond)
	brief.wantWarning("locked")

	must(t, holder.Rollback())
	f.Close(testTimeout)
	same(t, "afterwards", openFixture(t, f.path).lines(Query{Text: "late"}), []string{"late two", "late one"})
}

func TestAPathThatCannotBeADatabase(t *testing.T) {
	for path, cause := range map[string]string{"": "set HOME", t.TempDir(): "not a regular file"} {
		f := openFixture(t, path)
		f.add(ran("x", 0, ""))
		f.wantWarning(cause)
	}
}
