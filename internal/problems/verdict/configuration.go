package verdict

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads which files a tool takes when its line names none, and which options it has without being given
// them. It needs only a few keys from each kind of file, in INI, TOML, YAML or JSON with comments, so one pattern reads
// them all.

// A configuration is where a tool is told what to read.
type configuration struct {
	files string // separated by spaces
	// section is a part of the name of the section that is the tool's, in a file that has sections.
	section string
	// include and exclude match the keys that have the lists.
	include, exclude string
	// arguments is the key that has more arguments for each run, or wholeFile.
	arguments string
	// options are the keys that stand for the long options of the same name, separated by spaces.
	options string
}

const wholeFile = "*"

var configurations = map[string]configuration{
	"pytest": {
		files: "pytest.ini pyproject.toml tox.ini setup.cfg", section: "pytest", include: "testpaths",
		arguments: "addopts",
	},
	"mocha": {
		files:   ".mocharc.json .mocharc.jsonc .mocharc.yml .mocharc.yaml .mocharc.js .mocharc.cjs package.json",
		section: "mocha", include: "spec", options: "bail grep fgrep invert recursive parallel",
	},
	"rspec":  {files: ".rspec .rspec-local", arguments: wholeFile},
	"mypy":   {files: "mypy.ini .mypy.ini pyproject.toml setup.cfg", section: "mypy", include: "files"},
	"ruff":   {files: "ruff.toml .ruff.toml pyproject.toml", section: "ruff", exclude: "(?:extend-)?exclude"},
	"flake8": {files: ".flake8 setup.cfg tox.ini", section: "flake8", exclude: "(?:extend[-_])?exclude"},
	"tsc":    {files: "tsconfig.json", include: "include|files", exclude: "exclude"},
}

var (
	sectionHeader = lazy.Regexp(`(?m)^\[[^\]\n,"]*\]+\s*$`)
	listEntry     = lazy.Regexp(`[^\s,"'\[\]]+`)
	comment       = lazy.Regexp(`(?m)(?:^|\s)(?:#|// ).*$`)
)

// values returns what the files of a directory have under some keys, as it is written.
func (c configuration) values(dir, keys string) (values []string) {
	if keys == "" {
		return nil
	}
	for name := range strings.FieldsSeq(c.files) {
		text := comment().ReplaceAllString(c.ownPart(filepath.Join(dir, name)), "")
		switch {
		case strings.TrimSpace(text) == "":
		case keys == wholeFile:
			values = append(values, text)
		default:
			for _, m := range regexp.MustCompile(fmt.Sprintf(settingPattern, keys)).FindAllStringSubmatch(text, -1) {
				values = append(values, m[1])
			}
		}
	}
	return values
}

// settingPattern takes the keys. A value is a list in brackets, a string, or the rest of the line with the indented
// lines below it.
const settingPattern = `(?m)(?:^|[{,])\s*"?(?:%s)"?\s*[=:][ \t]*` +
	`(\[(?:"[^"]*"|[^\]])*\]|"""(?s:.*?)"""|"(?:\\.|[^"])*"|true|false|.*(?:\n[ \t]+\S.*)*)`

// paths returns the paths under some keys. found is false if no file has such a key.
func (c configuration) paths(dir, keys string) (paths []string, found bool) {
	values := c.values(dir, keys)
	return listEntry().FindAllString(strings.Join(values, " "), -1), len(values) > 0
}

// ownPart returns the tool's sections of a file, or all of a file that has none.
func (c configuration) ownPart(path string) string {
	text := readText(path)
	if filepath.Base(path) == "package.json" {
		var sections map[string]json.RawMessage
		_ = json.Unmarshal([]byte(text), &sections) // A broken manifest configures nothing.
		return string(sections[c.section])
	}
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
	excluded, _ := config.paths(dir, config.exclude)
	for _, path := range excluded {
		if path = strings.Trim(strings.TrimPrefix(path, "./"), "/"); path != "" {
			pattern := "/" + globToPattern.Replace(regexp.QuoteMeta(path)) + "(?:/|$)"
			c.selection = append(c.selection, except("path", pattern))
		}
	}
	included, found := config.paths(dir, config.include)
	if !found {
		return
	}
	c.scopes = nil
	for _, path := range included {
		path = filepath.Join(dir, strings.TrimSuffix(path, "/**/*"))
		c.scopes = append(c.scopes, record.Scope{Path: path, Deep: !strings.ContainsAny(path, "*?{")})
	}
}

// nearest returns the first directory, from dir upwards, that has one of the files.
func (c configuration) nearest(dir string) string {
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		isThere := func(name string) bool { return exists(filepath.Join(above, name)) }
		if slices.ContainsFunc(strings.Fields(c.files), isThere) {
			return above
		}
	}
	return dir
}
