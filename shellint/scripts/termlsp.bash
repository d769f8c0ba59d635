# shellcheck shell=bash disable=SC2016,SC2034
# termlsp's integration for bash 3.2 and later. It forks nothing at a prompt.
#
#   Enter, bound with `bind -x`   E      the exact line, whatever the history settings
#   PS0                           C      before 4.4 the DEBUG trap, and there is no E
#   first in PROMPT_COMMAND       P, D   before the user's hooks print
#   last in PROMPT_COMMAND        A      and puts back whatever a command or a hook removed
#   the end of PS1                B
if [[ $- == *i* && -z ${__termlsp_nonce-} ]] &&
  [[ -n ${__termlsp_injected-} || ( ${TERM-} != dumb && ${TERM-} != linux && -z ${BASH_EXECUTION_STRING-} ) ]]; then

__termlsp_nonce=${TERMLSP_NONCE:-$RANDOM$RANDOM$RANDOM$RANDOM$$}
__termlsp_self=${TERMLSP_SELF-}
builtin unset TERMLSP_NONCE TERMLSP_SELF
__termlsp_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__termlsp_tty=/dev/tty # not a descriptor, which the user may redirect
{ builtin : >/dev/tty; } 2>/dev/null || __termlsp_tty=/dev/stdout

__termlsp_open=$'\e]633;'
__termlsp_close=";n=$__termlsp_nonce"$'\a'
__termlsp_b=${__termlsp_open}B$__termlsp_close
__termlsp_c=${__termlsp_open}C$__termlsp_close
__termlsp_g=${__termlsp_open}G$__termlsp_close
__termlsp_aside="${__termlsp_open}P;Aside$__termlsp_close"

__termlsp_state=3 # 0: at the prompt; 1: a line was entered; 2: it runs; 3: it has ended
__termlsp_unended=([1]=1 [2]=1)
__termlsp_none=() # its subscript assigns a variable from inside a prompt
__termlsp_shielded=0
__termlsp_line='' __termlsp_cwd='' __termlsp_path='' __termlsp_bound='' __termlsp_split='' __termlsp_execs=''

# What is added to the user's variables. "$_" as the last argument keeps $_, `&&` keeps a
# failure from `set -e`, and standard error is dropped for `set -x`.
__termlsp_first='{ __termlsp_end "$_" && __termlsp_keep "$_"; } 2>/dev/null'
__termlsp_last='{ __termlsp_prompt || builtin trap -p DEBUG >&- || __termlsp_shield "$(builtin trap -p DEBUG)"; } 2>/dev/null'
__termlsp_ps0_start='${__termlsp_aside-}'
__termlsp_ps0_end='${__termlsp_none[__termlsp_state=2]-}${__termlsp_c-}'
__termlsp_ps2_end='\[${__termlsp_g-}\]'
__termlsp_ps1_end='\[${__termlsp_b-}\]'
# When a command has removed both hooks, PS1 still ends it.
__termlsp_ps1_start='\[${__termlsp_unended[__termlsp_state]+${__termlsp_open}D;$?$__termlsp_close}${__termlsp_none[__termlsp_state=0]-}\]'

__termlsp_keep() { builtin :; }

__termlsp_writable() { builtin local "$1"; }

__termlsp_send() { builtin printf "$__termlsp_open%s$__termlsp_close" "$@" >>"$__termlsp_tty"; }

__termlsp_send_value() {
  builtin local text="$2" code char hex
  text=${text//\\/\\\\}
  text=${text//;/\\x3b}
  if [[ $text == *[[:cntrl:]]* ]]; then
    for ((code = 1; code < 32; code++)); do
      builtin printf -v hex %02x "$code"
      builtin printf -v char %b "\\x$hex"
      text=${text//$char/\\x$hex}
    done
  fi
  __termlsp_send "$1$text"
}

# Tells what has changed; the names too if $1 is set.
__termlsp_report() {
  builtin local names="$1"
  if [[ ${PWD-} != "$__termlsp_cwd" ]]; then
    __termlsp_cwd=${PWD-}
    __termlsp_send_value 'P;Cwd=' "${PWD-}"
  fi
  if [[ ${PATH-} != "$__termlsp_path" ]]; then
    __termlsp_path=${PATH-} names=1
    __termlsp_send_value 'P;Path=' "${PATH-}"
  fi
  [[ -z $names ]] || {
    builtin printf %s "${__termlsp_open}P;Functions="
    builtin compgen -A function -X '_*'
    builtin printf %s "$__termlsp_close${__termlsp_open}P;Aliases="
    builtin compgen -a
    builtin printf %s "$__termlsp_close"
  } >>"$__termlsp_tty"
}

# Ends the command, and leaves $? as it was for the user's hooks.
__termlsp_end() {
  builtin local status="$?" code="$?" names='' word="${__termlsp_line%% *}"
  ((__termlsp_state == 3)) && builtin return "$status"
  # bash cannot list its functions into a variable without a fork. So they are sent when the
  # line may have changed them, and when they are wanted: after "command not found".
  case " $__termlsp_line" in
    *'()'* | *'( )'* | *function* | *source* | *[\ \;\&]'. '* | *eval* | *unset* | *alias*) names=1 ;;
    *) ((status == 127)) || builtin declare -F -- "${word:-.}" >/dev/null && names=1 ;;
  esac
  __termlsp_report "$names"
  # A line that never ran leaves $? alone, unless it was a syntax error or was interrupted.
  ((__termlsp_state == 1 && status != 2 && status != 130)) && code=''
  __termlsp_send "D;$code"
  [[ -n $__termlsp_execs ]] && builtin unset -f exec
  __termlsp_state=3 __termlsp_shielded=0 __termlsp_execs='' __termlsp_line=''
  builtin return "$status"
}

# Fails when a DEBUG trap may want a shield. The caller has to look: functions cannot see one.
__termlsp_prompt() {
  __termlsp_end
  __termlsp_report ''
  __termlsp_hook
  __termlsp_send A
  __termlsp_unmark
  if builtin shopt -q promptvars; then
    PS1=$__termlsp_ps1_start${PS1-}$__termlsp_ps1_end
    ((__termlsp_version >= 404)) && PS0=${PS0:+$__termlsp_ps0_start$PS0}$__termlsp_ps0_end
    # Without E the line is read from the screen, where continuation prompts must be told apart.
    [[ -z $__termlsp_bound ]] && PS2=${PS2-}$__termlsp_ps2_end && builtin export -n PS1 PS2
  else
    PS1="${PS1-}\\[$__termlsp_b\\]" PS0=${PS0-}$__termlsp_c __termlsp_state=0
  fi
  ((__termlsp_shielded))
}

__termlsp_unmark() {
  [[ -n ${PS1-} ]] && PS1=${PS1//"$__termlsp_ps1_start"} && PS1=${PS1//"$__termlsp_ps1_end"} && PS1=${PS1//"\\[$__termlsp_b\\]"}
  [[ -n ${PS0-} ]] && PS0=${PS0//"$__termlsp_ps0_start"} && PS0=${PS0//"$__termlsp_ps0_end"} && PS0=${PS0//"$__termlsp_c"}
  [[ -z $__termlsp_bound && -n ${PS2-} ]] && PS2=${PS2//"$__termlsp_ps2_end"}
}

# Puts our hooks first and last. The first shares element 0 with the user's text, so that
# assigning to PROMPT_COMMAND does what it always did; the last is out of that reach from 5.1 on.
# shellcheck disable=SC2128,SC2178,SC2179
__termlsp_hook() {
  __termlsp_writable PROMPT_COMMAND || builtin return
  builtin local hook hooks
  if [[ -n $__termlsp_split ]]; then
    __termlsp_split=''
    [[ ${PROMPT_COMMAND-} == "$__termlsp_first" ]] && PROMPT_COMMAND=("${PROMPT_COMMAND[@]:1}")
  fi
  if [[ ${PROMPT_COMMAND-} != "$__termlsp_first"* ]]; then
    PROMPT_COMMAND=$__termlsp_first${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
  fi
  if ((__termlsp_version < 501)); then
    [[ $PROMPT_COMMAND == *"$__termlsp_last" ]] || PROMPT_COMMAND=${PROMPT_COMMAND//"$__termlsp_last"/__termlsp_keep}$'\n'$__termlsp_last
    builtin export -n PROMPT_COMMAND
  elif [[ ${PROMPT_COMMAND[999]-} != "$__termlsp_last" || ${PROMPT_COMMAND[-1]} != "$__termlsp_last" ]]; then
    for hook in "${PROMPT_COMMAND[@]}"; do
      [[ $hook == "$__termlsp_last" ]] || hooks+=("$hook")
    done
    PROMPT_COMMAND=("${hooks[@]}" [999]="$__termlsp_last")
  fi
}

# Makes the user's DEBUG trap, given as `trap -p` prints it, pass over our hooks. A preexec
# hook would otherwise take one of them for the user's command.
__termlsp_shield() {
  builtin eval "builtin set -- $1"
  builtin local action="${3-}"
  [[ $action == *__termlsp_shielded* ]] && builtin return 0
  [[ $action == *[\#$'\n']* ]] && action+=$'\n'
  ((__termlsp_version < 404)) && action='{ __termlsp_debug "$_" && __termlsp_keep "$_"; } 2>/dev/null; '$action
  [[ -z $action ]] && builtin return 0
  builtin trap -- 'case "${FUNCNAME[*]-} $BASH_COMMAND${__termlsp_none[__termlsp_shielded=1]-}" in *__termlsp_*) ;; *) '"$action ;; esac" DEBUG
  # bash-preexec sets its trap during the first prompt, and has just seen us.
  builtin declare -F __bp_interactive_mode >/dev/null && __bp_interactive_mode
  builtin return 0
}

__termlsp_debug() {
  builtin local status="$?"
  if ((__termlsp_state == 0)) && [[ -z ${COMP_LINE-}${READLINE_POINT-} ]]; then
    __termlsp_state=2 __termlsp_line=$BASH_COMMAND
    __termlsp_send C
    __termlsp_hook
    __termlsp_watch_exec
  fi
  builtin return "$status"
}

__termlsp_enter() {
  case $__termlsp_state in
    0) __termlsp_line=$READLINE_LINE ;;
    1) __termlsp_line+=$'\n'$READLINE_LINE ;;
    *) builtin return ;; # `read -e`
  esac
  __termlsp_state=1
  __termlsp_send_value 'E;' "$__termlsp_line"
  __termlsp_hook
  __termlsp_watch_exec
  # Children, and commands that look, get the user's own prompts.
  [[ $__termlsp_line == *PS[01]* || ( -n ${PS1-} && ${PS1@a} == *x* ) ]] && __termlsp_unmark
  # Only an element of its own sees a pipeline's PIPESTATUS.
  if ((__termlsp_version >= 501)) && [[ $__termlsp_line == *'|'* && ${PROMPT_COMMAND-} == "$__termlsp_first"$'\n'* ]] &&
    [[ $__termlsp_line != *PROMPT_COMMAND* && $__termlsp_line != *eval* && $__termlsp_line != *source* ]] &&
    __termlsp_writable PROMPT_COMMAND; then
    PROMPT_COMMAND=("$__termlsp_first" "${PROMPT_COMMAND#"$__termlsp_first"$'\n'}" "${PROMPT_COMMAND[@]:1}")
    __termlsp_split=1
  fi
}

# For one line such as `exec bash`, has termlsp start the new shell. A lasting function would
# break `exec >file`, and so would this one in a file that the line sources.
__termlsp_watch_exec() {
  builtin local line="$__termlsp_line"
  ((__termlsp_version >= 400)) && [[ $line == [[:alpha:]]* && $line != *[^[:alnum:]_-]* ]] && line=${BASH_ALIASES[$line]-}
  [[ $line == *exec* && $line != *source* && " $line" != *' . '* && -x $__termlsp_self ]] || builtin return
  builtin local pattern='(^|[;&]) *exec( -l)? +[^ ;&|<>]*(sh|SHELL|BASH|0)[}"]*( +-[-a-zA-Z]+)* *$'
  if [[ $line =~ $pattern ]] && ! builtin shopt -qo posix && ! builtin declare -F exec >/dev/null; then
    __termlsp_execs=1
    builtin eval 'exec() { __termlsp_exec "$@"; }'
  fi
}

__termlsp_exec() {
  [[ $1 == -l ]] && builtin set -- "$2" -l "${@:3}"
  builtin type -P -- "$1" >/dev/null && TERMLSP_NONCE=$__termlsp_nonce builtin exec "$__termlsp_self" inject -- "$@"
  builtin exec "$@"
}

# Takes over only the keys that still accept the line. LF is what a CR typed ahead turns into.
__termlsp_bind() {
  builtin local keymap key keys
  for keymap in emacs vi-insert vi-command; do
    keys=$(builtin bind -m "$keymap" -q accept-line)
    builtin bind -m "$keymap" -x '"\e[633;1~": { __termlsp_enter "$_" && __termlsp_keep "$_"; } 2>/dev/null'
    builtin bind -m "$keymap" '"\e[633;2~": accept-line'
    for key in '"\C-m"' '"\C-j"'; do
      [[ $keys == *"$key"* ]] && builtin bind -m "$keymap" "$key"': "\e[633;1~\e[633;2~"' && __termlsp_bound=1
    done
  done
}

__termlsp_start() {
  [[ -n ${TERMLSP_HISTORY-} ]] && HISTFILE=$TERMLSP_HISTORY
  __termlsp_send "P;Hello=bash;${HOSTNAME-}"
  __termlsp_report names
  if [[ -n ${BASH_EXECUTION_STRING-} ]]; then
    __termlsp_send C
    builtin return
  fi
  if ((__termlsp_version >= 404)) && [[ ( -o emacs || -o vi ) && -z ${BLE_VERSION-} ]]; then
    __termlsp_bind
  fi
  __termlsp_hook
  __termlsp_shield "$1"
  __termlsp_writable PROMPT_COMMAND || __termlsp_prompt
}

[[ -n ${__termlsp_injected-} ]] || { __termlsp_start "$(builtin trap -p DEBUG)" || __termlsp_keep; } 2>/dev/null
fi
