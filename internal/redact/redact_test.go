package redact

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The same cases on every run; -rapid.seed on the command line still wins.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestSecretsAreMaskedAndTheirContextKept(t *testing.T) {
	for _, l := range leaks() {
		if got, want := New(nil).String(l.with(l.secret)), l.with(mask); got != want {
			t.Errorf("%q\n got %q\nwant %q", l.with(l.secret), got, want)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	for _, text := range harmless() {
		if got := New(nil).String(text); got != text {
			t.Errorf("%q\n became %q", text, got)
		}
	}
}

func TestSecretName(t *testing.T) {
	for want, names := range map[bool]string{
		true: "password PGPASSWORD DB_PASS MYSQL_PWD GITHUB_TOKEN token apiKey APIKey APIKEY api.key x-api-key " +
			"client_secret AWS_SECRET_ACCESS_KEY STRIPE_KEY API_KEY_2 _authToken Authorization Cookie SSHPASS GH_PAT",
		false: "PWD OLDPWD PATH SSH_AUTH_SOCK XAUTHORITY max_tokens tokenizer token.go KeyError key monkey bypass " +
			"PASSWORD_FILE PUBLIC_KEY GPG_KEY SSH_ASKPASS GIT_AUTHOR_NAME next_page_token has_password AWS_ACCESS_KEY_ID",
	} {
		for name := range strings.FieldsSeq(names) {
			if SecretName(name) != want {
				t.Errorf("SecretName(%q) = %t", name, !want)
			}
		}
	}
}

func TestLiteralValues(t *testing.T) {
	line := made(40, alnum)
	r := New([]string{
		"DEPLOY_TOKEN=open sesame", `ODD_SECRET=a"b&c=d`, "DATABASE_URL=postgres://app:Hunter22@db/app",
		"SIGNING_KEY=first\n" + line + "\n", "SHORT_TOKEN=1", "FLAG_SECRET=true", "DB_PASSWORD=postgres",
		"SSH_AUTH_SOCK=/tmp/agent", "PWD=/home/me", "TLS_KEY=/etc/tls.key", "EDITOR=neovim", "=C:=C:\\", "BROKEN",
	}, "given-literal", "", "k")
	for text, want := range map[string]string{
		"say open sesame!":               "say [REDACTED]!",
		`a"b&c=d a\"b&c=d a%22b%26c%3Dd`: "[REDACTED] [REDACTED] [REDACTED]",
		"login failed for Hunter22":      "login failed for [REDACTED]",
		"cut\r\n" + line + "\r\n":        "cut\r\n[REDACTED]\r\n",
		"xgiven-literalx":                "x[REDACTED]x",
	} {
		if got := r.String(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	const ordinary = "1 true postgres /tmp/agent /home/me /etc/tls.key neovim k"
	if got := r.String(ordinary); got != ordinary {
		t.Errorf("ordinary values became %q", got)
	}
}

func TestALiteralThatResemblesTheMaskDoesNotGrowIt(t *testing.T) {
	if got := New(nil, "DACTED").String("a DACTED b"); got != "a [REDACTED] b" {
		t.Errorf("got %q", got)
	}
}

func TestAnyMixOfLinesKeepsNoSecretAndEveryHarmlessLine(t *testing.T) {
	// A lone END line pairs with any BEGIN above it, and rightly masks all between them.
	secrets := slices.DeleteFunc(leaks(), func(l leak) bool {
		return strings.Contains(l.form, "-END ") && !strings.Contains(l.form, "-BEGIN ")
	})
	plainLines := harmless()
	rapid.Check(t, func(t *rapid.T) {
		var text, want []string
		for range rapid.IntRange(1, 8).Draw(t, "lines") {
			l := rapid.SampledFrom(secrets).Draw(t, "leak")
			line := rapid.SampledFrom(plainLines).Draw(t, "harmless")
			text = append(text, l.with(l.secret), line)
			want = append(want, l.with(mask), line)
		}
		const between = "\n$ next\n"
		if got := New(nil).String(strings.Join(text, between)); got != strings.Join(want, between) {
			t.Fatalf("got\n%s\nwant\n%s", got, strings.Join(want, between))
		}
	})
}

func TestAnyGeneratedSecretIsMasked(t *testing.T) {
	forms := []string{"DB_PASSWORD=§", "a ghp_§ b", `{"client_secret": "§"}`, "postgres://app:§@db/app",
		"Authorization: Bearer §", "  api_key: §", "x --token § y", "mysql -p§", "GET /?token=§&a=1"}
	rapid.Check(t, func(t *rapid.T) {
		l := leak{rapid.SampledFrom(forms).Draw(t, "form"),
			madeFrom(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(20, 600).Draw(t, "length"), alnum)}
		if got := New(nil).String(l.with(l.secret)); got != l.with(mask) {
			t.Fatalf("%q became %q", l.with(l.secret), got)
		}
	})
}

func FuzzString(f *testing.F) {
	for _, l := range leaks() {
		f.Add(l.with(l.secret))
	}
	for _, text := range harmless() {
		f.Add(text)
	}
	const literal = "open sesame"
	r := New(nil, literal)
	f.Fuzz(func(t *testing.T, text string) {
		once := r.String(text + literal)
		if strings.Contains(once, literal) {
			t.Errorf("the literal is still in %q", once)
		}
		if twice := r.String(once); twice != once {
			t.Errorf("%q, then %q", once, twice)
		}
	})
}

// Each of these would take minutes if a finder read to the end again at every repeat.
func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	for _, unit := range []string{
		"token=$", "token:", "key=", `key="`, `key=\"`, "password: a ", "sk-", "eyJ", "AKIA", "://a:b", "a@tcp(",
		"Bearer ", " --key", " --key '", "mysql ", "curl '", "set.", "sshpass.", "Cookie:a", "Authorization:", " ", "=", `\`,
		"key: |\n ", armour("BEGIN", ""), armour("END", ""), armour("BEGIN", "") + "\nComment: ", "PRIVATE KEY", "Private-Lines: ",
		"<password>", "<password ", "<password><![CDATA[", "name: X_TOKEN value: ", `name="token" value="`, "value",
	} {
		text := strings.Repeat(unit, (1<<20)/len(unit))
		start := time.Now()
		New(nil).String(text)
		if took := time.Since(start); took > 20*time.Second {
			t.Errorf("a MiB of %q took %v", unit, took)
		}
	}
}

type lazySecret struct{}

func (lazySecret) LogValue() slog.Value { return slog.StringValue("TOKEN=abc") }

func TestHandler(t *testing.T) {
	var out bytes.Buffer
	withoutTime := func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return attr
	}
	next := slog.NewJSONHandler(&out, &slog.HandlerOptions{ReplaceAttr: withoutTime})
	log := slog.New(New(nil, "sesame").Handler(next)).With("early", "a sesame").WithGroup("g")
	log.Debug("below the level")
	log.Info("open sesame", "err", errors.New("bad sesame"), "apiKey", "abc", "count", 3, "lazy", lazySecret{},
		"raw", []byte("sesame"), slog.Group("inner", "args", []string{"sesame"}))

	want := strings.ReplaceAll(`{"level":"INFO","msg":"open §","early":"a §","g":{"err":"bad §","apiKey":"§",`+
		`"count":3,"lazy":"TOKEN=§","raw":"§","inner":{"args":"[§]"}}}`+"\n", "§", mask)
	if out.String() != want {
		t.Errorf("got  %swant %s", out.String(), want)
	}
}

func BenchmarkString(b *testing.B) {
	var log strings.Builder
	for i := 0; log.Len() < 64<<10; i++ {
		fmt.Fprintf(&log, "2026-01-02T03:04:05Z level=info msg=\"request done\" path=/api/items/%d status=200\n", i)
		fmt.Fprintf(&log, "src/parser/token.go:%d:7: undefined: nextItem (at commit %s)\n", i, madeFrom(uint64(i), 40, hex))
		fmt.Fprintf(&log, "cc -O2 -Wall --std=c11 -o build/unit%d.o  # see https://example.com/docs\n", i)
	}
	r := New([]string{"A_TOKEN=" + made(30, alnum), "B_SECRET=" + made(20, alnum)})
	for name, text := range map[string]string{"clean": log.String(), "one secret": log.String() + "TOKEN=abc"} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.String(text)
			}
		})
	}
}

func TestAValueFoundInOneTextIsMaskedInAll(t *testing.T) {
	line := "API_TOKEN=plum7tree4valley ./app"
	output := "401: plum7tree4valley is not valid"
	New(nil).Together(&line, &output)
	if line != "API_TOKEN=[REDACTED] ./app" || output != "401: [REDACTED] is not valid" {
		t.Errorf("got %q and %q", line, output)
	}
}
