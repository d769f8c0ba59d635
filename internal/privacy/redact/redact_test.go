package redact

import (
	"bytes"
	"errors"
	"flag"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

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
		if got, want := New().String(l.with(l.secret)), l.with(mask); got != want {
			t.Errorf("%q\n got %q\nwant %q", l.with(l.secret), got, want)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	for _, text := range harmless() {
		if got := New().String(text); got != text {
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
	known := []string{"given-literal-2", "", "k"}
	for _, variable := range []string{
		"DEPLOY_TOKEN=open sesame", `ODD_SECRET=a"b&c=d`, "DATABASE_URL=postgres://app:Hunter22@db/app",
		"SIGNING_KEY=first\n" + line + "\n", "SHORT_TOKEN=1", "FLAG_SECRET=true", "DB_PASSWORD=postgres",
		"SSH_AUTH_SOCK=/tmp/agent", "PWD=/home/me", "TLS_KEY=/etc/tls.key", "EDITOR=neovim", "=C:=C:\\", "BROKEN",
	} {
		name, value, _ := strings.Cut(variable, "=")
		known = append(known, Values(name, value)...)
	}
	r := New(known...)
	for text, want := range map[string]string{
		"say open sesame!":               "say [REDACTED]!",
		`a"b&c=d a\"b&c=d a%22b%26c%3Dd`: "[REDACTED] [REDACTED] [REDACTED]",
		"login failed for Hunter22":      "login failed for [REDACTED]",
		"cut\r\n" + line + "\r\n":        "cut\r\n[REDACTED]\r\n",
		"xgiven-literal-2x":              "x[REDACTED]x",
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
	if got := New("DACTED").String("a DACTED b"); got != "a [REDACTED] b" {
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
		if got := New().String(strings.Join(text, between)); got != strings.Join(want, between) {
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
		if got := New().String(l.with(l.secret)); got != l.with(mask) {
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
	for _, c := range filedCases(f) {
		f.Add(c.text)
	}
	const literal = "open sesame"
	r := New(literal)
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
	log := slog.New(New("sesame").Handler(next)).With("early", "a sesame").WithGroup("g")
	log.Debug("below the level")
	log.Info("open sesame", "err", errors.New("bad sesame"), "apiKey", "abc", "count", 3, "lazy", lazySecret{},
		"raw", []byte("sesame"), slog.Group("inner", "args", []string{"sesame"}))

	want := strings.ReplaceAll(`{"level":"INFO","msg":"open §","early":"a §","g":{"err":"bad §","apiKey":"§",`+
		`"count":3,"lazy":"TOKEN=§","raw":"§","inner":{"args":"[§]"}}}`+"\n", "§", mask)
	if out.String() != want {
		t.Errorf("got  %swant %s", out.String(), want)
	}
}
