package value

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/privacy/redact"
)

func parsed(t *testing.T, text string) any {
	t.Helper()
	v, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestJSONKeepsTheOrderOfFields(t *testing.T) {
	const text = `{"z":[1,2.5,null,true,{}],"a":"<é>","m":[]}`
	if got := JSON(parsed(t, text)); got != text {
		t.Errorf("got %s", got)
	}
	for _, broken := range []string{"", "[1", `{"a"}`, "1 2", "[1}", "{]"} {
		if v, err := Parse([]byte(broken)); err == nil {
			t.Errorf("%q gives %v", broken, v)
		}
	}
}

func TestNumbersAsPagesShowThem(t *testing.T) {
	for text, want := range map[string]float64{
		"120": 120, " -3.5 ": -3.5, "$1,299.00": 1299, "1.299,50 €": 1299.5, "12,5": 12.5, "0,125": 0.125, "1,234": 1234, "₹1,23,456": 123456,
		"1\u202f234,5": 1234.5, "1'000": 1000, "15%": 15, "US$300": 300, "R$ 200,00": 200, "USD 150": 150, "150 kr": 150, "1.299 €": 1299,
		"-$4": -4, "−7": -7, "1e3": 1000, "1.234": 1.234, "1.234.567": 1234567,
	} {
		if got, ok := Number(text); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "$", "NaN", "Inf", "0x10", "1.2.3", "3 items", "2026-01-02", "1 2", "1e999"} {
		if got, ok := Number(text); ok {
			t.Errorf("%q is taken for %v", text, got)
		}
	}
}

func TestNoCellIsAFormula(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(CSV(parsed(t, `[{"=h":"=1+1"},{"=h":" @SUM(A1)"},{"=h":"-5"},{"=h":"-5+cmd"},{"=h":"a;=b\n+c"},{"=h":""},{"=h":"a-b"}]`)))).ReadAll()
	if want := [][]string{{"'=h"}, {"'=1+1"}, {" '@SUM(A1)"}, {"-5"}, {"'-5+cmd"}, {"a;'=b\n'+c"}, {""}, {"a-b"}}; err != nil || !reflect.DeepEqual(rows, want) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestATableFitsItsWidth(t *testing.T) {
	got := Table(parsed(t, `[{"n":1,"text":"日本語の長い文章です"},{"n":22,"more":true}]`), 20, strings.TrimSpace)
	if want := "n   text        more\n1   日本語の…\n22              true"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestRedactKnowsASecretByItsField(t *testing.T) {
	got := JSON(Redact(parsed(t, `[{"password":"hunter2x","user":"ann"},"API_KEY=abcd1234efgh"]`), redact.New().String))
	if want := `[{"password":"[REDACTED]","user":"ann"},"API_KEY=[REDACTED]"]`; got != want {
		t.Errorf("got %s", got)
	}
}
