# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2154,SC2178
# This part of termlsp.bash holds the hook on Enter, which reports the exact line and answers questions.

# This is the hook on Enter. It sends the line as it was typed, whatever the history settings.
__termlsp_on_enter() {
  [[ -z $__termlsp_enter_repeats ]] || __termlsp_wipe_entered_row
  ((__termlsp_state == 36#prompt)) || builtin return # The line is for `read -e`.
  __termlsp_word=${READLINE_LINE:0:256} __termlsp_word=${__termlsp_word%% *}
  [[ -n ${TERMLSP_ASK-} ]] && __termlsp_ask && builtin return
  __termlsp_state=36#entered __termlsp_line=$READLINE_LINE
  [[ -z $__termlsp_in_pane || -z $__termlsp_line ]] || __termlsp_pane_release_key
  [[ ${PWD-} == "$__termlsp_told_cwd" ]] || __termlsp_report '' # A key may have changed the directory.
  if [[ $__termlsp_line != *[\!^\\\;[:cntrl:]]* ]]; then
    __termlsp_send "E;$__termlsp_line"
  # Under these options, a line with history expansion comes back to be edited unseen by us.
  elif [[ $__termlsp_line != *[\!^]* || ( $BASHOPTS != *histverify* && $BASHOPTS != *histreedit* ) ]]; then
    __termlsp_send_value 'E;' "$__termlsp_line"
  fi
  [[ -n $__termlsp_marks_hidden && $__termlsp_line =~ ^[[:space:]]*[^#[:space:]] ]] && __termlsp_send C
  __termlsp_is_complete || __termlsp_pause_enter_hook
  [[ ${PROMPT_COMMAND-} == *__termlsp_end* ]] || __termlsp_install_hooks
  [[ $__termlsp_line != *exec* && ${BASH_ALIASES[*]-} != *exec* ]] || __termlsp_watch_exec
  # Children, commands that look and preexec hooks get the user's own prompt. Its marks may have to end the command.
  [[ $__termlsp_line == *PS1* || ( -n ${PS1-} && ${PS1@a} == *x* ) ||
    ( -n $__termlsp_debug_is_shared && $__termlsp_line != *[\!^]* && $__termlsp_line != *PROMPT_COMMAND* ) ]] &&
    __termlsp_unmark_ps1
  [[ $__termlsp_line != *'|'* ]] || __termlsp_split_hook
}

# Moves the user's hook out of the element that it shares with our first, or it would not see the
# PIPESTATUS of the pipeline that has been entered.
__termlsp_split_hook() {
  if ((__termlsp_version >= 501)) && [[ ${PROMPT_COMMAND-} == "$__termlsp_first_hook"$'\n'* ]] &&
    [[ $__termlsp_line != *PROMPT_COMMAND* && $__termlsp_line != *eval* && $__termlsp_line != *source* ]] &&
    __termlsp_is_writable PROMPT_COMMAND; then
    builtin unset 'PROMPT_COMMAND[999]'
    PROMPT_COMMAND=("$__termlsp_first_hook" "${PROMPT_COMMAND#"$__termlsp_first_hook"$'\n'}"
      "${PROMPT_COMMAND[@]:1}" [999]="$__termlsp_last_hook")
    __termlsp_hook_is_split=yes
  fi
}

# Under `termlsp shell`, answers the line if it is a question, and fails if it is to be run. Only a line
# that does not start with a command costs a process.
__termlsp_ask() {
  builtin local line="$READLINE_LINE" word="$__termlsp_word"
  if [[ -n $__termlsp_answered ]]; then
    __termlsp_answered=''
    __termlsp_bind_all '"\e[633;2~": accept-line'
  fi
  [[ $line == [^[:space:]]*' '* && ( $word == '?' || ! -e $__termlsp_inbox/prefix-only ) ]] || builtin return
  [[ -x $__termlsp_self ]] || builtin return
  case $TERMLSP_ASK:$word in
    all:*) ;;
    # Sentences start with these keywords too.
    *:if | *:while | *:until | *:for | *:do | *:then | *:in) [[ $line != *[\;$'\n']* ]] || builtin return ;;
    *) [[ $word != *[=/]* ]] && ! builtin type -t -- "$word" >/dev/null || builtin return ;;
  esac
  TERMLSP_LINE=$line "$__termlsp_self" prompt check </dev/tty && __termlsp_answer "$line"
}

# Shows the answer to the question $1. bash wipes the prompt's last line before a `bind -x` command, and
# redraws only that line after it, so the rest is printed here.
__termlsp_answer() {
  builtin local line="$1" prompt="${PS1@P}"
  prompt=${prompt//[$'\001\002']}
  builtin printf '%s%s\n' "${prompt##*$'\n'}" "$line" >/dev/tty
  [[ -o history ]] && builtin history -s -- "$line"
  READLINE_LINE='' __termlsp_answered=yes
  __termlsp_bind_all '"\e[633;2~": end-of-line' # The rest of this Enter must not accept a line.
  builtin bind -m vi-command '"\e[633;2~": vi-insertion-mode' # A new prompt starts in that mode.
  TERMLSP_LINE=$line "$__termlsp_self" prompt answer </dev/tty >/dev/tty 2>&1
  __termlsp_send A
  [[ $prompt != *$'\n'* ]] || builtin printf '%s\n' "${prompt%$'\n'*}" >/dev/tty
}

# Succeeds only for a line that cannot need a continuation.
__termlsp_is_complete() {
  builtin local line="$__termlsp_line" word="$__termlsp_word"
  case $word in
    PROMPT_COMMAND=*) __termlsp_drop_quoted || builtin return ;;
    '' | *=* | if | for | while | until | case | select | function | coproc | time) builtin return 1 ;;
  esac
  [[ $line != *[^[:alnum:]\ _./~=:,+@%*?-]* && -z ${BASH_ALIASES[$word]-} ]]
}

# Takes what is quoted out of the caller's line, and fails if that is not simple. A line that assigns to
# PROMPT_COMMAND is worth this closer look, since the hook on Enter has to stay and put the others back.
__termlsp_drop_quoted() {
  builtin local before quote
  [[ $line != *[\\\`!]* && $line != *\$[\(\{\[]* ]] || builtin return
  while before=${line%%[\'\"]*} quote=${line:${#before}:1} && [[ -n $quote && $line == *$quote*$quote* ]]; do
    line=$before${line#*"$quote"*"$quote"}
  done
  [[ $line == PROMPT_COMMAND=\(*\) ]] && line=${line/\(} line=${line%\)}
  word=:
}

# A `bind -x` command at a continuation prompt corrupts bash's parser, and can crash it. So the
# hook is off until the next full prompt, and further lines are read from the screen.
__termlsp_pause_enter_hook() {
  __termlsp_enter_paused=yes
  __termlsp_bind_all '"\e[633;1~": end-of-line'
}

__termlsp_resume_enter_hook() {
  __termlsp_enter_paused=''
  __termlsp_bind_all -x '"\e[633;1~": { __termlsp_on_enter "$_" && __termlsp_noop "$_"; } 2>/dev/null'
}

__termlsp_bind_all() {
  builtin bind -m emacs "$@"
  builtin bind -m vi-insert "$@"
  builtin bind -m vi-command "$@"
}

# Takes over Enter unless the user has. It becomes two made-up keys: the first runs our hook, and the
# second accepts the line. Ctrl-J is bound too, since that is what Enter turns into when it is typed ahead.
__termlsp_bind_enter() {
  builtin local keymap __termlsp_printed
  for keymap in emacs vi-insert vi-command; do
    __termlsp_capture builtin bind -m "$keymap" -q accept-line
    [[ $__termlsp_printed == *'"\C-m"'* && $__termlsp_printed == *'"\C-j"'* ]] || builtin return
  done
  __termlsp_enter_bound=yes
  if [[ ${TERM:-dumb} != dumb ]]; then
    __termlsp_enter_wipes=yes
    ((__termlsp_version < 501)) || ! __termlsp_is_unknown_terminal || __termlsp_enter_repeats=yes
  fi
  __termlsp_resume_enter_hook
  __termlsp_bind_all '"\e[633;2~": accept-line'
  builtin bind -m vi-command '"\e[200~": bracketed-paste-begin' # A fix must not be taken for vi commands.
  __termlsp_bind_all '"\C-m": "\e[633;1~\e[633;2~"'
  __termlsp_bind_all '"\C-j": "\e[633;1~\e[633;2~"'
}

__termlsp_has_paste() {
  builtin local __termlsp_printed
  __termlsp_capture builtin bind -v
  [[ $__termlsp_printed == *'enable-bracketed-paste on'* ]]
}

# Succeeds for a terminal that the system has no description of, as is common over ssh. Whenever TERM is assigned, readline
# turns bracketed paste off for such a one. That tells it from a user who has turned it off.
__termlsp_is_unknown_terminal() {
  ! __termlsp_has_paste || builtin return 1
  builtin bind 'set enable-bracketed-paste on'
  TERM+=''
  __termlsp_has_paste || builtin return 0
  builtin bind 'set enable-bracketed-paste off'
  builtin return 1
}

# Wipes the row that bash is about to repeat, unless the user has mended TERM meanwhile.
__termlsp_wipe_entered_row() {
  if [[ ${TERM:-dumb} != dumb ]] && __termlsp_is_unknown_terminal; then
    builtin printf '\e[A\r\e[K' >>"$__termlsp_tty"
  else
    __termlsp_enter_repeats=''
  fi
}
