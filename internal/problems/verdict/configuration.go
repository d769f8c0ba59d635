package verdict

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads which files a tool takes when its line names none. It needs only one list of paths from each kind
// of file, in INI, TOML, YAML or JSON with comments, so one pattern reads them all.

// A configuration is where a tool is told what to read.
type configuration struct {
	files string // separated by spaces
	// section is a part of the name of the section that is the tool's, in a file that has sections.
	section string
	// include and exclude match the keys that have the lists.
	include, exclude string
}

var configurations = map[string]configuration{
	"pytest": {files: "pytest.ini pyproject.toml tox.ini setup.cfg", section: "pytest", include: "testpaths"},
	"mypy":   {files: "mypy.ini .mypy.ini pyproject.toml setup.cfg", section: "mypy", include: "files"},
	"ruff":   {files: "ruff.toml .ruff.toml pyproject.toml", section: "ruff", exclude: "(?:extend-)?exclude"},
	"flake8": {files: ".flake8 setup.cfg tox.ini", section: "flake8", exclude: "(?:extend[-_])?exclude"},
	"mocha":  {files: ".mocharc.json .mocharc.yml .mocharc.yaml .mocharc.js .mocharc.cjs", include: "spec"},
	"tsc":    {files: "tsconfig.json", include: "include|files", exclude: "exclude"},
}

var (
	sectionHeader = lazy.Regexp(`(?m)^\[[^\]\n,"]*\]+\s*$`)
	listEntry     = lazy.Regexp(`[^\s,"'\[\]]+`)
	comment       = lazy.Regexp(`(?m)(?:^|\s)(?:#|// ).*$`)
)

// read returns the paths under some keys, in the files of a directory. found is false if no file has such a key.
func (c configuration) read(dir, keys string) (paths []string, found bool) {
	if keys == "" {
		return nil, false
	}
	// A value is a list in brackets, or the rest of the line with the indented lines below it.
	setting := regexp.MustCompile(`(?m)(?:^|[{,])\s*"?(?:` + keys + `)"?\s*[=:][ \t]*(\[[^\]]*\]|"[^"]*"|` +
		`.*(?:\n[ \t]+\S.*)*)`)
	for name := range strings.FieldsSeq(c.files) {
		text := comment().ReplaceAllString(c.ownPart(readText(filepath.Join(dir, name))), "")
		for _, m := range setting.FindAllStringSubmatch(text, -1) {
			paths = append(paths, listEntry().FindAllString(m[1], -1)...)
			found = true
		}
	}
	return paths, found
}

// ownPart returns the tool's sections of a file, or all of a file that has none.
func (c configuration) ownPart(text string) string {
	headers := sectionHeader().FindAllString(text, -1)
	bodies := sectionHeader().Split(text, -1)
	own := []string{bodies[0]}
	for i, header := range headers {
		if strings.Contains(header, c.section) {
			own = append(own, bodies[i+1])
		}
	}
	return strings.Join(own, "\n")
}

// followConfiguration narrows a call that reads a whole directory to what its configuration there says.
func (c *call) followConfiguration(dir string) {
	config := configurations[c.checker]
	if dir == "" {
		return
	}
	excluded, _ := config.read(dir, config.exclude)
	for _, path := range excluded {
		if path = strings.Trim(strings.TrimPrefix(path, "./"), "/"); path != "" {
			pattern := "/" + globToPattern.Replace(regexp.QuoteMeta(path)) + "(?:/|$)"
			c.selection = append(c.selection, except("path", pattern))
		}
	}
	included, found := config.read(dir, config.include)
	if !found {
		return
	}
	c.scopes = nil
	for _, path := range included {
		path = filepath.Join(dir, strings.TrimSuffix(path, "/**/*"))
		c.scopes = append(c.scopes, record.Scope{Path: path, Deep: !strings.ContainsAny(path, "*?{")})
	}
}
