package value

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

const currencyCodes = `USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|` +
	`kr\.?|zł|Kč|Ft|Rs\.?|円|元|[A-Z]{1,2}\$`

var (
	// plainNumber matches 1299.5 and 1e3.
	plainNumber = lazy.Regexp(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?$`)
	// commaThousands matches 1,299.5 and the Indian 1,23,456.
	commaThousands = lazy.Regexp(`^[-+]?[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$`)
	// spaceThousands matches 1 299,5 and 1'299.
	spaceThousands = lazy.Regexp(`^[-+]?\d{1,3}(?:[\p{Zs}'’]\d{3})+(?:[.,]\d+)?$`)
	// decimalComma matches 12,5 and 1.299,50 and 1.234.567.
	decimalComma = lazy.Regexp(`^[-+]?(?:\d+,\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,})$`)
	// dotThousandsPrice matches 1.299 €, where only the currency shows that the dot is no decimal point.
	dotThousandsPrice = lazy.Regexp(`^\s*-?[1-9]\d{0,2}\.\d{3}\p{Zs}*(?:€|kr|zł)`)
	// currency matches a code such as USD, or a sign with letters such as R$, at either end.
	currency = lazy.Regexp(`^\s*(?:` + currencyCodes + `)|(?:` + currencyCodes + `)\s*$`)
)

// Number reads a value as a page would show a number: "$1,299.00", "1.299,00 €" and "15%" are numbers.
func Number(v any) (float64, bool) {
	text, isText := v.(string)
	if !isText {
		number, ok := v.(float64)
		return number, ok
	}
	if dotThousandsPrice().MatchString(text) {
		text = strings.Replace(text, ".", "", 1)
	}
	text = trimUnits(text)
	if spaceThousands().MatchString(text) {
		isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == '\'' || r == '’' }
		text = strings.Join(strings.FieldsFunc(text, isSeparator), "")
	}
	switch {
	case plainNumber().MatchString(text):
	case commaThousands().MatchString(text):
		text = strings.ReplaceAll(text, ",", "")
	case decimalComma().MatchString(text):
		text = strings.NewReplacer(".", "", ",", ".").Replace(text)
	default:
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsInf(number, 0)
}

// trimUnits removes a currency or a percent sign, and keeps a minus: "−$4" becomes "-4".
func trimUnits(text string) string {
	isUnit := func(r rune) bool { return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || r == '%' }
	text = currency().ReplaceAllString(text, "")
	text = strings.TrimFunc(strings.Replace(text, "−", "-", 1), isUnit)
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return "-" + strings.TrimFunc(rest, isUnit)
	}
	return text
}

// Key is a sort key. It holds a value already parsed, so that sorting parses each value only once.
type Key struct {
	number   float64
	isNumber bool
	text     string
}

// KeyOf returns a value's sort key.
func KeyOf(v any) Key {
	number, isNumber := Number(v)
	return Key{number: number, isNumber: isNumber, text: Text(v)}
}

// IsNumber reports whether the value reads as a number.
func (k Key) IsNumber() bool { return k.isNumber }

// Compare puts numbers first, by size, and then texts, by the alphabet. Letter case only breaks ties.
func (k Key) Compare(other Key) int {
	switch {
	case k.isNumber && other.isNumber:
		return cmp.Compare(k.number, other.number)
	case k.isNumber:
		return -1
	case other.isNumber:
		return 1
	}
	ignoringCase := strings.Compare(strings.ToLower(k.text), strings.ToLower(other.text))
	return cmp.Or(ignoringCase, strings.Compare(k.text, other.text))
}
