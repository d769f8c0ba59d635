package shellint

import (
	"slices"
	"strings"
	"testing"
)

func TestArgumentsThatBypassTheScriptAreLeftAlone(t *testing.T) {
	for line, integrated := range map[string]bool{
		"nu -il --config mine.nu": true, "nu -e ls": true, "nu -c ls": false, "nu job.nu": false, "nu --lsp": false,
		"/usr/bin/bash-5.2 -il -o vi": true, "bash --rcfile mine": true, "zsh -l -o vi": true, "zsh -o no_rcs": false, "fish -l -C x": true, "PWSH.EXE -NoLogo": true,
		"bash -lc ls": false, "bash job.sh": false, "bash --posix": false, "zsh -f": false, "fish -c ls": false, "pwsh -File x": false, "dash -i": false,
	} {
		words := strings.Fields(line)
		launch := Injection{Program: words[0], Args: words[1:], Nonce: "K", Lookup: func(string) (string, bool) { return "", false }}.Launch()
		if launch.Integrated != integrated || (launch.Env[NonceVariable] == "K") != integrated || !integrated && !slices.Equal(launch.Args, words[1:]) {
			t.Errorf("%s: got %+v", line, launch)
		}
	}
}
