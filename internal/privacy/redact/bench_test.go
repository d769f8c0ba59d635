package redact

import (
	"fmt"
	"strings"
	"testing"
)

func buildOutput() string {
	var log strings.Builder
	for i := 0; log.Len() < 64<<10; i++ {
		fmt.Fprintf(&log, "2026-01-02T03:04:05Z level=info msg=\"request done\" path=/api/items/%d status=200\n", i)
		commit := madeFrom(uint64(i), 40, hex)
		fmt.Fprintf(&log, "src/parser/token.go:%d:7: undefined: nextItem (at commit %s)\n", i, commit)
		fmt.Fprintf(&log, "cc -O2 -Wall --std=c11 -o build/unit%d.o  # see https://example.com/docs\n", i)
	}
	return log.String()
}

// manyLiterals returns tokens, and in every fourth place a password with symbols, which has more spellings.
func manyLiterals(count int) (literals []string) {
	for i := range count {
		alphabet := alnum
		if i%4 == 0 {
			alphabet += `!"$&'/@`
		}
		literals = append(literals, madeFrom(uint64(i), 12+i%30, alphabet))
	}
	return literals
}

func benchmarkText(b *testing.B, name string, r *Redactor, text string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			r.String(text)
		}
	})
}

func BenchmarkString(b *testing.B) {
	for _, count := range []int{0, 2000} {
		r := New(manyLiterals(count)...)
		benchmarkText(b, fmt.Sprintf("%d literals, clean", count), r, buildOutput())
		benchmarkText(b, fmt.Sprintf("%d literals, one secret", count), r, buildOutput()+"TOKEN=abc")
		benchmarkText(b, fmt.Sprintf("%d literals, one line", count), r, "go test ./... -run TestCart")
	}
}

func BenchmarkNewAndFirstUse(b *testing.B) {
	literals := manyLiterals(2000)
	for b.Loop() {
		New(literals...).String("make")
	}
}

// If a finder read to the end again at every repeat, the larger text would go at a quarter of the speed.
func BenchmarkRepetitiveText(b *testing.B) {
	r := New("shopapp", "plum7tree4valley").Sparing(func(string) bool { return true })
	for _, unit := range []string{
		"token=$", "token:", "key=", `key="`, `key=\"`, "password: a ", "sk-", "eyJ", "AKIA", "://a:b", "a@tcp(",
		"Bearer ", " --key", " --key '", "mysql ", "mysql.", "curl '", "set.", "sshpass.", "Cookie:a", "Authorization:",
		" ", "=", `\`, "key: |\n ", armour("BEGIN", ""), armour("END", ""), armour("BEGIN", "") + "\nComment: ",
		"PRIVATE KEY", "Private-Lines: ", "<password>", "<password ", "<password><![CDATA[", "name: X_TOKEN value: ",
		`name="token" value="`, "value", "shopapp ", "cGx1bTd0cmVlNHZhbGxleQ", "plu...", "$ pass show a\n", "a@b$ ",
		"data:\n", "  data: a\n", "password:\n", "echo a | sudo ", "set token \\\n", "unseal_keys_b64\": [\n",
		"aB3", made(64, alnum) + "\n",
	} {
		for _, size := range []int{128 << 10, 512 << 10} {
			benchmarkText(b, fmt.Sprintf("%.20q %d KiB", unit, size>>10), r, strings.Repeat(unit, size/len(unit)))
		}
	}
}
