package verdict

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestARecipeHasItsLineOnceWhateverElseTheMakefileHas(t *testing.T) {
	dir := t.TempDir()
	pieces := rapid.SampledFrom([]string{
		"# ARGS = -x\n", "LOOP = $(LOOP) $(LOOP)\n", "\n", "lint: test lint\n\truff check $(LOOP)\n", ".PHONY: test\n",
		"ifdef CI\nOTHER = 1\nendif\n", "%.o: %.c\n\tcc $<\n", "LONG = a \\\n  b\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		parts := append(rapid.SliceOf(pieces).Draw(t, "others"), "ARGS ?= -q\n", "test: lint\n\t@pytest ${ARGS} $(DIR)\n")
		text := strings.Join(rapid.Permutation(parts).Draw(t, "order"), "")
		text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
		if err := os.WriteFile(filepath.Join(dir, "Makefile"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := inSubshells(recipe(dir, []string{"test", "DIR=a"}, nil)); strings.Count(got, "(pytest -q a\n)") != 1 {
			t.Fatalf("got %q", got)
		}
	})
}
