package console

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/sys/workspace"
)

// evaluated runs a script that needs no terminal, and gives its value or its errors.
func evaluated(t *testing.T, script string, caller Caller) string {
	t.Helper()
	settings := config.NewStore("", nil)
	c := New(Options{
		Settings: settings, Workspace: &workspace.Workspace{}, Core: core.New(core.Options{}),
		Guard: privacy.New(&privacy.Secrets{}, settings, t.TempDir), Place: Place{Dir: t.TempDir()},
	})
	c.variables["prices"], _ = value.Parse([]byte(`["$120", "sold out", "80", "1,300.00", "9"]`))
	c.variables["rows"], _ = value.Parse([]byte(`[{"name":"b c","code":0,"in":{"x":2}},{"name":"A","code":10},{"name":"d","code":null}]`))
	result, err := c.Evaluate(t.Context(), script, caller)
	if err = errors.Join(append(result.Errors, err)...); err != nil {
		return err.Error()
	}
	return value.JSON(result.Value)
}

func TestStages(t *testing.T) {
	for script, want := range map[string]string{
		`$prices | sort`:                                 `["9","80","$120","1,300.00","sold out"]`,
		`$prices | sort desc`:                            `["1,300.00","$120","80","9","sold out"]`,
		`$prices | filter "> 100"`:                       `["$120","1,300.00"]`,
		`$prices | filter >=120 | count`:                 `2`,
		`$prices | filter <= "80"`:                       `["80","9"]`,
		`$prices | filter = 120`:                         `["$120"]`,
		`$prices | filter contains OUT`:                  `["sold out"]`,
		`$prices | filter "matches ^\d+$"`:               `["80","9"]`,
		`$rows | filter code != 0 | get name`:            `["A","d"]`,
		`$rows | filter code!=0 | count`:                 `2`,
		`$rows | filter code ==10 | get name`:            `["A"]`,
		`$rows | filter code =10 | get name`:             `["A"]`,
		`$rows | filter "code > 0" | get name`:           `["A"]`,
		`$rows | filter code = null | get name`:          `["d"]`,
		`$rows | filter name = "b c" | get code`:         `[0]`,
		`$rows | filter "name == 'b c'" | get in.x`:      `[2]`,
		`$rows | filter name contains "= b" | count`:     `0`,
		`$rows | filter name != "" | count`:              `3`,
		`$n = 5; $rows | filter code > $n | get name`:    `["A"]`,
		`$rows | sort name | get name`:                   `["A","b c","d"]`,
		`$rows | SORT code DESC | first | get Name`:      `"A"`,
		`$rows | first 2 | get name | export txt`:        `"b c\nA"`,
		`$rows | first 1 | export csv`:                   `"name,code,in\nb c,0,\"{\"\"x\"\":2}\""`,
		`$rows | filter code > 99 | get nothing | first`: `null`,
		`$prices | filter = "120" | count`:               `0`,
		"'1\n20\n3' | lines | filter > 2":                `["20","3"]`,
		`close a`:                                        `column 7: close takes no argument; a target is written as @term[a] or @tab[a]`,
		`open "file:///a"; extract a`:                    `"file:///a" is not an http or https address` + "\nthe tab that it was meant for did not open",
		`$rows[-1].name`:                                 `"d"`,
		`$x = $rows[0]; $x.in.x`:                         `2`,

		`$rows | get nam`:          `get: there is no field "nam", only name, code, in`,
		`$rows[3]`:                 `$rows[3]: there is no item 3 among 3, which count from 0`,
		`$rows.name`:               `$rows.name: that is a list; take an item first, as with [0], or use | get name`,
		`$rows[3] && $x = 1; $x`:   "$rows[3]: there is no item 3 among 3, which count from 0\n$x is not set",
		`$nothing`:                 `column 1: $nothing is not set`,
		`$rows | filter code`:      `column 9: that is no condition; write filter [FIELD] OP VALUE`,
		`$rows | export xml`:       `column 9: "xml" is not json, csv or txt; write export json|csv|txt [FILE]`,
		`$rows | cuont`:            `column 9: there is no stage "cuont"; did you mean count?`,
		`count`:                    `column 1: there is no verb "count"; as a stage it follows a |`,
		`click @term[0] "a"`:       `column 7: click acts on tabs`,
		`run`:                      `column 1: an argument is missing; write run "COMMAND"`,
		`run "ls"`:                 `@active matches no terminal; open one with open NAME`,
		`extract @tab[shop] "a"`:   `@tab[shop] matches no tab; open one with open "URL"`,
		`$rows | webhook https://`: `webhook: there is no webhook "https://"; name its address under [[console.webhooks]] in your own settings file`,
	} {
		if got := evaluated(t, script, Caller{}); got != want {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestAnAgentHasOnlyTabs(t *testing.T) {
	for script, want := range map[string]string{
		`run "ls"`: "not for agents", `cookies`: "not for agents", `list | export txt a`: "not for agents", `output @term[0]`: "acts on tabs",
		`show me the page`: "no verb",
	} {
		if got := evaluated(t, script, Caller{Agent: true}); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestWhatIsASentence(t *testing.T) {
	for text, want := range map[string]bool{
		"run the tests": true, "what's wrong with the build?": true, `find the "buy" button`: true,
		"deploy now": false, `rnu "ls" now`: false, "run ls -l | count": false, "close the @tab[0]": false, "ls -l src": false, `say what "now`: false,
	} {
		if isSentence(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestAPanicInTheCallerDoesNotEndTheProcessFromTheLineTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lines []string
		output := &lineBuffer{onLine: func(line string) {
			lines = append(lines, line)
			panic("a bug in the caller")
		}}
		output.write("Password: ")
		time.Sleep(quietPeriod)
		synctest.Wait()
		if len(lines) != 1 {
			t.Errorf("got %q, want the unfinished line", lines)
		}
	})
}
