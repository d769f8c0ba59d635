package value

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

var (
	plain   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$`) })
	english = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$`) })
	german  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[-+]?(?:\d+,\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,})$`)
	})
	// currency is a code such as USD, or the letters of a sign such as R$, at either end.
	currency = sync.OnceValue(func() *regexp.Regexp {
		const codes = `USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč|Ft|Rs\.?|円|元|[A-Z]{1,2}\$`
		return regexp.MustCompile(`^\s*(?:` + codes + `)|(?:` + codes + `)\s*$`)
	})
	// dotted is a price whose sign follows it, where a dot parts thousands.
	dotted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*-?[1-9]\d{0,2}\.\d{3}\p{Zs}*(?:€|kr|zł)`) })
	spaced = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d{1,3}(?:[\p{Zs}'’]\d{3})+(?:[.,]\d+)?$`) })
)

// Number reads a value as a page would show a number: "$1,299.00", "1.299,00 €" and "15%" are numbers.
func Number(v any) (float64, bool) {
	text, isText := v.(string)
	if !isText {
		number, ok := v.(float64)
		return number, ok
	}
	decoration := func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || r == '%' }
	if dotted().MatchString(text) {
		text = strings.Replace(text, ".", "", 1)
	}
	text = strings.TrimFunc(strings.Replace(currency().ReplaceAllString(text, ""), "−", "-", 1), decoration)
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		text = "-" + strings.TrimFunc(rest, decoration)
	}
	if spaced().MatchString(text) {
		text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\'' || r == '’' }), "")
	}
	switch {
	case plain().MatchString(text):
	case english().MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	case german().MatchString(text):
		text = strings.NewReplacer(".", "", ",", ".").Replace(text)
	default:
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsInf(number, 0)
}

// Key is a value prepared for comparing.
type Key struct {
	number   float64
	isNumber bool
	text     string
}

// KeyOf prepares a value.
func KeyOf(v any) Key {
	number, isNumber := Number(v)
	return Key{number, isNumber, Text(v)}
}

// IsNumber reports whether the value reads as a number.
func (k Key) IsNumber() bool { return k.isNumber }

// Compare orders numbers as numbers, before texts, which go by the alphabet.
func (k Key) Compare(other Key) int {
	switch {
	case k.isNumber && other.isNumber:
		return cmp.Compare(k.number, other.number)
	case k.isNumber:
		return -1
	case other.isNumber:
		return 1
	}
	return cmp.Or(strings.Compare(strings.ToLower(k.text), strings.ToLower(other.text)), strings.Compare(k.text, other.text))
}
