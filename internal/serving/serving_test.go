package serving

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAddresses(t *testing.T) {
	for output, want := range map[string]string{
		"  ➜  Local:   http://localhost:5173/\n  ➜  Network: http://192.168.1.4:5173/": "http://localhost:5173/ http://192.168.1.4:5173/",
		"Serving HTTP on :: port 8000 (http://[::]:8000/) ...":                         "http://[::]:8000/",
		"Running on http://127.0.0.1:5000.\nDocs at http://127.0.0.1:5000/docs":        "http://127.0.0.1:5000",
		"http://localhost:8888/tree?token=0123abcd":                                    "http://localhost:8888/tree",
		"See https://vite.dev/guide, or http://app.localhost:3000":                     "http://app.localhost:3000",
		"GET http://localhost:3000/cart 200":                                           "",
		"Error: connect ECONNREFUSED http://localhost:9200":                            "",
		"    at main (http://localhost:5173/src/main.js:3:1)":                          "",
		"main@http://localhost:5173/src/main.js:3:1":                                   "",
	} {
		if got := strings.Join(Addresses(nil, output), " "); got != want {
			t.Errorf("%q gave %q", output, got)
		}
	}
	for address, want := range map[string]int{"http://[::]:8000/": 8000, "http://localhost/": 80, "https://localhost": 443} {
		if got := Port(address); got != want {
			t.Errorf("the port of %s is %d", address, got)
		}
	}
}

func TestOnThisMachine(t *testing.T) {
	for announced, want := range map[string]string{
		"http://192.168.1.4:5173/ http://localhost:5173/ http://127.0.0.1:5173/": "http://localhost:5173/",
		"http://0.0.0.0:8000/ http://[::]:9000/docs https://0.0.0.0":             "http://localhost:8000/ http://localhost:9000/docs https://localhost",
		"http://10.0.0.1/reset http://example.com:3000":                          "",
	} {
		if got := strings.Join(OnThisMachine(strings.Fields(announced)), " "); got != want {
			t.Errorf("%q gave %q", announced, got)
		}
	}
}

func TestReadingAnOutputAgainAddsNothing(t *testing.T) {
	pieces := []string{"http://", "localhost", "[::1]", "10.0.0.7", ":80", ":3000", "/", "/a.js", ".", " ", "\n", "%", "?x"}
	rapid.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "output"), "")
		once := Addresses(nil, output)
		if twice := Addresses(once, output); !slices.Equal(once, twice) {
			t.Fatalf("%q, then %q", once, twice)
		}
	})
}

func TestWaitsForChanges(t *testing.T) {
	for output, want := range map[string]bool{
		" FAIL  Tests failed. Watching for file changes...\n       press h to show help, press q to quit\n":  true,
		"[9:41:07 AM] Found 0 errors. Watching for file changes.\n\n":                                        true,
		"Watching for file changes.\n[9:41:09 AM] File change detected. Starting incremental compilation...": false,
		"[nodemon] app crashed - waiting for file changes before starting...":                                true,
		"[Finished running. Exit status: 101]":                                                               true,
		"✓ built in 1.2s":                                                                                    false,
		"":                                                                                                   false,
	} {
		if got := WaitsForChanges(output); got != want {
			t.Errorf("%q: %v", output, got)
		}
	}
}
