# `termlsp autostart fish` prints this, without its comments. See Autostart, in autostart.go.
if set -q TERMLSP_NONCE; and set -q TERMLSP_SCRIPT
    # termlsp has started this fish, which would read the script only after this file. By then a program that the file
    # starts, such as tmux, would have inherited the nonce.
    set -gu TERMLSP_SCRIPT $TERMLSP_SCRIPT
    source $TERMLSP_SCRIPT
else if status is-interactive; and isatty 1; and not set -q __termlsp_nonce; and not set -q TERMLSP_NONCE
    SELF join $fish_pid fish | source
    if set -q TERMLSP_SCRIPTS
        set -l scripts $TERMLSP_SCRIPTS
        set -eg TERMLSP_SCRIPTS
        set -eg TERMLSP_START
        source $scripts/termlsp.fish
    else if set -q TERMLSP_START
        # A shell in which the user has sourced this keeps its environment.
        string match -q 'fish*' -- (status current-command); or set TERMLSP_START late
        set -l flags
        status is-login; and set flags -l
        test -n "$fish_private_mode"; and set -a flags --private
        # Standard input is the pipe to `source`. Unlike /dev/tty, standard output tells which terminal this is.
        exec SELF shell --shell (status fish-path) -- $flags <&1
    end
end
