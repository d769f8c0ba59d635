# `termlsp autostart nu` prints this, without its comments. See Autostart, in autostart.go. It runs as a hook, once,
# just before the first prompt.
if $env.__termlsp? == null and (is-terminal --stdout) {
    try {
        for it in (^SELF join --plain $nu.pid nu | lines | parse '{name}={value}') { load-env {$it.name: $it.value} }
        if $env.TERMLSP_SCRIPTS? != null {
            # `source` takes only a constant, so one more hook loads the script. It is removed before it runs, lest
            # an error in it come back at each prompt.
            let remove = {||
                $env.config.hooks.pre_prompt = $env.config.hooks.pre_prompt | where ($it | describe) !~ '<termlsp:'
            }
            let script = $env.TERMLSP_SCRIPTS | path join termlsp.nu | to json
            let load = $"source ($script); if $env.__termlsp? != null { do --env $env.__termlsp.prompt }"
            $env.config.hooks.pre_prompt ++= [{termlsp: true, code: $remove} {termlsp: true, code: $load}]
            load-env {TERMLSP_SCRIPTS: null, TERMLSP_START: null}
        } else if $env.TERMLSP_START? != null {
            # A shell in which the user has sourced this keeps its environment. Nushell starts with this duration.
            if $env.CMD_DURATION_MS? != '0823' { $env.TERMLSP_START = 'late' }
            let flags = [(if $nu.is-login { '--login' }) (if not $nu.history-enabled { '--no-history' })] | compact
            TERMLSP_GREETED=1 exec SELF shell --shell $nu.current-exe -- ...$flags
        }
    }
}
