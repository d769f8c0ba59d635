# termlsp's integration for fish 3.2 and later. It forks nothing.
#
# It sends these marks, each as ESC ] 633 ; MARK ; n=NONCE BEL:
#
#   mark          meaning                   sent by
#   A             The prompt starts.        the fish_prompt event
#   B             The input starts.         a wrapper round fish_prompt, which is there only while no command runs
#   E;LINE        This is the exact line.   the fish_preexec event
#   C             The output starts.        the fish_preexec event, after the user's handlers have printed
#   P;NAME=VALUE  A property has changed.   the fish_postexec and fish_prompt events
#   D;STATUS      The command has ended.    the fish_postexec event, before the user's handlers print
#
# There are two states: a command runs while __termlsp_running_generation is set, and otherwise none does.
# Variables that may hold secrets go to the file in TERMLSP_INBOX, and never to the terminal.
if status is-interactive; and not set -q __termlsp_nonce; and begin
        set -q TERMLSP_NONCE; or not contains -- "$TERM" dumb linux
    end

    set -g __termlsp_nonce (random)(random)(random)(random)$fish_pid
    set -q TERMLSP_NONCE; and set -g __termlsp_nonce $TERMLSP_NONCE
    set -g __termlsp_self "$TERMLSP_SELF"
    set -g __termlsp_inbox "$TERMLSP_INBOX"
    set -eg TERMLSP_NONCE
    set -eg TERMLSP_SELF
    test -n "$TERMLSP_SOCKET"; or set -eg TERMLSP_INBOX # Under `termlsp shell`, nested shells use it too.

    # Under `ulimit -f`, a write to the inbox would end a shell that has no handler for this signal.
    function __termlsp_outlive_limit --on-signal XFSZ
    end

    # Sends one mark.
    function __termlsp_send
        builtin printf '\e]633;%s;n=%s\a' $argv[1] $__termlsp_nonce
    end

    # Sends the mark that begins with $start and ends with $text, escaped.
    function __termlsp_send_value --argument-names start text
        set -l lines (string replace -a \\ \\\\ -- "$text" | string replace -a ';' '\x3b' |
            string replace -a \e '\x1b' | string replace -a \a '\x07' | string replace -a \r '\x0d' |
            string replace -a \cx '\x18' | string replace -a \cz '\x1a' | string replace -a \t '\x09')
        __termlsp_send "$start"(string join -- '\x0a' $lines; or true)
    end

    # Sends a property if its value has changed.
    function __termlsp_tell --argument-names key value
        set -l told __termlsp_told_$key
        test "$$told" = "$value"; and return
        set -g $told $value
        __termlsp_send_value "P;$key=" $value
    end

    function __termlsp_report
        __termlsp_tell Cwd $PWD
        __termlsp_tell Path "$PATH"
        set -l names (abbr --list)
        __termlsp_tell Aliases "$names"
        set names (functions --names)
        __termlsp_tell Functions "$names"
        __termlsp_tell_history
        __termlsp_tell_variables
    end

    # Tells whether the shell is in a private mode, which is sent as 1.
    function __termlsp_tell_history
        set -l private ''
        test -n "$fish_private_mode"; and set private 1
        set -q fish_history; and test -z "$fish_history"; and set private 1
        __termlsp_tell Private $private
    end

    # Reports the variables that may hold secrets. A value is cut beyond the longest that termlsp masks.
    function __termlsp_tell_variables
        test -n "$__termlsp_inbox" -a -f "$__termlsp_inbox/variables"; or return 0
        set -l fish_trace # Tracing would print the values.
        set -l entries
        set -l names (set --names)
        # The match is slow, so it is made only when a variable has come or gone.
        if test "$names" != "$__termlsp_listed_names"
            set -g __termlsp_listed_names "$names"
            set -l secret 'key|token|secret|pass|pw|psk|pat|auth|cred|cookie|ur[li]|dsn|proxy|conn'
            set -l for_model '^(?:CLAUDE|ANTHROPIC|AWS|CLOUD_ML)_|^OLLAMA_HOST$|_CERT'
            set -g __termlsp_watched (string match -rie "$secret|$for_model|^XDG_CONFIG_HOME\$" -- $names |
                string match -rv '^(?:__termlsp_|_?_?fish_|PWD$)|PATH$')
        end
        for name in $__termlsp_watched
            set -a entries "$name="$$name
        end
        test "$__termlsp_told_variables" = "-$entries"; and return 0
        test (ulimit -f) != 0; or return 0 # fish would complain on the screen.
        builtin printf '%.20000s\0' $entries '' >>$__termlsp_inbox/variables
        and set -gu __termlsp_told_variables "-$entries"
    end

    # Reports what the aliases of a line stand for. An alias is a function that has its definition as its description.
    function __termlsp_tell_aliases --argument-names line
        test -n "$__termlsp_inbox" -a -f "$__termlsp_inbox/variables"; or return 0
        set -l fish_trace # Tracing would print the values.
        set -l names
        set -l values
        for name in (string match -ar '(?:^|[;&|])\s*\K\w[\w.-]*' -- $line)
            functions -q -- $name; or continue
            set -l value (functions --details --verbose -- $name | string replace -rf '^alias [^ =]+[ =]' ''); or continue
            set -a names $name
            set -a values $value[1]
        end
        set -q names[1]; or return 0
        test (ulimit -f) != 0; or return 0 # fish would complain on the screen.
        builtin printf '%s\0' (count $names) $names $values >$__termlsp_inbox/aliases
    end

    function __termlsp_hello
        set -eg TERMLSP_SCRIPT
        set -q TERMLSP_HISTORY; and set -g fish_private_mode 1
        __termlsp_send "P;Hello=fish;$hostname"
        __termlsp_report
    end

    # Starts the output of a shell that runs one line and shows no prompt. injectFish, in fish.go, calls it.
    function __termlsp_once
        __termlsp_hello
        __termlsp_send C
    end

    function __termlsp_preexec --on-event fish_preexec
        set -g __termlsp_status_before $status
        # The user's prompt is put back, for `funcsave` and for tools that wrap it in turn.
        if functions -q __termlsp_user_prompt
            functions -e fish_prompt
            functions -c __termlsp_user_prompt fish_prompt
            functions -e __termlsp_user_prompt
        end
        string split \n -- $argv[1] | string match -qrv '^\s*(#|$)'; or return # The line has only comments.
        set -g __termlsp_running_generation $status_generation
        set -q __termlsp_in_pane; and __termlsp_pane_release_key
        __termlsp_tell Cwd $PWD # A key may have changed it.
        __termlsp_send_value 'E;' $argv[1]
        if functions -q fish_should_add_to_history; and not fish_should_add_to_history $argv[1] &>/dev/null
            __termlsp_send 'P;Ignored'
        end
        __termlsp_send C
        # For a line such as `exec fish`, termlsp starts the new shell, so that it is integrated.
        set -l match (string match -r '^\s*exec +((?:[\w/.-]*sh|\$SHELL)(?: +-[-\w]+)*) *$' -- $argv[1])
        if set -q match[2]; and test -x $__termlsp_self
            set -l words (string replace '$SHELL' "$SHELL" -- $match[2] | string split -n ' ')
            if command -q $words[1]
                set -lx TERMLSP_NONCE $__termlsp_nonce
                set -lx TERMLSP_INBOX $__termlsp_inbox
                exec $__termlsp_self inject -- $words
            end
        end
    end

    function __termlsp_postexec --on-event fish_postexec
        set -l code $status
        set -q __termlsp_running_generation; or return
        # An assignment, a background job and a suspended one leave $status as it was. A file that
        # cannot be run changes it to 126, but leaves its generation.
        if test $__termlsp_running_generation = $status_generation -a $__termlsp_status_before = $code
            and not string match -qr '^126 \S*/' -- "$code $argv[1]"
            set code 0
            jobs --last 2>/dev/null | string match -q '*stopped*'; and set code ''
        end
        set -e __termlsp_running_generation
        __termlsp_report
        test "$code" != 0; and __termlsp_tell_aliases $argv[1]
        test "$code" != 0; and test -n "$TERMLSP_KEY"; and __termlsp_tell_key
        __termlsp_send "D;$code"
        set -q __termlsp_in_pane; and __termlsp_pane_end "$code" $argv[1]
    end

    # Tells `termlsp shell` whether the user has bound its key for fixes, alone or in a chord.
    function __termlsp_tell_key
        set -l key $TERMLSP_KEY
        string match -q '3.*' $version; and set key (string replace ctrl- '\c' -- $key | string replace alt- '\e')
        set -l bound preset
        bind --user | string match -qr -- '^bind (-[mM] \S+ )*'(string escape --style=regex -- $key); and set bound user
        __termlsp_tell FixKey $bound
    end

    # Under `termlsp shell`, answers the line if it is a question, and fails if it is to be run. Only a
    # line that does not start with a command costs a process.
    function __termlsp_ask
        set -l line (commandline | string collect)
        set -l word (string match -r '^\S+(?= )' -- "$line"); or return
        not commandline --paging-mode; and test -x $__termlsp_self; or return
        test $word = '?'; or not test -e "$__termlsp_inbox/prefix-only"; or return
        # Sentences start with keywords too.
        if test "$TERMLSP_ASK" != all; and not string match -qr '^(if|while|for) [^;\n]*$' -- "$line"
            not string match -qr '[=/]' -- $word; and not type -q -- $word; and not abbr -q -- $word; or return
        end
        set -lx TERMLSP_LINE $line
        $__termlsp_self prompt check </dev/tty; or return
        builtin history append -- $line 2>/dev/null >/dev/null # Only fish 4 has this.
        test (commandline -C) -ge (string length -- $line); and builtin printf '\e[K' # This wipes a suggestion.
        builtin printf '\n'
        $__termlsp_self prompt answer </dev/tty
        __termlsp_send A
        # The repaint goes up by the height of the prompt, and must not cover the answer.
        builtin printf %s (string repeat -N -n (math (count (fish_prompt)) - 1) \n | string collect -N)
        commandline ''
        commandline -f repaint
        true
    end

    # Takes over Enter unless the user has.
    function __termlsp_bind_enter
        set -l keys \r \n
        string match -q '3.*' $version; or set keys enter ctrl-j ctrl-m
        for mode in default insert
            for key in $keys
                bind --user -s -M $mode $key &>/dev/null; and continue
                set -l preset (bind --preset -s -M $mode $key 2>/dev/null)
                string match -q '* execute' -- "$preset"; or continue
                set -l next_mode $mode
                string match -q '* -m insert *' -- "$preset"; and set next_mode insert
                bind -M $mode -m $next_mode $key '__termlsp_ask; or commandline -f execute'
            end
        end
    end

    # Makes our preexec handler the last and our postexec handler the first. Handlers run in the order in
    # which they were defined, so some are defined again.
    function __termlsp_order_handlers
        set -l handlers (functions --handlers-type generic | string match -r '^fish_p(?:re|ost)exec .*')
        test "$handlers" = "$__termlsp_ordered_handlers"; and return
        for name in __termlsp_preexec (string replace -f 'fish_postexec ' '' -- $handlers |
            string match -v '__termlsp_*')
            functions --no-details $name | source
        end
        set -g __termlsp_ordered_handlers (functions --handlers-type generic |
            string match -r '^fish_p(?:re|ost)exec .*')
    end

    function __termlsp_prompt --on-event fish_prompt
        set -q __termlsp_running_generation; and return # This is the prompt of `read`.
        set -q __termlsp_told_Cwd; or __termlsp_hello
        if test -n "$TERMLSP_ASK"; and test "$__termlsp_bound_keymap" != "-$fish_key_bindings"
            __termlsp_bind_enter
            set -g __termlsp_bound_keymap "-$fish_key_bindings"
        end
        __termlsp_order_handlers
        __termlsp_tell Cwd $PWD
        __termlsp_tell Path "$PATH"
        __termlsp_tell_variables # A handler, such as direnv's, may have changed them.
        set -q __termlsp_in_pane; and __termlsp_pane_prompt
        __termlsp_send A
        functions -q fish_prompt; or begin
            __termlsp_send B
            return
        end
        string match -q '*__termlsp_user_prompt*' -- (functions fish_prompt); and return
        functions -e __termlsp_user_prompt
        functions -c fish_prompt __termlsp_user_prompt
        function fish_prompt
            set -l lines (__termlsp_user_prompt $argv) # It runs first, so that it sees the command's $status.
            string join -- \n $lines[1..-2] "$lines[-1]"(__termlsp_send B)
        end
    end

    # In a pane of tmux no wrapper stands before the shell, so the shell has more to do.
    if test -n "$__termlsp_self" -a -n "$TERMLSP_PANE" -a -r "$TERMLSP_PANE/pane.fish"
        source $TERMLSP_PANE/pane.fish
    end
end
