package policy

import "testing"

// These lines are only ever assessed.
func TestMayRunUnseen(t *testing.T) {
	const output = "hint: run\n   ./setup  --all\nto go on"
	for line, want := range map[string]bool{
		"mkdir data":                    true,
		"CGO_ENABLED=0 go build ./...":  true,
		`git commit -m "sudo rm a; b"`:  true,
		"git push -u origin wip":        true,
		"echo ${HOME} {a,b} HEAD@{u}":   true,
		"jq . data.json > out.txt":      true,
		"npm run build":                 true,
		"make install":                  false,
		"login [REDACTED]":              false,
		"touch {file}":                  false,
		"git clone <url>":               false,
		"mkdir a && cd a":               false,
		"ls | wc":                       false,
		"echo $(date)":                  false,
		"sleep 1 &":                     false,
		"echo 'open":                    false,
		"sudo ls":                       false,
		`/bin/r\m x`:                    false,
		"env A=1 'rm' x":                false,
		"find . -exec rm {} +":          false,
		"$TOOL x":                       false,
		"sh -c 'ls'":                    false,
		"git -C api push -fu origin x":  false,
		"git push --force-with-lease":   false,
		"git push origin +main":         false,
		"git reset --hard":              false,
		"git branch -D old":             false,
		"python3.12 -m pip install six": false,
		"npm i left-pad":                false,
		"go get example.com/x":          false,
		"./setup --all":                 false,
	} {
		if got := MayRunUnseen(Request{Line: line}, output); got != want {
			t.Errorf("MayRunUnseen(%q) = %v", line, got)
		}
	}
}

func TestTypeable(t *testing.T) {
	for line, want := range map[string]bool{
		"cat 'é 日本🙂'": true, "": false, "a\rb": false, "a\tb": false, "a\x1b[A": false, "a\u009b": false,
		"a\u202eb": false, "a\u200bb": false, "a\u2028b": false, "a\u3164": false, "a\xff": false,
	} {
		if got := Typeable(line); got != want {
			t.Errorf("Typeable(%q) = %v", line, got)
		}
	}
}

func TestMayRunUnseenFollowsTheRequest(t *testing.T) {
	for _, c := range []struct {
		request Request
		want    bool
	}{
		{Request{Line: "mkdir 'a b'", Shell: "fish"}, true},
		{Request{Line: "mkdir a; ls", Shell: "fish"}, false},
		{Request{Line: "make", Cwd: "/etc"}, false},
		{Request{Line: "make", Rules: Rules{Ask: []string{"make"}}}, false},
		{Request{Line: "rm a", Rules: Rules{Allow: []string{"rm"}}}, false},
	} {
		if got := MayRunUnseen(c.request, ""); got != c.want {
			t.Errorf("%+v: %v", c.request, got)
		}
	}
}

func TestEffectsOf(t *testing.T) {
	for line, want := range map[string]Effects{
		"cat notes.txt | wc":     {OnlyReads: true},
		"cat .env":               {HighRisk: true, Secret: true},
		"make test":              {},
		"sudo mkdir /opt/app":    {HighRisk: true},
		"kubectl delete pod web": {HighRisk: true, Destroys: true},
		"git reset --hard main":  {HighRisk: true, Destroys: true},
		"kill 4242 && make":      {HighRisk: true, Destroys: true},
		"rm -r ~":                {HighRisk: true, Destroys: true, Wipes: true},
	} {
		if got := EffectsOf(Request{Line: line}); got != want {
			t.Errorf("EffectsOf(%q) = %+v, want %+v", line, got, want)
		}
	}
}
