# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2178
# termlsp's integration for bash 3.2 and later. It forks nothing at a prompt.
#
#   Enter, bound with `bind -x`   E      the exact line, whatever the history settings
#   PS0                           C      before 4.4 the DEBUG trap, and there is no E
#   first in PROMPT_COMMAND       P, D   before the user's hooks print
#   last in PROMPT_COMMAND        A      and puts back whatever a command or a hook removed
#   the end of PS1                B
#   round PS2                     F, G
#
# Variables that may hold secrets go to the file in TERMLSP_INBOX, and never to the terminal.
#
# bash copies a function's body at each call, so rare work has functions of its own.
if [[ $- == *i* && -z ${__termlsp_nonce-} ]] &&
  [[ -n ${__termlsp_injected-} || ( ${TERM-} != dumb && ${TERM-} != linux && -z ${BASH_EXECUTION_STRING-} ) ]]; then

__termlsp_flags=("$-")
builtin set +a
__termlsp_nonce=${TERMLSP_NONCE:-$RANDOM$RANDOM$RANDOM$RANDOM$$}
__termlsp_self=${TERMLSP_SELF-}
__termlsp_inbox=${TERMLSP_INBOX-}
builtin unset TERMLSP_NONCE TERMLSP_SELF
[[ -n ${TERMLSP_SOCKET-} ]] || builtin unset TERMLSP_INBOX # Under `termlsp shell`, nested shells use it too.
__termlsp_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))
__termlsp_tty=/dev/tty # not a descriptor, which the user may redirect
{ builtin : >/dev/tty; } 2>/dev/null || __termlsp_tty=/dev/stdout

__termlsp_open=$'\e]633;'
__termlsp_close=";n=$__termlsp_nonce"$'\a'

# What changes later is an array of one, since `set -a` exports no array.
__termlsp_state=(3) # 0: at the prompt; 1: a line was entered; 2: it runs; 3: it has ended
__termlsp_shielded=(0) __termlsp_continued=(0) __termlsp_unseen=('') __termlsp_prompts=('') __termlsp_line=('')
__termlsp_word=('') # the first of that line, if Enter's hook has seen it
__termlsp_cwd=('') __termlsp_path=('') __termlsp_bound=('') __termlsp_unbound=('') __termlsp_split=('') __termlsp_execs=('')
__termlsp_ran=([2]=1) __termlsp_key_told=(0) __termlsp_asked=('')
__termlsp_variables=('') __termlsp_private=('') __termlsp_ignores=('') __termlsp_listed=('')
__termlsp_saved=('') # set once it has had a history file, or has been started with none on purpose
[[ -z ${HISTFILE+set} || ${HISTFILE:-/dev/null} != /dev/null ]] || __termlsp_saved=1
__termlsp_stale=(1) # the next command's end has to look at the variables, whatever its line
__termlsp_semicolon='\x3b'
__termlsp_none=() # its subscript assigns a variable from inside a prompt

# What is added to the user's variables. "$_" as the last argument keeps $_, `&&` keeps a
# failure from `set -e`, and standard error is dropped for `set -x`.
__termlsp_first='{ __termlsp_end "$_" && __termlsp_keep "$_"; } 2>/dev/null'
__termlsp_last='{ __termlsp_prompt || builtin trap -p DEBUG >&- || __termlsp_shield "$(builtin trap -p DEBUG)"; } 9>&2 2>/dev/null'
__termlsp_ps0_start='${__termlsp_aside-}'
__termlsp_ps0_end='${__termlsp_none[__termlsp_state=2]-}${__termlsp_c-}'
__termlsp_alone="$__termlsp_first $__termlsp_last" # PROMPT_COMMAND, when the user has no hook
# PS0 puts the last hook back, for when a line has replaced both PROMPT_COMMAND and PS1.
__termlsp_ps0_rehook='${__termlsp_last[0${PROMPT_COMMAND[999]+1}]+${__termlsp_last#"${PROMPT_COMMAND[999]=$__termlsp_last}"}}'
__termlsp_ps2_start='\[${__termlsp_f-}\]'
__termlsp_ps2_end='\[${__termlsp_f+${__termlsp_open}G;$((++__termlsp_continued))$__termlsp_close}\]'
__termlsp_ps1_end='\[${__termlsp_b-}\]'
# PS1 ends a line that no hook has: one that removed them, or whose history expansion failed.
__termlsp_ps1_start='\[${__termlsp_unended[__termlsp_state]+${__termlsp_open}P;Cwd=${PWD//;/$__termlsp_semicolon}$__termlsp_close${__termlsp_open}D;${__termlsp_ran[__termlsp_state]+$?}$__termlsp_close}${__termlsp_none[__termlsp_state=0]-}\]'

__termlsp_show_marks() {
  __termlsp_b=("${__termlsp_open}B$__termlsp_close") __termlsp_c=("${__termlsp_open}C$__termlsp_close")
  __termlsp_f=("${__termlsp_open}F$__termlsp_close") __termlsp_aside=("${__termlsp_open}P;Aside$__termlsp_close")
  __termlsp_unended=([1]=1 [2]=1) __termlsp_unseen=''
}
__termlsp_show_marks

# After `exec 2>file` the prompts go there, so they hold no marks and the hooks send B and C.
__termlsp_hide_marks() {
  builtin unset __termlsp_b __termlsp_c __termlsp_f __termlsp_aside __termlsp_unended
  __termlsp_unseen=1
  __termlsp_send B
}

__termlsp_keep() { builtin :; }

__termlsp_writable() { builtin local "$1"; }

__termlsp_send() { builtin printf "$__termlsp_open%s$__termlsp_close" "$@" >>"$__termlsp_tty"; }

__termlsp_send_value() {
  # In any other locale, bash takes minutes to replace within a long text that is not ASCII. A short
  # one is spared the switch, since a locale that is not installed does not come back as it was.
  ((${#2} < 4096)) || builtin local LC_ALL=C
  builtin local __termlsp_text="$2" code char hex
  __termlsp_text=${__termlsp_text//\\/\\\\}
  __termlsp_text=${__termlsp_text//;/\\x3b}
  if [[ $__termlsp_text == *[[:cntrl:]]* ]]; then
    for ((code = 1; code < 32; code++)); do
      builtin printf -v hex %02x "$code"
      builtin printf -v char %b "\\x$hex"
      __termlsp_text=${__termlsp_text//$char/\\x$hex}
    done
  fi
  __termlsp_send "$1$__termlsp_text"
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
  [[ -n ${BASH_EXECUTION_STRING-} ]] || __termlsp_tell_history
  [[ -z $__termlsp_inbox ]] || __termlsp_tell_variables
}

# A shell that has never had a history file is not private for that. One that gives it up is.
__termlsp_tell_history() {
  builtin local __termlsp_off='' __termlsp_patterns="${HISTIGNORE-}"
  if [[ ${HISTFILE:-/dev/null} != /dev/null && ${HISTSIZE-} != 0 ]]; then
    __termlsp_saved=1
  elif [[ -n $__termlsp_saved ]]; then
    __termlsp_off=1
  elif [[ -n ${HISTFILE-} ]]; then
    __termlsp_patterns='*'
  fi
  [[ -o history ]] || __termlsp_off=1
  if [[ $__termlsp_off != "$__termlsp_private" ]]; then
    __termlsp_private=$__termlsp_off
    __termlsp_send "P;Private=$__termlsp_off"
  fi
  if [[ $__termlsp_patterns != "$__termlsp_ignores" ]]; then
    __termlsp_ignores=$__termlsp_patterns
    __termlsp_send_value 'P;HistIgnore=' "$__termlsp_patterns"
  fi
}

# Keeps the values from `set -x`, whose output BASH_XTRACEFD may send to a file. Under `ulimit -f`
# a write would end the shell, so its signal is ignored meanwhile.
__termlsp_tell_variables() {
  __termlsp_stale=1
  [[ -f $__termlsp_inbox/variables ]] || builtin return 0
  builtin local __termlsp_options="$-"
  builtin set +x
  builtin trap '' XFSZ
  __termlsp_list_variables && __termlsp_write_variables && __termlsp_stale=''
  builtin trap - XFSZ
  [[ $__termlsp_options != *x* ]] || builtin set -x
}

# bash cannot list its variables into another without a fork, so their names go through a file.
# That is written over and not cut, which would make ext4 wait for the disk.
__termlsp_list_variables() {
  builtin local __termlsp_all
  { builtin compgen -v -X '__termlsp_*'; builtin printf '\0'; } 1<>"$__termlsp_inbox/names" &&
    builtin read -r -d '' __termlsp_all <"$__termlsp_inbox/names" || builtin return
  [[ $__termlsp_all == "$__termlsp_listed" ]] || __termlsp_choose_variables
}

__termlsp_choose_variables() {
  builtin local IFS=$'\n' __termlsp_name
  __termlsp_listed=$__termlsp_all
  __termlsp_watched=(XDG_CONFIG_HOME)
  for __termlsp_name in $__termlsp_all; do
    case $__termlsp_name in
      PWD | OLDPWD | *PATH) ;;
      *KEY* | *TOKEN* | *SECRET* | *PASS* | *PW* | *PSK* | *PAT* | *AUTH* | *CRED* | *COOKIE* | *UR[LI]* | *DSN* | *PROXY* | *CONN* | \
        *[Kk]ey* | *[Tt]oken* | *[Ss]ecret* | *[Pp]ass* | *[Pp]w* | *[Pp]sk* | *[Pp]at* | *[Aa]uth* | *[Cc]red* | *[Cc]ookie* | \
        *[Uu]r[li]* | *[Dd]sn* | *[Pp]roxy* | *[Cc]onn*)
        __termlsp_watched+=("$__termlsp_name")
        ;;
    esac
  done
}

__termlsp_write_variables() {
  builtin local IFS=$'\n' __termlsp_name __termlsp_elements __termlsp_value
  builtin local -a __termlsp_entries
  __termlsp_entries=(-) # Before 4.4, an empty array is unset to `set -u`.
  for __termlsp_name in "${__termlsp_watched[@]}"; do
    __termlsp_elements="${__termlsp_name}[@]"
    for __termlsp_value in "${!__termlsp_elements-}"; do
      __termlsp_entries+=("$__termlsp_name=${__termlsp_value:0:20000}")
    done
  done
  [[ ${__termlsp_entries[*]} != "$__termlsp_variables" ]] || builtin return 0
  builtin printf '%s\0' "${__termlsp_entries[@]}" '' >>"$__termlsp_inbox/variables" &&
    __termlsp_variables=${__termlsp_entries[*]}
}

# Ends the command, and leaves $? as it was for the user's hooks.
__termlsp_end() {
  builtin local status="$?" names=''
  ((__termlsp_state == 3)) && builtin return "$status"
  # bash cannot list its functions into a variable without a fork. So they are sent when the
  # line may have changed them, and when they are wanted: after "command not found".
  case " $__termlsp_line" in
    *'()'* | *'( )'* | *function* | *source* | *[\ \;\&]'. '* | *eval* | *unset* | *alias* | *bind*) names=1 __termlsp_key_told=0 ;;
    *) ((status == 127)) || builtin declare -F -- "${__termlsp_word:-.}" >/dev/null && names=1 ;;
  esac
  # Only a program with plain arguments is sure to have left the shell's variables and options alone.
  case $names$__termlsp_unbound$__termlsp_stale:$__termlsp_word in
    :read | :set | :shopt | :export | :declare | :typeset | :readonly | :printf | :mapfile | :readarray | :builtin | :command | :fc | :) ;;
    :*) [[ ${PWD-} != "$__termlsp_cwd" ]] ;;
  esac && __termlsp_report "$names"
  ((status == 0 || __termlsp_key_told)) || __termlsp_tell_key
  __termlsp_send "D;$status"
  [[ -n $__termlsp_execs ]] && builtin unset -f exec
  __termlsp_state=3 __termlsp_shielded=0 __termlsp_execs='' __termlsp_line='' __termlsp_word=''
  builtin return "$status"
}

# Fails when a DEBUG trap may want a shield. The caller has to look: functions cannot see one.
__termlsp_prompt() {
  case $__termlsp_state in [012]) __termlsp_end ;; esac # unlike a test, `case` keeps $?
  [[ ${PROMPT_COMMAND[*]-} == "$__termlsp_alone" && -n ${PROMPT_COMMAND[999]-} ]] || __termlsp_after_hooks
  [[ -n $__termlsp_unbound ]] && __termlsp_bind_hook
  __termlsp_send A
  if [[ ! -t 9 && ( -f /dev/fd/9 || /dev/fd/9 -ef /dev/null ) ]]; then # 9 is the shell's standard error
    __termlsp_hide_marks
  elif [[ -n $__termlsp_unseen ]]; then
    __termlsp_show_marks
  fi
  builtin local expands=1
  builtin shopt -q promptvars || expands='' __termlsp_state=0
  [[ "$expands|${PS0-}|${PS1-}|${PS2-}" == "$__termlsp_prompts" ]] || __termlsp_mark_prompts "$expands"
  ((__termlsp_shielded)) || [[ -o posix ]] # where `trap -p` prints even for no trap
}

# The user's hooks, such as direnv's, may have changed anything.
__termlsp_after_hooks() {
  builtin local status=0 # With the same locals as at a command's end, the list of names stays the same.
  __termlsp_report ''
  [[ -z $__termlsp_split && ${PROMPT_COMMAND-} == "$__termlsp_first"* && ${PROMPT_COMMAND[999]-} == "$__termlsp_last" &&
    ${PROMPT_COMMAND[-1]} == "$__termlsp_last" ]] || __termlsp_hook
}

__termlsp_mark_prompts() {
  builtin local ps0="${PS0-}" ps2="${PS2-}" flags="$-"
  builtin set +a
  __termlsp_unmark_ps1
  ps0=${ps0//"$__termlsp_ps0_start"} ps0=${ps0//"$__termlsp_ps0_rehook"} ps0=${ps0//"$__termlsp_ps0_end"} ps0=${ps0//"${__termlsp_c-}"}
  ps2=${ps2//"$__termlsp_ps2_start"} ps2=${ps2//"$__termlsp_ps2_end"}
  if [[ -n $1 ]]; then
    PS1=$__termlsp_ps1_start${PS1-}$__termlsp_ps1_end
    ((__termlsp_version >= 404)) && PS0=${ps0:+$__termlsp_ps0_start$ps0}$__termlsp_ps0_end
    ((__termlsp_version >= 501)) && __termlsp_writable PROMPT_COMMAND && PS0+=$__termlsp_ps0_rehook
    PS2=$__termlsp_ps2_start$ps2$__termlsp_ps2_end
    [[ -z $__termlsp_bound ]] && builtin export -n PS1 # nothing would take the marks out for a child
  else
    PS1="${PS1-}\\[${__termlsp_b-}\\]" PS0=$ps0${__termlsp_c-} PS2=$ps2
  fi
  __termlsp_prompts="$1|${PS0-}|${PS1-}|${PS2-}"
  [[ $flags != *a* ]] || builtin set -a
}

# PS0 must not be changed like this once the prompt is up: bash would print freed memory.
__termlsp_unmark_ps1() {
  [[ -n ${PS1-} ]] && PS1=${PS1//"$__termlsp_ps1_start"} PS1=${PS1//"$__termlsp_ps1_end"} PS1=${PS1//"\\[${__termlsp_b-}\\]"}
}

# Puts our hooks first and last. The first shares element 0 with the user's text, so that
# assigning to PROMPT_COMMAND does what it always did; the last is out of that reach from 5.1 on.
# shellcheck disable=SC2179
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
  builtin eval "builtin set -- ${1%$'\n'trap -- *RETURN}"
  builtin local action=''
  [[ ${4-} == DEBUG && $3 != - ]] && action=$3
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
    __termlsp_report ''
    __termlsp_send C
    __termlsp_hook
    __termlsp_watch_exec
  fi
  builtin return "$status"
}

__termlsp_enter() {
  ((__termlsp_state == 0)) || builtin return # `read -e`
  __termlsp_word=${READLINE_LINE:0:256} __termlsp_word=${__termlsp_word%% *}
  [[ -n ${TERMLSP_ASK-} ]] && __termlsp_ask && builtin return
  __termlsp_state=1 __termlsp_line=$READLINE_LINE
  [[ ${PWD-} == "$__termlsp_cwd" ]] || __termlsp_report '' # a key may have changed the directory
  if [[ $__termlsp_line != *[\!^\\\;[:cntrl:]]* ]]; then
    __termlsp_send "E;$__termlsp_line"
  # Under these options, a line with history expansion comes back to be edited unseen by us.
  elif [[ $__termlsp_line != *[\!^]* || ( $BASHOPTS != *histverify* && $BASHOPTS != *histreedit* ) ]]; then
    __termlsp_send_value 'E;' "$__termlsp_line"
  fi
  [[ -n $__termlsp_unseen && $__termlsp_line =~ ^[[:space:]]*[^#[:space:]] ]] && __termlsp_send C
  __termlsp_complete || __termlsp_unbind_hook
  [[ ${PROMPT_COMMAND-} == *__termlsp_end* ]] || __termlsp_hook
  [[ $__termlsp_line != *exec* && ${BASH_ALIASES[*]-} != *exec* ]] || __termlsp_watch_exec
  # Children, and commands that look, get the user's own prompt.
  [[ $__termlsp_line == *PS1* || ( -n ${PS1-} && ${PS1@a} == *x* ) ]] && __termlsp_unmark_ps1
  [[ $__termlsp_line != *'|'* ]] || __termlsp_split_hook
}

# Only an element of its own sees a pipeline's PIPESTATUS.
__termlsp_split_hook() {
  if ((__termlsp_version >= 501)) && [[ ${PROMPT_COMMAND-} == "$__termlsp_first"$'\n'* ]] &&
    [[ $__termlsp_line != *PROMPT_COMMAND* && $__termlsp_line != *eval* && $__termlsp_line != *source* ]] &&
    __termlsp_writable PROMPT_COMMAND; then
    builtin unset 'PROMPT_COMMAND[999]'
    PROMPT_COMMAND=("$__termlsp_first" "${PROMPT_COMMAND#"$__termlsp_first"$'\n'}" "${PROMPT_COMMAND[@]:1}" [999]="$__termlsp_last")
    __termlsp_split=1
  fi
}

# Tells `termlsp shell`, at a failure, what its key for fixes is bound to, if that may have changed.
__termlsp_tell_key() {
  __termlsp_key_told=1
  [[ -n ${TERMLSP_KEY-} && ( -o emacs || -o vi ) ]] || builtin return 0
  builtin local key="${TERMLSP_KEY/#ctrl-/\\C-}" own all
  key=$'\n'\"${key/#alt-/\\e}
  own=$'\n'$(builtin bind -s; builtin bind -X) all=$'\n'$(builtin bind -p)
  if [[ $own == *"$key"* ]]; then # alone, or as the start of a chord
    all=user
  elif [[ $all == *"$key\": "* ]]; then
    all=${all#*"$key\": "}
  else
    all=''
  fi
  __termlsp_send "P;FixKey=${all%%$'\n'*}"
}

# Under `termlsp shell`, has a question answered in place of running it. Only a line that does
# not start with a command costs a process.
__termlsp_ask() {
  builtin local line="$READLINE_LINE" word="$__termlsp_word"
  if [[ -n $__termlsp_asked ]]; then
    __termlsp_asked=''
    __termlsp_bind_all '"\e[633;2~": accept-line'
  fi
  [[ $line == [^[:space:]]*' '* && -x $__termlsp_self ]] || builtin return
  case $TERMLSP_ASK:$word in
    all:*) ;;
    *:if | *:while | *:until | *:for | *:do | *:then | *:in) [[ $line != *[\;$'\n']* ]] || builtin return ;; # sentences start so too
    *) [[ $word != *[=/]* ]] && ! builtin type -t -- "$word" >/dev/null || builtin return ;;
  esac
  TERMLSP_LINE=$line "$__termlsp_self" prompt check </dev/tty && __termlsp_answer "$line"
}

# Round a `bind -x` command, bash wipes the prompt's last line and redraws only that.
__termlsp_answer() {
  builtin local line="$1" prompt="${PS1@P}"
  prompt=${prompt//[$'\001\002']}
  builtin printf '%s%s\n' "${prompt##*$'\n'}" "$line" >/dev/tty
  [[ -o history ]] && builtin history -s -- "$line"
  READLINE_LINE='' __termlsp_asked=1
  __termlsp_bind_all '"\e[633;2~": end-of-line' # the rest of this Enter
  builtin bind -m vi-command '"\e[633;2~": vi-insertion-mode' # as a new prompt starts
  TERMLSP_LINE=$line "$__termlsp_self" prompt answer </dev/tty >/dev/tty 2>&1
  __termlsp_send A
  [[ $prompt != *$'\n'* ]] || builtin printf '%s\n' "${prompt%$'\n'*}" >/dev/tty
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
  builtin type -P -- "$1" >/dev/null &&
    TERMLSP_NONCE=$__termlsp_nonce TERMLSP_INBOX=$__termlsp_inbox builtin exec "$__termlsp_self" inject -- "$@"
  builtin exec "$@"
}

# Succeeds only for a line that cannot need a continuation.
__termlsp_complete() {
  builtin local line="$__termlsp_line" word="$__termlsp_word"
  case $word in
    PROMPT_COMMAND=*) __termlsp_drop_quoted || builtin return ;;
    '' | *=* | if | for | while | until | case | select | function | coproc | time) builtin return 1 ;;
  esac
  [[ $line != *[^[:alnum:]\ _./~=:,+@%*?-]* && -z ${BASH_ALIASES[$word]-} ]]
}

# Takes what is quoted out of the caller's line. One that removes our other hooks is worth this
# closer look, so that Enter's can put them back.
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
__termlsp_unbind_hook() {
  __termlsp_unbound=1
  __termlsp_bind_all '"\e[633;1~": end-of-line'
}

__termlsp_bind_hook() {
  __termlsp_unbound=''
  __termlsp_bind_all -x '"\e[633;1~": { __termlsp_enter "$_" && __termlsp_keep "$_"; } 2>/dev/null'
}

__termlsp_bind_all() {
  builtin bind -m emacs "$@"
  builtin bind -m vi-insert "$@"
  builtin bind -m vi-command "$@"
}

# Takes over Enter unless the user has. LF is what a CR turns into when it is typed ahead.
__termlsp_bind() {
  builtin local keymap keys
  for keymap in emacs vi-insert vi-command; do
    keys=$(builtin bind -m "$keymap" -q accept-line)
    [[ $keys == *'"\C-m"'* && $keys == *'"\C-j"'* ]] || builtin return
  done
  __termlsp_bound=1
  __termlsp_bind_hook
  __termlsp_bind_all '"\e[633;2~": accept-line'
  builtin bind -m vi-command '"\e[200~": bracketed-paste-begin' # or a fix would be taken for vi commands
  __termlsp_bind_all '"\C-m": "\e[633;1~\e[633;2~"'
  __termlsp_bind_all '"\C-j": "\e[633;1~\e[633;2~"'
}

__termlsp_rehook() { ((__termlsp_state != 2)) || __termlsp_hook || builtin :; }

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
  builtin local fragile=1 # before 5.1, or if the rc file unsets the variable or makes it an array
  if ((__termlsp_version >= 501)) && builtin declare -p PROMPT_COMMAND >/dev/null; then
    [[ -n ${PROMPT_COMMAND+set} && ${PROMPT_COMMAND@a} == *a* ]] || fragile=''
  fi
  __termlsp_hook
  __termlsp_shield "$1"
  # Reading the rc file again would then remove both hooks, and the marks in PS1.
  if [[ -n $fragile && $1 != *"' RETURN" ]]; then
    builtin trap '{ __termlsp_rehook "$_"; } 2>/dev/null' RETURN
  fi
  __termlsp_writable PROMPT_COMMAND || __termlsp_prompt
}

[[ $__termlsp_flags != *a* ]] || builtin set -a
[[ -n ${__termlsp_injected-} ]] || { __termlsp_start "$(builtin trap -p DEBUG RETURN)" || __termlsp_keep; } 2>/dev/null
fi
