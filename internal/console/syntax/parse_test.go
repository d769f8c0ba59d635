package syntax

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func outline(statements []Statement) string {
	var parts []string
	for _, s := range statements {
		var calls []string
		for _, call := range append([]Call{s.Head}, s.Stages...) {
			text := call.Name.Text
			if t := call.Target; t != nil && t.Index != nil {
				text += fmt.Sprintf("@%s#%d", t.Group, *t.Index)
			} else if t != nil && t.Pattern != nil {
				text += fmt.Sprintf("@%s~%s", t.Group, t.Pattern)
			} else if t != nil {
				text += "@" + t.Group + ":" + t.Name
			}
			words := []string{text}
			for _, arg := range call.Args {
				words = append(words, "<"+arg.Text+">")
			}
			calls = append(calls, strings.Join(words, ""))
		}
		prefix := map[bool]string{true: "&"}[s.IfLastSucceeded]
		if s.Assign != "" {
			prefix += s.Assign + "="
		}
		parts = append(parts, prefix+strings.Join(calls, "|"))
	}
	return strings.Join(parts, " ")
}

var scripts = map[string]string{
	`open api;open web ; ;`:                           "open<api> open<web>",
	`run @all "a | b; $c && d"|get output`:            "run@all:<a | b; $c && d>|get<output>",
	`run "grep '\d' \"x\" C:\dir"`:                    `run<grep '\d' "x" C:\dir>`,
	`run 'say "hi" \'`:                                `run<say "hi" \>`,
	`$r=run "x"&&$r[0].output`:                        "r=run<x> &<$r[0].output>",
	`$n = 3; $s ="a"`:                                 "n=<3> s=<a>",
	`list @term[2]; list @TAB[ my shop ]`:             "list@term#2 list@tab:my shop",
	`list @tab[/^[a|b]; c/]; list @tab["a]b"]`:        "list@tab~(?i)^[a|b]; c list@tab:a]b",
	`click role=a[name="B; c"] d; click text='e f'|g`: `click<role=a[name="B; c"]><d> click<text='e f'>|g`,
	`click text=don't; click a="b`:                    `click<text=don't> click<a="b>`,
	`list @tab[/cart]`:                                "list@tab:/cart",
	"click #buy # why\r\n\r\nlist |\r\n  count\n":     "click<#buy> list|count",
	"\ufeff#!/usr/bin/env x\nlist &&\nlist":           "list &list",
	`open http://a/?b=1&c=2`:                          "open<http://a/?b=1&c=2>",
	`$x | filter price >= $5`:                         "<$x>|filter<price><>=><$5>",
	`wait @all /a b|c/ 1s; navigate /a; navigate /b/`: "wait@all:</a b|c/><1s> navigate</a> navigate</b/>",
	"": "",
}

func TestParse(t *testing.T) {
	for script, want := range scripts {
		statements, err := Parse(script)
		if got := outline(statements); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", script, got, err, want)
		}
	}
}

var faults = map[string]string{
	`run "open`:           "column 5: this quote is not closed",
	`run é 'x`:            "column 7: this quote is not closed",
	`list @tab[shop`:      "column 6: this target's [ is not closed",
	`list |`:              "column 7: expected a stage",
	`list || count`:       "column 7: expected a stage",
	`list &&`:             "column 8: expected a verb",
	`| count`:             "column 1: expected a verb",
	`$x =`:                "column 5: expected a verb",
	`$x[0] = 1`:           "column 1: only a whole variable",
	`$x[0`:                "column 1: expected $name",
	`"a" "b"`:             "column 5: expected |",
	`run "x" @all`:        "column 9: a verb takes one target",
	`list @every`:         "column 6: a target is",
	`list @all[0]`:        "column 6: a target is",
	`list @tab[]`:         "column 6: expected an index",
	`list @tab[/(/]`:      "column 6: error parsing regexp",
	"list\nlist | get @a": "line 2, column 12: a target is",
}

func TestFaultsNameTheirColumn(t *testing.T) {
	for script, want := range faults {
		if _, err := Parse(script); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", script, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{scripts, faults} {
		for script := range seeds {
			f.Add(script)
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		at := 0
		for _, token := range Scan(script) {
			if token.End <= token.Start || strings.TrimFunc(script[at:token.Start], isSpace) != "" {
				t.Fatalf("%+v is empty, or text before it is lost", token)
			}
			at = token.End
		}
		if strings.TrimFunc(script[at:], isSpace) != "" {
			t.Fatalf("%q is lost", script[at:])
		}
		if _, err := Parse(script); err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || !strings.Contains(fault.Error(), "column") {
				t.Fatalf("%v names no column", err)
			}
		}
		if strings.Contains(script, "'") {
			return
		}
		if quoted, err := Parse("run '" + script + "'"); err != nil || len(quoted) != 1 || quoted[0].Head.Args[0].Text != script {
			t.Fatalf("in quotes it is not literal: %v, %v", quoted, err)
		}
	})
}
