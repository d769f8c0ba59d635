package shellint

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// runPwsh runs a command with a script's path in $env:SCRIPT, and returns what it prints.
func runPwsh(t *testing.T, program, script, command string) string {
	t.Helper()
	home := testenv.NewHome(t)
	shell := home.Command(program, "-NoProfile", "-NonInteractive", "-Command", command)
	shell.Env = append(shell.Env, "SCRIPT="+home.Put("script.ps1", script), NonceVariable+"=N")
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

// Windows PowerShell 5.1 gets the script from `termlsp integration powershell`, and then an agent's scripts too.
func TestNothingNeedsPowerShell7(t *testing.T) {
	const listNewSyntax = `$tokens = $errors = $null
		$null = [Management.Automation.Language.Parser]::ParseFile($env:SCRIPT, [ref]$tokens, [ref]$errors)
		$errors.Message
		$new = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot',
			'QuestionLBracket', 'Clean'
		foreach ($token in $tokens) {
			$hasNewEscape = $token.Kind -like '*Expandable' -and $token.Text -cmatch '\x60(e|u\{)'
			if ($hasNewEscape -or [string]$token.Kind -in $new) { $token.Text }
		}`
	program := testenv.Need(t, "pwsh")
	integration, err := Script("powershell")
	if err != nil {
		t.Fatal(err)
	}
	if strings.ContainsFunc(integration, func(r rune) bool { return r > '~' }) {
		t.Error("the script is not ASCII, and 5.1 would read it in the console's code page")
	}
	const known = "a && b; $x ? 1 : 2; \"`e\"\n" // These show that the check finds what it looks for.
	scripts := known + integration + pwshScript(pwsh.Dialect(), "make", "dir", map[string]string{"A": "b"})
	if got := strings.Join(strings.Fields(runPwsh(t, program, scripts, listNewSyntax)), " "); got != "&& ? \"`e\"" {
		t.Errorf("5.1 cannot parse: %s", got)
	}
}

// A console on Windows starts with a code page that has few letters.
func TestAMarkKeepsItsLettersInAnyCodePage(t *testing.T) {
	const send = `[Console]::OutputEncoding = [Text.Encoding]::ASCII
		. ([scriptblock]::Create([IO.File]::ReadAllText($env:SCRIPT)))
		__termlsp_send 'E;' ('a;' + [char]0x65e5)
		[Console]::Write([Console]::OutputEncoding.WebName)`
	script, err := Script("pwsh")
	if err != nil {
		t.Fatal(err)
	}
	got := runPwsh(t, testenv.Need(t, "pwsh"), script, send)
	if want := "\x1b]633;E;a\\x3b日;n=N\aus-ascii"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
