package server

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/server/wire"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/protocol.md")

const (
	protocolPage = "../docs/protocol.md"
	generated    = "<!-- Generated from server/wire by `go test ./server -update`. -->\n"
)

func sends[P any](result reflect.Type) route {
	return route{params: reflect.TypeFor[P](), result: result}
}

var sent = map[string]route{
	wire.TerminalDidOpen:           sends[wire.Terminal](nil),
	wire.TerminalDidChange:         sends[wire.Terminal](nil),
	wire.TerminalDidClose:          sends[wire.Terminal](nil),
	wire.TerminalDidStartCommand:   sends[wire.Command](nil),
	wire.TerminalDidExecuteCommand: sends[wire.Command](nil),
	wire.TerminalDidWriteData:      sends[wire.DataParams](nil),
	wire.TerminalSendText:          sends[wire.SendTextParams](reflect.TypeFor[none]()),
	wire.QuickFixDidFind:           sends[wire.FoundParams](nil),
	wire.QuickFixResolve:           sends[wire.ResolveParams](reflect.TypeFor[wire.Resolved]()),
	wire.CheckDidChange:            sends[wire.CheckStatus](nil),
	wire.CommandConfirm:            sends[wire.ConfirmParams](reflect.TypeFor[wire.Approval]()),
	wire.PlanDidProgress:           sends[wire.PlanProgress](nil),
	wire.ModelComplete:             sends[wire.CompleteParams](reflect.TypeFor[wire.Completion]()),
	wire.PageDidChange:             sends[wire.PagesParams](nil),
	wire.Progress:                  sends[wire.ProgressParams](nil),
}

func TestTheProtocolPageIsTrue(t *testing.T) {
	page, err := os.ReadFile(protocolPage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), generated)
	r := reference{t: t, comments: map[string]string{}, unlisted: (&server{}).allRoutes()}
	want := prose + generated + r.write()
	for method := range r.unlisted {
		if !strings.Contains(prose, "`"+method+"`") {
			t.Errorf("%s is served, but not documented", method)
		}
	}
	if *update {
		if err := os.WriteFile(protocolPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/protocol.md is stale; run go test ./server -update")
	}
}

type reference struct {
	t        *testing.T
	comments map[string]string // by "Type.Field"
	unlisted map[string]route
	types    []reflect.Type // still to be described
	seen     map[reflect.Type]bool
}

func sentence(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

func (r *reference) write() string {
	var tables [][]ast.Spec
	var titles []string
	files, _ := filepath.Glob("wire/*.go")
	for i := range files {
		file, err := parser.ParseFile(token.NewFileSet(), files[len(files)-1-i], nil, parser.ParseComments)
		if err != nil {
			r.t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if group, ok := node.(*ast.GenDecl); ok && strings.HasPrefix(group.Doc.Text(), "Methods") {
				tables, titles = append(tables, group.Specs), append(titles, strings.TrimSuffix(sentence(group.Doc), "."))
			} else if spec, ok := node.(*ast.TypeSpec); ok {
				if body, ok := spec.Type.(*ast.StructType); ok {
					for _, field := range body.Fields.List {
						for _, name := range field.Names {
							r.comments[spec.Name.Name+"."+name.Name] = sentence(field.Doc)
						}
					}
				}
			}
			return true
		})
	}
	var text strings.Builder
	r.seen = map[reflect.Type]bool{}
	routes := maps.Clone(r.unlisted)
	maps.Copy(routes, sent)
	for i, specs := range tables {
		fmt.Fprintf(&text, "\n## %s\n\n| method | params | result | |\n| --- | --- | --- | --- |\n", titles[i])
		for _, spec := range specs {
			method, _ := strconv.Unquote(spec.(*ast.ValueSpec).Values[0].(*ast.BasicLit).Value)
			route, known := routes[method]
			if delete(r.unlisted, method); !known {
				r.t.Fatalf("%s is documented, but neither served nor sent", method)
			}
			result := "(notification)"
			if route.result != nil {
				result = r.name(route.result)
			}
			fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", method, r.name(route.params), result, sentence(spec.(*ast.ValueSpec).Doc))
		}
	}
	text.WriteString("\n## Types\n")
	for i := 0; i < len(r.types); i++ {
		fmt.Fprintf(&text, "\n### %s\n\n| field | type | |\n| --- | --- | --- |\n", r.types[i].Name())
		for field := range r.types[i].Fields() {
			text.WriteString(r.field(r.types[i], field))
		}
	}
	return text.String()
}

func (r *reference) field(owner reflect.Type, field reflect.StructField) string {
	if field.Anonymous {
		return "| … | | The fields of " + r.name(field.Type) + ". |\n"
	}
	name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitzero")
	kind, notes := field.Type, r.comments[owner.Name()+"."+field.Name]
	if optional {
		if name += "?"; kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
	}
	if low, high, _ := strings.Cut(field.Tag.Get("range"), ","); len(high) > 0 && len(high) < 10 {
		notes += " From " + low + " to " + high + "."
	}
	if fallback := field.Tag.Get("default"); fallback != "" {
		notes += " By default " + fallback + "."
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", name, r.name(kind), strings.TrimSpace(notes))
}

func (r *reference) name(kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[none]():
		return "null"
	case reflect.TypeFor[wire.Token]():
		return "string or number"
	case reflect.TypeFor[wire.PlanSource]():
		return "object"
	case reflect.TypeFor[[]byte]():
		return "base64"
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return r.name(kind.Elem()) + " or null"
	case reflect.Slice:
		return "array of " + r.name(kind.Elem())
	case reflect.Map:
		return "object of " + r.name(kind.Elem())
	case reflect.Struct:
		if !r.seen[kind] {
			r.seen[kind], r.types = true, append(r.types, kind)
		}
		return "[" + kind.Name() + "](#" + strings.ToLower(kind.Name()) + ")"
	case reflect.Bool:
		return "boolean"
	case reflect.Interface:
		return "any"
	case reflect.String:
		return "string"
	}
	return "number"
}
