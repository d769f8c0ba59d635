package privacy

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/record"
)

func TestEnvFilesAsPeopleSaveThem(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("API_TOKEN=" + secret + "\r\n")
	for name, text := range map[string]string{
		"plain": "API_TOKEN=§", "CRLF": "A=1\r\nAPI_TOKEN=§\r\n", "CR": "A=1\rAPI_TOKEN=§\r", "a BOM": "\ufeffAPI_TOKEN=§\n", "UTF-16": wide,
		"Latin-1": "# caf\xe9\nAPI_TOKEN=§\n", "exported": "  export API_TOKEN='§' # live\n", "spaced": "API_TOKEN = \"§\"\t\n",
		"a comment": "API_TOKEN=§ # live\n", "a tight comment": "API_TOKEN=§#live\n", "a colon": "API_TOKEN: §\n",
		"fish": "set -gx API_TOKEN §\n", "PowerShell": "$env:API_TOKEN = '§'\n", "in a URL": "DATABASE_URL=postgres://app:§@db/app\n",
		"after a broken line": "NAME=\"unclosed\nnonsense\nAPI_TOKEN=§\n", "after an unclosed quote": "A='x\nAPI_TOKEN=§\nB='y'\n",
		"switched off": "# API_TOKEN=§\n", "two statements": "API_TOKEN=§; export API_TOKEN\n", "a reference": "BASE=§\nAPI_TOKEN=${BASE}\n",
	} {
		guard, home := newGuard(t, "")
		home.Put(".env", strings.ReplaceAll(text, "§", secret))
		guard.Visit(home.Work)
		if got := guard.Mask("401: " + secret + "."); got != "401: [REDACTED]." {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestADevelopmentSetUpSpoilsNoSource(t *testing.T) {
	guard, home := newGuard(t, "")
	home.Put(".env", `AIRFLOW_PASSWORD=airflow
DATABASE_URL=postgres://shop:shop_dev@localhost/shop_dev
MINIO_USER=minioadmin
MINIO_PASSWORD=minioadmin
STORAGE_KEY=shopping_cart
SONAR_PROJECT_KEY=billing-service
S3_KEY=uploads/2024
AUTH_COOKIE=access_token
# password: see the wiki
# API_KEY=ask your team lead
DB_PASSWORD=wobbly-otter-parade
STRIPE_KEY=Sunshine2024
`)
	guard.Visit(home.Work)
	const source = "from airflow import shopping_cart, access_token; psql -d shop_dev -U minioadmin; " +
		"logs billing-service uploads/2024; see the wiki, or ask your team lead"
	if got := guard.Mask(source + " wobbly-otter-parade Sunshine2024"); got != source+" "+mask+" "+mask {
		t.Errorf("got %q", got)
	}
}

func TestAFileThatALinePutsInASecretIsRead(t *testing.T) {
	for line, read := range map[string]bool{
		"API_TOKEN=$(cat token) ./app": true, "(export API_TOKEN=\"$(<token)\"; ./app)": true, "API_TOKEN=(cat token) ./app": true,
		"login --password `cat token`": true, "VERSION=$(cat token) ./app": false,
	} {
		guard, home := newGuard(t, "")
		home.Put("token", "wobbly-otter-parade\r\n")
		command := record.Command{Line: line, Cwd: home.Work, Output: "no to wobbly-otter-parade"}
		guard.Observe(command)
		shown, _ := guard.Release(command, Model)
		stored, _ := guard.Release(command, History)
		if (shown.Output == "no to "+mask) != read || (stored.Output == "") != read {
			t.Errorf("%q shows %q, and stores %q", line, shown.Output, stored.Output)
		}
	}
}

func TestWhichFilesAreRead(t *testing.T) {
	for file, read := range map[string]bool{
		"api/.env": true, ".env.production": true, ".envrc": true, "api/cmd/local.env": true, "apps/web/.env.local": true,
		"api/cmd/keys.sh": true, "~/keys with spaces": true, ".envs/.local/.django": true,
		".env.example": false, "node_modules/a/.env": false, "notes.txt": false, "../elsewhere/.env": false,
	} {
		guard, home := newGuard(t, "")
		home.Put(".git/HEAD", "ref: refs/heads/main")
		home.Put("api/cmd/main.go", "")
		home.Put(file, "API_TOKEN="+secret)
		guard.Observe(record.Command{Line: `. keys.sh && source "$HOME/keys with spaces"; go run .`, Cwd: home.Path("api/cmd")})
		if masked := guard.Mask(secret) == mask; masked != read {
			t.Errorf("%s: read is %v", file, masked)
		}
	}
}

func TestANewFileIsFoundInADirectoryThatWasLongUnchanged(t *testing.T) {
	guard, home := newGuard(t, "")
	if err := os.Chtimes(home.Work, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	guard.Visit(home.Work)
	guard.Refresh()
	home.Put(".env.local", "API_TOKEN="+secret)
	guard.Visit(home.Work)
	if got := guard.Mask(secret); got != mask {
		t.Errorf("got %q", got)
	}
}

func TestAChangedFileIsReadAgainAndNothingIsForgotten(t *testing.T) {
	guard, home := newGuard(t, "")
	for _, value := range []string{secret, "pear5leaf3hollow"} { // They have one length.
		home.Put(".env", "API_TOKEN="+value)
		guard.Visit(home.Work)
		guard.Refresh()
	}
	os.Remove(home.Path(".env"))
	guard.Visit(home.Work)
	if got := guard.Mask(secret + " pear5leaf3hollow"); got != mask+" "+mask {
		t.Errorf("got %q", got)
	}
}

func TestAValueIsFoundAmongAnyLines(t *testing.T) {
	noise := rapid.StringOf(rapid.SampledFrom([]rune("aB_=#'\"\\ :\n\r")))
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!$-&(-\[\]-~]{1,20}`).Draw(t, "value")
		quote := rapid.SampledFrom([]string{"", "'", `"`}).Draw(t, "quote")
		text := noise.Draw(t, "before") + "\nTOKEN=" + quote + value + quote + "\n" + noise.Draw(t, "after")
		if entries := envEntries(text, inForce); !slices.Contains(entries, "TOKEN="+value) {
			t.Fatalf("got %q", entries)
		}
	})
}
