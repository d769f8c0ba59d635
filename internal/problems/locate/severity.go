package locate

import (
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// severityWords are how tools name each severity, in lower case. Those after the first line of each are gcc's, in
// every language that it has.
var severityWords = map[record.Severity]string{
	record.Error: "error,fatal,fatal error,runtime error,syntax error,parse error,parser error,e,f,✖,×,✘,x," +
		"fehler,erreur,fejl,fel,fout,greška,hata,lỗi,virhe,σφάλμα,грешка,ошибка,помилка,エラー,錯誤,错误," +
		"erreur fatale,error fatal,fatal fejl,fatale fout,fatalna greška,lỗi nghiêm trọng,schwerwiegender fehler," +
		"vakava virhe,ödesdigert fel,ölümcül hata,μοιραίο σφάλμα,кобна грешка,критична помилка,фатальная ошибка," +
		"嚴重錯誤,致命的エラー,致命错误",
	record.Warning: "warning,warn,deprecated,w,⚠,‼,▲,!," +
		"uyari,warnung,advarsel,attention,avertissement,aviso,cảnh báo,let op,peringatan,upozorenje,varning,varoitus," +
		"προειδοποίηση,попередження,предупреждение,упозорење,警告",
	record.Information: "note,info,information,notice,remark,optimized,missed,i,n,c,r,ℹ," +
		"anmerkung,anm,bemærk,bilgi,catatan,ghi chú,huom,napomena,nota,σημείωση,замечание,зауваження,напомена," +
		"備考,附注,附註",
	record.Hint: "hint,help,style",
}

var severities = sync.OnceValue(func() map[string]record.Severity {
	byWord := map[string]record.Severity{}
	for severity, words := range severityWords {
		for word := range strings.SplitSeq(words, ",") {
			byWord[word] = severity
		}
	}
	return byWord
})

// severityOf is zero for a word that names no severity.
func severityOf(word string) record.Severity {
	return severities()[strings.ToLower(strings.TrimSpace(word))]
}

// A headline is the first line of a report, taken apart.
type headline struct {
	severity      record.Severity // zero if it names none
	code, message string
}

// headlineForms have the named groups message, and severity or code. A form whose severity names none does not
// match. They are tried in order.
var headlineForms = []*expression{
	// error[E0308]: text    error TS2322: text    Fehler: text    错误：text
	{source: `^(?P<severity>\pL[\pL ]+?)(?: ?\[(?P<code>[\w:./ -]+)\]| (?P<code>[A-Z]+\d+)| \((?P<code>[\w-]+)\))?` +
		`(?: ?:|：| -)(?: *(?P<message>.*))?$`},
	// DL3008 warning: text
	{source: `^(?P<code>[A-Z]+\d+) (?P<severity>[a-z]+): (?P<message>.*)$`},
	// error MD040/fenced-code-language text
	{source: `^(?P<severity>error|warning) (?P<code>[A-Z]+\d+)\S* (?P<message>.*)$`},
	// ✘ [ERROR] text    TS2345 [ERROR]: text
	{source: `^(?:\S |(?P<code>[A-Z]+\d+) )?\[(?P<severity>\w+)\]:? (?P<message>.*)$`},
	// [vite] Internal server error: text
	{source: `^\[[a-z]+\] [\w ()-]*? (?P<severity>error): (?P<message>.*)$`},
	// ✖ text    × eslint(no-debugger): text
	{source: `^(?P<severity>[✖×✘⚠‼ℹx!]) (?:(?P<code>[\w-]+\([\w/-]+\)): )?(?P<message>.*)$`},
	// C0114: text (missing-docstring)    W: text
	{source: `^(?P<severity>[CRWEFI])\d{4}: (?P<message>.*) \((?P<code>[a-z-]+)\)$`},
	{source: `^(?P<severity>[CRWEF]): (?:\[Correctable\] )?(?:(?P<code>[A-Z]{1,5}\d{3,5}|` +
		`[A-Z]\w+/\w+):? )?(?P<message>.*)$`},
	// F401 [*] text    [MISSING_EXPORT] text    invalid-syntax: text
	{source: `^(?P<code>[A-Z]{1,5}\d{3,5})(?:/\S+)?:? (?:\[\*\] )?(?P<message>.*)$`},
	{source: `^\[(?P<code>[A-Z]+(?:_[A-Z]+)+|[a-z]+:[\w-]+)\] (?:Error: )?(?P<message>.*)$`},
	{source: `^(?P<code>[a-z]+(?:-[a-z]+)+|unformatted)(?::| \[\*\]) (?:\[\*\] )?(?P<message>.*)$`},
}

// parseHeadline reports whether a text starts with a severity or a rule's code.
func parseHeadline(text string) (headline, bool) {
	for _, form := range headlineForms {
		group := form.named(text)
		if group == nil {
			continue
		}
		h := headline{severity: severityOf(group["severity"]), code: group["code"], message: group["message"]}
		if strings.EqualFold(group["severity"], "syntax error") {
			h.message = text
		}
		if h.severity != 0 || group["severity"] == "" {
			return h, true
		}
	}
	return headline{message: text}, false
}

// take fills a finding in from its headline.
func (f *finding) take(h headline) {
	f.severity = h.severity
	f.said = h.severity != 0
	f.code = h.code
	f.message = h.message
}
