package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/clip"
)

func TestAddresses(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:3000/a?b#c": "http://localhost:3000/a?b#c", "example.com": "https://example.com", "127.0.0.1": "http://127.0.0.1",
		"HTTP://app.localhost/a b": "http://app.localhost/a%20b", "about:blank": "about:blank",
		"file:///etc/hosts": "", "javascript:alert(1)": "", "chrome://settings": "", "data:text/html,a": "", "mailto:a@b": "", "": "",
		`http://example.com\@localhost/`: "",
	} {
		if got, err := Address(typed); got != want || (err != nil) != (want == "") {
			t.Errorf("%q is %q, %v; want %q", typed, got, err, want)
		}
	}
	for address, want := range map[string]string{
		"https://u:p@Example.com:443/%zz": "https://example.com", "blob:http://localhost:1/id": "http://localhost:1", "http://[::1]:8080?a": "http://[::1]:8080", "file:///a": "",
	} {
		if got := originOf(address); got != want {
			t.Errorf("the origin of %q is %q, want %q", address, got, want)
		}
	}
}

func TestSourcesPaths(t *testing.T) {
	for address, want := range map[string]string{
		"http://localhost:5173/src/App.tsx?t=17": "/src/App.tsx", "webpack://app/./src/a%20b.js?abcd": "/src/a b.js", "webpack:///./a.js": "/a.js",
		"http://localhost/@fs/home/a/lib.ts": "/home/a/lib.ts", "file:///home/a.ts": "/home/a.ts", "http://localhost/shop/": "/shop/index.html", "../src/a.ts": "../src/a.ts",
	} {
		if got := pathOf(address); got != want {
			t.Errorf("%q is %q, want %q", address, got, want)
		}
	}
}

func TestASummaryOfAHugePageHasEveryPartAndFits(t *testing.T) {
	parts := map[string][]summaryLine{}
	titles := []string{"Page", "Errors", "Headings", "Controls", "Links", "Text"}
	for _, title := range titles {
		for i := range 5000 {
			parts[title] = append(parts[title], summaryLine{text: fmt.Sprint(title, " 商品 ", i)})
		}
	}
	summary := summarize(parts, strings.TrimSpace)
	if !clip.Tokens(2000).Fits(summary) {
		t.Errorf("it is too long:\n%s", summary)
	}
	for _, title := range titles {
		if !strings.Contains(summary, "## "+title+"\n"+title+" 商品 0\n") {
			t.Errorf("%s is missing from:\n%s", title, summary)
		}
	}
}
