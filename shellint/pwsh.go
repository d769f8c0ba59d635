package shellint

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// pwsh is PowerShell 7. Windows PowerShell 5.1 passes for it if the user loads the script there, so the scripts keep to
// what that can run.
var pwsh = Shell{
	Name:        "pwsh",
	otherNames:  []string{"pwsh-preview"},
	CommandFlag: "-c",
	NoRCArgs:    []string{"-NoProfile"},

	Integration: &Integration{
		script:      scriptFile{source: "termlsp.ps1", target: "termlsp.ps1"},
		scriptNames: []string{"powershell", "ps1"},
		inject:      injectPwsh,
		RCFile:      "$PROFILE",
		evalOutput:  "%s | Out-String | Invoke-Expression",
	},

	Syntax: Syntax{
		isPlain:          isPlainInPwsh,
		quote:            quotePwsh,
		and:              " && ",
		CallOperator:     "& ",
		LiteralBackslash: true,
		RunsParens:       true,
		Source:           ".",
		ActivateScript:   "Activate.ps1",
		relativePrefix:   "./",
	},
	builtins: `Clear-Host Copy-Item ForEach-Object Get-ChildItem Get-Command Get-Content Get-Date Get-Help Get-Item
		Get-Location Get-Process Import-Module Invoke-WebRequest Measure-Object Move-Item New-Item Select-Object
		Select-String Set-Content Set-Location Sort-Object Test-Path Where-Object Write-Host Write-Output`,
	keywords:   "if while for foreach switch function",
	HasCmdlets: true,
	NotFound:   "not recognized",
	// Unlike the other shells, PowerShell does not sign its errors, so this knows them only in English.
	ErrorPattern: `^ParserError:|is not recognized as `,

	History: History{
		ListPattern: `(?i:Get-History)`,
		FilePattern: `ConsoleHost_history\b`,
		PrivateModes: []PrivateMode{{
			Begin: `(?i)Set-PSReadLineOption\s.*SaveNothing`,
			End:   `(?i)Set-PSReadLineOption\s.*Save(?:Incrementally|AtExit)`,
		}},
		Clues: []string{"hist"},
	},

	dialect: dialect{
		foreign:       true,
		quotesAlways:  true,
		extension:     ".ps1",
		load:          ". %s",
		listVariables: "(Get-ChildItem Env:).Name | Set-Content -LiteralPath %s",
		export:        "$env:%s = %s",
		unset:         "$env:%[1]s = $null; Remove-Variable -Scope Global -ErrorAction Ignore %[1]s",
		script:        pwshScript,
	},
}

func isPlainInPwsh(word string) bool {
	isSplit := strings.HasPrefix(word, "-") && strings.Contains(word, ".") // It would pass -a.b as two words.
	return !isSplit && isPlainWord(word, "_-./=+")
}

// quotePwsh doubles curly quotes too, since PowerShell takes them for straight ones.
func quotePwsh(word string) string {
	return "'" + strings.NewReplacer(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(word) + "'"
}

// pwshScript has an exit of its own, since a script would succeed whatever its last command did.
func pwshScript(d Dialect, line, dir string, env map[string]string) string {
	var setUp, restore strings.Builder
	if dir != "" {
		setUp.WriteString("Set-Location -ErrorAction Stop -LiteralPath " + d.value(dir) + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&setUp, "$__termlsp_%[1]s = $env:%[1]s; $env:%[1]s = %[2]s\n", name, d.value(env[name]))
		fmt.Fprintf(&restore, "$env:%[1]s = $__termlsp_%[1]s\n", name)
	}
	const script = `%s$global:LASTEXITCODE = 0
try {
%s
if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }
} finally {
%s}
`
	return fmt.Sprintf(script, &setUp, line, &restore)
}

// injectPwsh loads the script with -Command, which PowerShell runs after the user's profile.
func injectPwsh(in Injection, env map[string]string) (args []string, ok bool) {
	harmless := []string{
		"-l", "-login", "-nol", "-nologo", "-nop", "-noprofile", "-noprofileloadtime",
		"-noe", "-noexit", "-i", "-interactive",
	}
	for _, arg := range in.Args {
		if !slices.Contains(harmless, strings.ToLower(arg)) {
			return nil, false
		}
	}
	// The script is read as text, because an execution policy may forbid running files.
	const load = ". ([scriptblock]::Create([IO.File]::ReadAllText($env:TERMLSP_SCRIPT)))"
	env["TERMLSP_SCRIPT"] = filepath.Join(in.Scripts, "termlsp.ps1")
	if in.Line == "" {
		return slices.Concat(in.Args, []string{"-NoExit", "-Command", load}), true
	}
	command := load + "; __termlsp_once; " + in.Line + "\nexit (__termlsp_status $?)"
	return slices.Concat(in.Args, []string{"-Command", command}), true
}
