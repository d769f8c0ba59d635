package locate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/locate"
)

func locateIn(context locate.Context, output string) string {
	return describe(context.Roots[0], locations(locate.NewScanner(nil).Snapshot(output), context))
}

func TestCommandLineSetsDirectory(t *testing.T) {
	context := project(t)
	for _, directory := range []string{"a", "a/b", "c d"} {
		put(t, filepath.Join(context.Roots[0], directory, "main.c"), "x\n")
	}
	for line, want := range map[string]string{
		"cc main.c":                         "main.c",
		"cd a && cc main.c":                 "a/main.c",
		"cd a; cd b; make":                  "a/b/main.c",
		"cd a/b && cd .. && make":           "a/main.c",
		"cd a && cd b && cd - && make":      "a/main.c",
		`cd "c d" && make`:                  "c d/main.c",
		`cd c\ d && make`:                   "c d/main.c",
		`cd "$PWD/a" && make`:               "a/main.c",
		"(cd a && true); make":              "main.c",
		"pushd a; make; popd":               "a/main.c",
		"pushd a; true; popd; make":         "main.c",
		"cc main.c && cd a && make":         "main.c",
		"sh -ec 'cd a && make'":             "a/main.c",
		"CC=cc sudo make -C a -C b":         "a/b/main.c",
		"make -Ca":                          "a/main.c",
		"make --directory=a 2>&1 | tail -5": "a/main.c",
		"go -C a build":                     "a/main.c",
		"cd a; and make -j (nproc)":         "a/main.c",
	} {
		context.Command.Line = line
		if got := locateIn(context, "main.c:1:1: error: m"); len(got) < len(want) || got[:len(want)] != want {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestViewersGiveNoLocations(t *testing.T) {
	context := project(t)
	for line, want := range map[string]bool{
		"cat old.log":                     false,
		"timeout 5 cat old.log":           false,
		"sudo -u ci env A=1 tail old.log": false,
		"cat $(./newest) | xargs":         false,
		"export A=1; cat old.log":         false,
		"timeout 5 make | tail":           true,
		"valgrind ./sort":                 true,
	} {
		context.Command.Line = line
		if got := locateIn(context, "main.c:1:1: error: m"); (got != "") != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestViewersGiveNoLocationsUnderAnyWrapper(t *testing.T) {
	context := project(t)
	for _, wrapper := range cmdline.Wrappers() {
		if wrapper.Program == "valgrind" {
			continue // It reports errors of its own.
		}
		words := slices.Concat([]string{wrapper.Program}, wrapper.Verbs, slices.Repeat([]string{"5"}, wrapper.Operands))
		for command, want := range map[string]bool{"cat old.log": false, "cc main.c": true} {
			context.Command.Line = strings.Join(words, " ") + " " + command
			if got := locateIn(context, "main.c:1:1: error: m"); (got != "") != want {
				t.Errorf("%s: got %q", context.Command.Line, got)
			}
		}
	}
}

func TestOnlyLinesInTheWorkspace(t *testing.T) {
	context, outside := project(t), t.TempDir()
	put(t, filepath.Join(outside, "main.c"), "x\n")
	put(t, filepath.Join(context.Roots[0], "program"), "\x7fELF\x00\n")
	for _, position := range []string{filepath.Join(outside, "main.c") + ":1", "main.c:1002", "main.c:0", "absent.c:1", "program:1", ".:1"} {
		if got := locateIn(context, position+":1: error: m"); got != "" {
			t.Errorf("%s: got %s", position, got)
		}
	}
	context.Command.Line = fmt.Sprintf("cd '%s' && make", outside)
	if got := locateIn(context, "main.c:1:1: error: m"); got != "" {
		t.Errorf("a namesake outside: got %s", got)
	}
}

func TestARemoteNamesakeNeedsAMap(t *testing.T) {
	context := project(t)
	context.Command.Host = "box"
	local := filepath.Join(context.Roots[0], "main.c")
	if got := locateIn(context, local+":1:3: error: m\nmain.c:2:3: error: m"); got != "" {
		t.Errorf("without a map: got %s", got)
	}
	context.Command.Cwd, context.PathMaps = "/app", []locate.PathMap{{From: "/app", To: "."}}
	got := locateIn(context, "/app/main.c:1:3: error: m\nmain.c:2:3: error: m\n/application/main.c:3:3: error: m")
	if want := "main.c:1 «code» error [gcc] m\nmain.c:2 «code» error [gcc] m\n"; got != want {
		t.Errorf("with a map: got %s", got)
	}
}

func TestColumnUnits(t *testing.T) {
	context := project(t)
	for name, column := range map[string]int{"bytes.go": 13, "characters.rs": 9, "utf16.ts": 10, "cells.c": 17} {
		put(t, filepath.Join(context.Roots[0], name), "\ufeff\t\"é😀\", ,word\r\n")
		output := fmt.Sprintf("%s:1:%d: error: m", name, column)
		got := locations(locate.NewScanner(nil).Snapshot(output), context)
		if len(got) != 1 || got[0].Text != "\t\"é😀\", ,word" || got[0].Text[got[0].Start:] != "word" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// BenchmarkLocateInLargeTree has 100,000 files in 5,050 directories.
func BenchmarkLocateInLargeTree(b *testing.B) {
	context := project(b)
	for i := range 5000 {
		directory := filepath.Join(context.Roots[0], fmt.Sprintf("module%d/package%d", i/100, i%100))
		put(b, filepath.Join(directory, "file.c"), "x\n")
		for j := range 19 {
			if err := os.Link(filepath.Join(directory, "file.c"), filepath.Join(directory, fmt.Sprintf("file%d-%d.c", i, j))); err != nil {
				b.Fatal(err)
			}
		}
	}
	for _, c := range []struct{ name, output string }{
		{"direct", realError},
		{"missing", "absent.c:1:1: error: m"},
		{"namesakes", "file.c:1:1: error: m"},
		{"java", "java.lang.Error: m\n\tat com.acme.App.main(App.java:4)"},
	} {
		b.Run(c.name, func(b *testing.B) {
			findings := locate.NewScanner(nil).Snapshot(c.output)
			for b.Loop() {
				locations(findings, context)
			}
		})
	}
}
