package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/settings.md and docs/settings.schema.json")

const (
	referenceFile  = "../../docs/settings.md"
	schemaFile     = "../../docs/settings.schema.json"
	generatedStart = "-update`. -->\n"
	generatedEnd   = "<!-- End of the generated part. -->"
)

func TestTheReferenceListsEveryKey(t *testing.T) {
	page := readText(t, referenceFile)
	before, rest, started := strings.Cut(page, generatedStart)
	_, after, ended := strings.Cut(rest, generatedEnd)
	if !started || !ended {
		t.Fatal("the comments around the generated table are gone")
	}
	checkGenerated(t, referenceFile, before+generatedStart+"\n"+keyTables(t)+"\n"+generatedEnd+after)
}

func TestTheSchemaListsEveryKey(t *testing.T) {
	root := tableSchema()
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = "termlsp settings"
	meanings := meaningsOf(t)
	for _, k := range settingsKeys().all {
		parts := strings.Split(k.name, ".")
		properties := root["properties"].(object)
		for _, section := range parts[:len(parts)-1] {
			if properties[section] == nil {
				properties[section] = tableSchema()
			}
			properties = properties[section].(object)["properties"].(object)
		}
		properties[parts[len(parts)-1]] = keySchema(k, meanings)
	}
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	checkGenerated(t, schemaFile, string(text)+"\n")
}

func TestTheExamplesInTheReferenceWork(t *testing.T) {
	var examples strings.Builder
	for _, rest := range strings.Split(readText(t, referenceFile), "```toml\n")[1:] {
		example, _, _ := strings.Cut(rest, "```")
		examples.WriteString(example)
	}
	f := newFixture(t, examples.String())
	if got := f.For(""); got.Buffer.Commands != 100 || !got.AI.Excludes("/", "vault read x") || len(got.Fixes.Rules) != 1 {
		t.Errorf("got %+v", got)
	}
	f.wantProblems()
}

type object = map[string]any

func tableSchema() object {
	return object{"type": "object", "additionalProperties": false, "properties": object{}}
}

func entrySchema(fields *keySet, meanings map[*key]string) object {
	schema := tableSchema()
	properties := schema["properties"].(object)
	for _, k := range fields.all {
		properties[k.name] = keySchema(k, meanings)
		if k.within == "" {
			continue
		}
		if properties[k.within] == nil {
			properties[k.within] = tableSchema()
		}
		properties[k.within].(object)["properties"].(object)[k.name] = properties[k.name]
	}
	return schema
}

func keySchema(k *key, meanings map[*key]string) object {
	value := object{"type": jsonType(k.typ)}
	if k.fields != nil {
		value = entrySchema(k.fields, meanings)
	}
	if k.enum != nil {
		value["enum"] = k.enum
	}
	if value["type"] == "integer" || value["type"] == "number" {
		value["minimum"], value["maximum"] = k.min, k.max
	}
	if k.typ.Kind() == reflect.Slice {
		value = object{"type": "array", "items": value}
	}
	value["description"] = meanings[k]
	if k.defaultValue != nil {
		value["default"] = k.defaultValue
	}
	return value
}

// jsonType names a key's type, or that of its entries.
func jsonType(typ reflect.Type) string {
	if typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	return map[reflect.Kind]string{
		reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number", reflect.String: "string", reflect.Struct: "table",
	}[typ.Kind()]
}

// keyTables lists the keys, and then those of each list of tables.
func keyTables(t *testing.T) string {
	var table strings.Builder
	table.WriteString("| Key | Values | Default | Meaning | A project may |\n| --- | --- | --- | --- | --- |\n")
	meanings := meaningsOf(t)
	for _, k := range settingsKeys().all {
		project := map[string]string{"": "not set it", projectLowers: "lower it", projectAdds: "add to it"}[k.project]
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s |\n", k.name, valuesOf(k), defaultOf(k), meanings[k], project)
	}
	for _, list := range settingsKeys().all {
		if list.fields == nil {
			continue
		}
		fmt.Fprintf(&table, "\n### An entry of `%s`\n\n| Key | Values | Default | Meaning |\n| --- | --- | --- | --- |\n", list.name)
		for _, k := range list.fields.all {
			fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", k.name, valuesOf(k), defaultOf(k), meanings[k])
		}
	}
	return table.String()
}

func defaultOf(k *key) string {
	if k.defaultValue == nil {
		return "unset"
	}
	text, _ := json.Marshal(k.defaultValue)
	return "`" + string(text) + "`"
}

func valuesOf(k *key) string {
	switch kind := jsonType(k.typ); {
	case k.typ.Kind() == reflect.Slice:
		return "list of " + kind + "s"
	case k.enum != nil:
		return "`" + strings.Join(k.enum, "`, `") + "`"
	case kind == "integer":
		return fmt.Sprintf("%.0f to %.0f", k.min, k.max)
	case kind == "number":
		return fmt.Sprintf("%.1f to %.1f", k.min, k.max)
	default:
		return kind
	}
}

// meaningsOf reads each key's documentation from the comment on its field.
func meaningsOf(t *testing.T) map[*key]string {
	source, err := parser.ParseFile(token.NewFileSet(), "settings.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	comments, typeName := map[string]string{}, ""
	for node := range ast.Preorder(source) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			typeName = node.Name.Name
		case *ast.Field:
			for _, name := range node.Names {
				comments[typeName+"."+name.Name] = strings.Join(strings.Fields(node.Doc.Text()), " ")
			}
		}
	}
	meanings := map[*key]string{}
	explain := func(k *key, section reflect.Type) {
		if meanings[k] = comments[section.Name()+"."+section.Field(k.index[len(k.index)-1]).Name]; meanings[k] == "" {
			t.Errorf("the field of %s in settings.go needs a comment", k.name)
		}
	}
	for _, k := range settingsKeys().all {
		explain(k, reflect.TypeFor[Settings]().FieldByIndex(k.index[:len(k.index)-1]).Type)
		if k.fields != nil {
			for _, field := range k.fields.all {
				explain(field, k.typ.Elem())
			}
		}
	}
	return meanings
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func checkGenerated(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		writeFile(t, path, want)
	}
	if readText(t, path) != want {
		t.Errorf("%s is stale: run `go test ./internal/config -update`", path)
	}
}
