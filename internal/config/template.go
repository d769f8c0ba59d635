package config

import "strings"

// ExpandTemplate replaces each ${name} in a [FixRule]'s template with value(name),
// and each $${ with ${. Quoting is up to value. closed is false if a ${ has no },
// which is never so in a rule from a [Store].
func ExpandTemplate(template string, value func(name string) string) (text string, closed bool) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, "${")
		out.WriteString(before)
		if !found {
			return out.String(), true
		}
		if strings.HasSuffix(before, "$") {
			out.WriteByte('{')
			template = rest
			continue
		}
		name, after, found := strings.Cut(rest, "}")
		if !found {
			return "", false
		}
		out.WriteString(value(name))
		template = after
	}
}
