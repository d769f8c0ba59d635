package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// expect checks texts in which «» stand round what must be masked.
func expect(t *testing.T, r *Redactor, cases ...string) {
	t.Helper()
	for _, c := range cases {
		got := r.String(spelledSecret.ReplaceAllString(c, "$1"))
		if got != spelledSecret.ReplaceAllString(c, mask) {
			t.Errorf("%q became %q", c, got)
		}
	}
}

func TestAPlainWordIsMaskedOnlyWhereItStandsAlone(t *testing.T) {
	expect(t, New("shopapp"),
		"refused «shopapp».", `"«shopapp»\n«shopapp»"`, "x=«shopapp»", "scott/«shopapp»@db", "me:«shopapp»@10.0.0.1",
		"shopapp.c /src/shopapp/main.go:3 shopapp/internal/cart shopapp_test myshopapp shopapp-db-1 com.shopapp",
		`C:\src\shopapp shopapp::cart example.invalid/me/shopapp@v1.2.3`)
}

func TestAGeneratedValueIsMaskedEvenInAPathOnTheDisk(t *testing.T) {
	r := New("plum7tree4valley").Sparing(func(string) bool { return true })
	expect(t, r, "/tmp/«plum7tree4valley»/a", "https://example.invalid/x«plum7tree4valley».json")
	expect(t, New("kqXzvRtm", "aQeZoWux"), "/hooks/«kqXzvRtm»/«aQeZoWux»")
}

func TestAChosenValueIsSparedWhereItNamesAFile(t *testing.T) {
	onDisk := []string{"shopapp", "/src/shop2024", "shop2024.c", "~/shop2024"}
	r := New("shopapp", "shop2024").Sparing(func(path string) bool { return slices.Contains(onDisk, path) })
	expect(t, r,
		"cd shopapp", "/src/shop2024/main.go:3", "cc -I/src/shop2024 shop2024.c", "--- a/shop2024.c", "in ~/shop2024.",
		"refused «shop2024»", "/other/«shop2024»/a",
		"PASSWORD=«shopapp» ls shopapp", "user:«shopapp»@host", "scott/«shopapp»@db", "login(password=«shopapp»)")
}

func TestTheDiskIsAskedOnlySoOften(t *testing.T) {
	questions := 0
	r := New("shop2024").Sparing(func(string) bool {
		questions++
		return true
	})
	var text strings.Builder
	for i := range 10 * maxPathLookups {
		fmt.Fprintf(&text, "/%d/shop2024\n", i)
	}
	spared := strings.Count(r.String(text.String()), "shop2024")
	if questions != maxPathLookups || spared != maxPathLookups {
		t.Errorf("%d questions spared %d paths", questions, spared)
	}
}

func TestAShortValueIsMaskedIfItIsNoWordOrNumber(t *testing.T) {
	r := New("x7Kq", "p4ss!", "zq81", "root", "8080", "utf8", "user1", "100ms", "v1.2", "0x1f")
	expect(t, r, "«x7Kq» «p4ss!» «zq81» ax7Kq x7Kq.go root 8080 utf8 user1 100ms v1.2 0x1f")
}

func TestAKnownValueIsMaskedAsProgramsPrintIt(t *testing.T) {
	expect(t, New(`it's "4$é&/ x`, "plum7tree4valley"),
		`'«it'\''s "4$é&/ x»'`, `"«it's \"4\$é&/ x»"`, `'«it\'s "4$é&/ x»'`, `«it\'s\ \"4\$é\&/\ x»`,
		`"«it's \"4$\u00e9&/ x»"`, `«it%27s%20%224%24%C3%A9%26/%20x»`, `«it's%20%224%24%C3%A9%26%2F%20x»`,
		"assert '«plum7tr...4valley»' == 'a'", "got «plum7tree4v…»", "plum... and plump...valley")
}

func TestAnyKnownValueIsMaskedInBase64AndJSONAndURLs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.IntRange(6, 60).Draw(t, "length")
		value := "k7" + madeFrom(rapid.Uint64().Draw(t, "seed"), length, alnum+`"\&<?~`)
		user := rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "user")
		inJSON, _ := json.Marshal(value)
		r := New(value)
		for _, printed := range []string{
			base64.StdEncoding.EncodeToString([]byte(user + ":" + value + "\n")),
			url.QueryEscape(value),
			string(inJSON[1 : len(inJSON)-1]),
		} {
			got := r.String("saw " + printed + " here")
			if got != "saw "+mask+" here" {
				t.Fatalf("%q became %q", printed, got)
			}
		}
	})
}

func TestADictionaryFindsWhatAPlainSearchFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.MapOf(rapid.StringMatching(`[ab]{2,7}`), rapid.Just(true)).Draw(t, "words")
		text := rapid.StringMatching(`[abc]{0,40}`).Draw(t, "text")
		var got, want []span
		newDictionary(words).search(text, func(place span, _ bool) { got = append(got, place) })
		for start := range len(text) {
			for end := len(text); end > start; end-- {
				if words[text[start:end]] {
					want = append(want, span{start, end})
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestValues(t *testing.T) {
	for variable, want := range map[string][]string{
		"API_TOKEN=plum7tree4valley":                      {"plum7tree4valley"},
		"POSTGRES_PASSWORD=shopapp":                       {"shopapp"},
		"DATABASE_URL=postgres://app:p%40ss7word@db/app":  {"p%40ss7word", "p@ss7word"},
		"HTTPS_PROXY=me:swordfish@proxy:3128":             {"swordfish"},
		"DSN=app:swordfish@tcp(db:3306)/app":              {"swordfish"},
		"CONN=Server=db;User Id=sa;Password=Pa55!word;":   {"Pa55!word"},
		"PG=host=db password=swordfish":                   {"swordfish"},
		`CONFIG={"user":"ann","client_secret":"hunter2"}`: {"hunter2"},
		"DATABASE_URL=postgres://postgres:postgres@db/a":  nil,
		"TLS_KEY=certs/server.key":                        nil,
		"API_TOKEN=true":                                  nil,
		"DIRENV_DIFF=eJxs0c1yqjAAhuF7ybqVHxWFmbMI":        nil,
		"EDITOR=neovim":                                   nil,
	} {
		name, value, _ := strings.Cut(variable, "=")
		got := Values(name, value)
		if !slices.Equal(got, want) {
			t.Errorf("%s holds %q, want %q", variable, got, want)
		}
	}
}

func TestFound(t *testing.T) {
	for line, want := range map[string][]string{
		"POSTGRES_PASSWORD=shopapp true":           {"shopapp"},
		"echo hunter22 | sudo -S true":             {"hunter22"},
		"mysql -phunter22; mysqldump -phunter22":   {"hunter22"},
		"PASSWORD=password SECRET=default make":    nil,
		"API_TOKEN=123456 DB_PASS=test make":       nil,
		"app --token ./token --password a/pw.txt":  nil,
		"gcloud secrets describe --secret shopapp": nil,
		"API_TOKEN=$(cat token) PASSWORD=" + mask:  nil,
	} {
		got := Found(line)
		if !slices.Equal(got, want) {
			t.Errorf("%q holds %q, want %q", line, got, want)
		}
	}
}

func TestALineThatPrintsASecretSparesTheOtherFieldsOfAResult(t *testing.T) {
	texts := []string{"gh auth token", "swordfish\n", "/src/shop", "exited", "fix-1234", "Falcon093xq7Lm2"}
	var pointers []*string
	for i := range texts {
		pointers = append(pointers, &texts[i])
	}
	New().Together(pointers...)
	if !slices.Equal(texts, []string{"gh auth token", mask + "\n", "/src/shop", "exited", "fix-1234", mask}) {
		t.Errorf("got %q", texts)
	}
}

func TestTheMiddleOfAKeyIsMasked(t *testing.T) {
	lines := func(width int, between string) string {
		const base64 = alnum + "+/"
		return "k" + madeFrom(1, width-1, base64) + between + "Q" + madeFrom(2, width-1, base64)
	}
	expect(t, New(),
		"[12 bytes omitted]\n«x9Qa7Bc\n"+lines(pemWidth, "\n")+"\nZm9vZ3k4»\nerror: it broke",
		"«"+lines(openSSHWidth, "\r\n")+"»\r\n",
		"web | «"+lines(pemWidth, "\nweb | ")+"»",
		`…\n«`+lines(pemWidth, `\n`)+`»\n`,
		lines(pemWidth, "\n")+"\n-----END CERTIFICATE-----",
		"sha384-"+lines(pemWidth, "\nsha384-"),
		madeFrom(1, pemWidth, hex)+"\n"+madeFrom(2, pemWidth, hex))
}

func TestMaskingAnyTextsTwiceChangesNothingMore(t *testing.T) {
	cases := filedCases(t)
	r := New("shopapp", "plum7tree4valley").Sparing(func(path string) bool { return len(path)%2 == 0 })
	// Pieces of the cases, cut anywhere, reach far more of the finders than random bytes do.
	piece := rapid.Custom(func(t *rapid.T) string {
		text := rapid.SampledFrom(cases).Draw(t, "case").text + " shopapp"
		start := rapid.IntRange(0, len(text)).Draw(t, "start")
		return text[start : len(text)-rapid.IntRange(0, len(text)-start).Draw(t, "cut")]
	})
	rapid.Check(t, func(t *rapid.T) {
		line := strings.Join(rapid.SliceOfN(piece, 1, 3).Draw(t, "line"), "")
		output := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "output"), "\n")
		r.Together(&line, &output)
		once := []string{line, output}
		r.Together(&line, &output)
		if !slices.Equal(once, []string{line, output}) {
			t.Fatalf("%q, then %q and %q", once, line, output)
		}
	})
}

func TestARedactorCanBeShared(t *testing.T) {
	r := New("plum7tree4valley")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expect(t, r, "«plum7tree4valley»", "echo «hunter22» | sudo -S true") })
	}
	group.Wait()
}
