# termlsp.fish reads this in a pane of tmux. pane.bash says why, and what the exit codes mean.
set -g __termlsp_in_pane yes
set -g __termlsp_follower "$TERMLSP_PID" # This is the process that follows the pane.
set -g __termlsp_join_failures 0

# Notes the end of a line with an exit code. A pipeline or a list may hide a failure.
function __termlsp_pane_end --argument-names code line
    if test "$code" != 0; or string match -qr '[|;]' -- $line
        set -g __termlsp_wants_help yes
    end
end

# fish has no builtin that looks for a process, and macOS has no /proc. But the follower holds a lock on its inbox,
# and whichever termlsp starts next removes an inbox that has lost its owner.
function __termlsp_pane_is_followed
    test -n "$__termlsp_follower" -a -d "$__termlsp_inbox"; or return
    test -e /proc/$__termlsp_follower/exe -o ! -e /proc/self/exe
end

function __termlsp_pane_prompt
    if not __termlsp_pane_is_followed
        __termlsp_pane_rejoin
    else if set -q __termlsp_wants_help; or test -e "$__termlsp_inbox/due"
        test -x $__termlsp_self; and $__termlsp_self prompt help </dev/tty 2>/dev/tty >/dev/null
        switch $status
            case 0
                __termlsp_pane_lend_key
            case 3
                __termlsp_pane_rejoin
        end
    end
    set -eg __termlsp_wants_help
end

function __termlsp_pane_rejoin
    set -g __termlsp_follower ''
    test $__termlsp_join_failures -lt 3 -a -x $__termlsp_self; or return
    set -l lines ($__termlsp_self join --again $fish_pid fish </dev/tty 2>/dev/null)
    switch $status
        case 0
        case 1
            return
        case '*'
            set -g __termlsp_join_failures (math $__termlsp_join_failures + 1)
            return
    end
    string join \n -- $lines | source
    set -g __termlsp_follower $TERMLSP_PID
    set -g __termlsp_join_failures 0
    set -g __termlsp_inbox $TERMLSP_INBOX
    set -g __termlsp_nonce $TERMLSP_NONCE
    set -eg TERMLSP_NONCE
    for told in (set --names | string match '__termlsp_told_*')
        set -eg $told
    end
    __termlsp_hello
end

# Binds the key for fixes until the next command. It has no binding of the user's, so erasing ours restores it.
function __termlsp_pane_lend_key
    set -g __termlsp_lent_key $TERMLSP_KEY
    if string match -q '3.*' $version
        set __termlsp_lent_key (string replace ctrl- '\c' -- $TERMLSP_KEY | string replace alt- '\e' | string unescape)
    end
    for mode in default insert
        bind -M $mode $__termlsp_lent_key __termlsp_pane_on_key
    end
end

function __termlsp_pane_release_key
    set -q __termlsp_lent_key; or return
    for mode in default insert
        bind -e -M $mode $__termlsp_lent_key
    end
    set -eg __termlsp_lent_key
end

# On an empty line, tells termlsp of the key, which acts at the mark that follows. Otherwise it does fish's own work.
function __termlsp_pane_on_key
    if not string length -q -- (commandline); and not commandline --search-mode; and not commandline --paging-mode
        __termlsp_send 'P;FixKeyPressed'
        __termlsp_send B
        return
    end
    bind --preset -s -M $fish_bind_mode $__termlsp_lent_key 2>/dev/null |
        string replace -r '^bind --preset (-[mM] \S+ )*\S+ ' '' | read -lat actions
    for action in $actions
        if contains -- $action (bind --function-names)
            commandline -f $action
        else
            eval $action
        end
    end
end
