package history

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSearch(t *testing.T) {
	f := newFixture(t)
	const echo, push, script, build = "echo remember-me", "git push --force", `./x "a*" 100% ΟΔΟΣ 日本`, "make"
	f.add(ran(echo, 0, ""), ran(push, 1, "Rejected").in("/p/sub"), ran(script, 0, "").in("/pp"), ran(build, 2, "abc bcd\nforce").in("/q"))
	for text, want := range map[string][]string{
		"": {build, script, push, echo}, "remember": {echo}, "MEMB": {echo}, "--force": {push}, "force": {build, push},
		"./x": {script}, "x": {script}, "pu": {push}, `"a*"`: {script}, "%": {script}, "οδος": {script}, "本": {script},
		"rejected git": {push}, "git make": nil, "abcd": nil, "git OR make": nil, `NEAR( " ^ terms:`: nil, "_": nil, "\x00\xff": nil, "xfailed": nil,
	} {
		same(t, text, f.lines(Query{Text: text}), want)
	}
	for _, c := range []struct {
		Query
		want []string
	}{
		{Query{Cwd: "/p/"}, []string{echo}},
		{Query{Under: []string{"/p"}}, []string{push, echo}},
		{Query{Under: []string{"/p/sub/", "/q"}}, []string{build, push}},
		{Query{Under: []string{"/"}, Limit: 1}, []string{build}},
		{Query{Under: []string{}}, nil},
		{Query{Under: []string{""}}, nil},
		{Query{Failed: true}, []string{build, push}},
		{Query{Text: "force", Failed: true, Under: []string{"/p"}}, []string{push}},
		{Query{Cwd: "/q", Under: []string{"/p"}}, nil},
	} {
		same(t, fmt.Sprintf("%+v", c.Query), f.lines(c.Query), c.want)
	}
}

func TestAnyPartOfALineFindsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rapid.Check(t, func(t *rapid.T) {
		part := rapid.String().Draw(t, "part")
		line := "x" + rapid.String().Draw(t, "before") + part + rapid.String().Draw(t, "after")
		f.add(ran(line, 0, ""))
		if got := f.lines(Query{Text: part, Limit: 1}); !slices.Equal(got, []string{line}) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestGet(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"ab-1", "ab-12", "cd-1"} {
		e := ran("echo "+id, 0, "")
		e.ID = id
		f.add(e)
	}
	for id, want := range map[string]string{"ab-1": "ab-1", "ab-12": "ab-12", "c": "cd-1", "ab": "", "%": "", "": ""} {
		got, err := f.Get(t.Context(), id)
		same(t, id, []any{got.ID, err != nil, errors.Is(err, ErrNotFound)}, []any{want, want == "", want == "" && id != "ab"})
	}
}

func TestRecent(t *testing.T) {
	f := newFixture(t)
	agent := ran("agent", 0, "").on("d")
	agent.ByAgent = true
	f.add(ran("old", 0, "").on("a"), ran("1", 0, "").on("b"), ran("2", 0, "").on("b").in("/q"), ran("far", 0, "").on("c").in("/q"), ran("3", 0, "").on("b"), agent)
	for dir, want := range map[string][]string{"/p": {"2", "3"}, "/q": {"far"}, "/r": nil} {
		got, err := f.Recent(t.Context(), dir, 2)
		must(t, err)
		same(t, dir, linesOf(got), want)
	}
}

// BenchmarkHistory reads 200,000 commands, of which a tenth failed and keep ten lines of output.
func BenchmarkHistory(b *testing.B) {
	f, random := newFixture(b), rand.New(rand.NewPCG(1, 2))
	forms := []string{"git status", "git commit -m 'mend part %d'", "git checkout topic-%d", "go test ./internal/part%d", "ls -la",
		"npm run build", "docker compose logs service%d", "cd src/part%d", "vim src/file%d.go", "make test"}
	f.add(ran("echo xylophone", 0, "").in("/home/u/seldom"))
	missing := ran("npm test", 127, "sh: 1: jest: not found").in("/home/u/project1")
	for i := range 200_000 {
		e := ran(strings.ReplaceAll(forms[random.IntN(len(forms))], "%d", fmt.Sprint(random.IntN(5000))), 0, "")
		if random.IntN(10) == 0 {
			*e.ExitCode = 1
			for range 10 {
				e.Output += fmt.Sprintf("src/file%d.go:%d:5: error: cannot use value%d as a string\n", random.IntN(500), random.IntN(900), random.IntN(99))
			}
		}
		f.Add(given(e.in(fmt.Sprint("/home/u/project", random.IntN(40))).on(fmt.Sprint(i/100)), true), 0)
		if i%1000 == 0 {
			f.add(ran(missing.Line, 127, missing.Output).in(missing.Cwd), ran("npm ci", 0, "").in(missing.Cwd), ran(missing.Line, 0, "").in(missing.Cwd))
		}
	}
	f.Flush(b.Context())
	b.Logf("%d MB on disk", len(f.onDisk())>>20)
	for _, text := range [][2]string{{"none", ""}, {"rare", "xylophone"}, {"common", "git"}, {"short", "ls"}, {"absent", "kubernetes"}, {"never-together", "git npm"}} {
		for _, filter := range []struct {
			name string
			Query
		}{
			{"all", Query{}}, {"failed", Query{Failed: true}}, {"seldom-here", Query{Cwd: "/home/u/seldom"}},
			{"failed-here", Query{Failed: true, Cwd: missing.Cwd}}, {"under", Query{Under: []string{"/home/u", "/srv"}}},
		} {
			filter.Text = text[1]
			b.Run("Search/"+text[0]+"/"+filter.name, func(b *testing.B) {
				for b.Loop() {
					f.lines(filter.Query)
				}
			})
		}
	}
	b.Run("Worked", func(b *testing.B) {
		for b.Loop() {
			f.Worked(b.Context(), missing.Cwd, 100)
		}
	})
	b.Run("Remedies", func(b *testing.B) {
		for b.Loop() {
			same(b, "remedies", f.Remedies(b.Context(), missing.Command), []string{"npm ci && npm test"})
		}
	})
	b.Run("Add", func(b *testing.B) {
		for b.Loop() {
			f.add(ran("git status", 0, ""))
		}
	})
}
