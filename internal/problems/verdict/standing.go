package verdict

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file gives a call the options that its configuration adds to every run.

var quotedText = lazy.Regexp(`"""(?s:(.*?))"""|"((?:\\.|[^"])*)"|'([^']*)'`)

// standingArguments returns the arguments that the files of a directory give to every run.
func (c configuration) standingArguments(dir string) (args []string) {
	for _, value := range c.values(dir, c.arguments) {
		switch {
		case strings.HasPrefix(value, "["):
			args = append(args, quotedTexts(value)...)
		case strings.HasPrefix(value, `"`), strings.HasPrefix(value, "'"):
			args = append(args, shellWords(strings.Join(quotedTexts(value), " "))...)
		default:
			args = append(args, shellWords(value)...)
		}
	}
	for key := range strings.FieldsSeq(c.options) {
		for _, value := range c.values(dir, key) {
			value, _, _ = strings.Cut(value, "\n")
			if value = strings.TrimSpace(value); !strings.EqualFold(value, "false") {
				args = append(args, "--"+key+"="+append(quotedTexts(value), value)[0])
			}
		}
	}
	return args
}

func quotedTexts(text string) (texts []string) {
	for _, m := range quotedText().FindAllStringSubmatch(text, -1) {
		texts = append(texts, strings.ReplaceAll(m[1]+m[2]+m[3], `\"`, `"`))
	}
	return texts
}

func shellWords(text string) []string {
	steps := cmdline.Steps(record.Command{Line: "program " + strings.ReplaceAll(text, "\n", " "), Shell: "bash"})
	if len(steps) == 0 {
		return nil
	}
	return steps[0].Args[1:]
}

// addStandingOptions gives a call the options of its configuration. One on the line takes the place of the same
// there, unless they add up.
func (c *call) addStandingOptions(valued string) {
	const (
		addingUp  = "--deselect --ignore --ignore-glob"
		rspecTags = "-t --tag"
	)
	config := configurations[c.checker]
	if config.arguments+config.options == "" || c.path(".") == "" || c.has("-c -O --config --options --no-config") {
		return
	}
	if slices.ContainsFunc(c.args, func(arg string) bool { return strings.Contains(arg, "addopts=") }) {
		return
	}
	args := config.standingArguments(config.nearest(c.path(".")))
	options := slices.DeleteFunc(cmdline.SplitArgs(args, valued).Options, func(option cmdline.Option) bool {
		if cmdline.OneOf(option.Name, rspecTags) { // They add up too, but the line may ask for one that is left out.
			return slices.Contains(c.values(rspecTags), strings.TrimPrefix(option.Value, "~"))
		}
		return len(c.values(option.Name)) > 0 && !cmdline.OneOf(option.Name, addingUp)
	})
	c.split.Options = append(options, c.split.Options...)
	c.args = append(args, c.args...)
}
