# shellcheck shell=bash disable=SC1091,SC2016,SC2034,SC2064,SC2128,SC2154,SC2178,SC2179
# termlsp's integration for bash 3.2 and later. It forks nothing at a prompt.
#
# It sends these marks, each as ESC ] 633 ; MARK ; n=NONCE BEL:
#
#   mark          meaning                         sent by
#   A             The prompt starts.              the last hook in PROMPT_COMMAND
#   B             The input starts.               the end of PS1
#   F, G          A continuation starts, ends.    the start and the end of PS2
#   E;LINE        This is the exact line.         a hook on Enter, from bash 4.4 on
#   P;Aside       What follows is not output.     the start of PS0, if the user has one
#   C             The output starts.              the end of PS0, or before 4.4 the DEBUG trap
#   P;NAME=VALUE  A property has changed.         the first hook in PROMPT_COMMAND, and the last
#   D;STATUS      The command has ended.          the first hook, before the user's hooks print
#
# The last hook also puts back whatever a command or another hook has removed. Variables that may
# hold secrets go to the file in TERMLSP_INBOX, and never to the terminal. Under ble.sh, its hooks send E, C and D.
#
# __termlsp_state goes round these states:
#
#   state         meaning                         set by
#   36#prompt     The user is typing.             PS1
#   36#entered    A line has been entered.        the hook on Enter
#   36#running    The line runs.                  PS0, or before 4.4 the DEBUG trap
#   36#ended      D has been sent.                the first hook
#
# Each is a word read as a number in base 36, because a prompt can assign nothing but a number, and
# a named constant would cost a lookup at every prompt. A prompt stores it in decimal, so compare
# states in (( )). They are too large to index an array.
#
# A flag is "yes" or empty, unless its comment says otherwise.
#
# bash copies a function's body at each call, so rare work has functions of its own. Builtins are
# called through `builtin`, since the user may have functions with their names.
#
# start.bash, join.bash and byhand.bash read this file, and then turn the integration on. No `if` goes round it here,
# since bash would hold all of it in memory twice, and that delays the first prompt.
[[ $- == *i* && -z ${__termlsp_nonce-} ]] || builtin return 0

# Under `set -a` our variables would be exported, so it is off until the end of this file.
__termlsp_shell_flags=("$-")
builtin set +a
__termlsp_nonce=${TERMLSP_NONCE:-$RANDOM$RANDOM$RANDOM$RANDOM$$}
__termlsp_self=${TERMLSP_SELF-}
__termlsp_inbox=${TERMLSP_INBOX-}
builtin unset TERMLSP_NONCE TERMLSP_SELF
[[ -n ${TERMLSP_SOCKET-} ]] || builtin unset TERMLSP_INBOX # Under `termlsp shell`, nested shells use it too.
__termlsp_version=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1])) # For bash 4.4 this is 404.

# Marks are written to the terminal by its name, since the user may redirect any descriptor.
__termlsp_tty=/dev/tty
{ builtin : >/dev/tty; } 2>/dev/null || __termlsp_tty=/dev/stdout
__termlsp_open=$'\e]633;'
__termlsp_close=";n=$__termlsp_nonce"$'\a'
__termlsp_semicolon='\x3b'

# Each variable that changes later is an array of one, since `set -a` exports no array.
__termlsp_state=(36#ended)
__termlsp_line=('')             # This is the line that has been entered.
__termlsp_word=('')             # This is its first word, if the hook on Enter has seen it.
__termlsp_continuations=(0)     # This counts the continuation prompts.
__termlsp_marked_prompts=('')   # These are the prompts as they were when we last put marks in them.
__termlsp_marks_hidden=('')     # The prompts hold no marks, because they do not reach the terminal.
__termlsp_enter_bound=('')      # We have taken over Enter.
__termlsp_enter_wipes=('')      # That makes bash wipe the prompt's row.
__termlsp_enter_repeats=('')    # bash does not know how to, and would repeat the row. So the hook wipes it.
__termlsp_enter_paused=('')     # The hook on Enter is off until the next full prompt.
__termlsp_ble_has_hooks=('')    # ble.sh has called our hook for this prompt.
__termlsp_answered=('')         # The last line was a question, and Enter has to accept lines again.
__termlsp_hook_is_split=('')    # The first hook has an element of PROMPT_COMMAND to itself.
__termlsp_has_company=('')      # The user has hooks too.
__termlsp_ps1_withheld=('')     # The user has exported PS1, and we have undone that.
__termlsp_exec_defined=('')     # Our function stands in for `exec` during this line.
__termlsp_debug_wrapped=(0)     # The DEBUG trap sets this to 1 if it is still our wrapper.
__termlsp_debug_is_shared=('')  # That wrapper holds a trap of the user's.
__termlsp_listed_names=('')     # These are the names of all variables when they were last searched.
__termlsp_variables_stale=(yes) # The next command's end has to look at the variables, whatever its line.
__termlsp_sourced_trap=('')     # Before 4.4, this is the DEBUG trap that a sourced file has set.
__termlsp_had_history=('')      # The shell has had a history file, or was started with none on purpose.
[[ -z ${HISTFILE+set} || ${HISTFILE:-/dev/null} != /dev/null ]] || __termlsp_had_history=yes

# These hold what termlsp was last told, so that only changes are sent.
__termlsp_told_cwd=('') __termlsp_told_path=('') __termlsp_told_variables=('')
__termlsp_told_private=('') __termlsp_told_ignores=('') __termlsp_told_key=('')

# These are the hooks for PROMPT_COMMAND. "$_" as the last argument keeps $_, `&&` keeps a failure
# from `set -e`, and standard error is dropped because of `set -x`. The last hook forks only if there
# is a DEBUG trap that is not wrapped yet: with its output closed, `trap -p` fails if it prints one.
# Such a trap sees the last hook. bash-preexec's takes no command for the user's if its output is redirected.
__termlsp_quietly='9>&2 2>/dev/null'
[[ $__termlsp_tty != /dev/tty ]] || __termlsp_quietly+=' >&2'
__termlsp_first_hook=('{ __termlsp_end "$_" && __termlsp_noop "$_"; } 2>/dev/null')
__termlsp_last_hook=('{ __termlsp_prompt || builtin trap -p DEBUG >&- ||')
__termlsp_last_hook+=' __termlsp_wrap_debug_trap "$(builtin trap -p DEBUG)"; } '$__termlsp_quietly
__termlsp_only_our_hooks="$__termlsp_first_hook $__termlsp_last_hook"
__termlsp_return_hook=('__termlsp_on_return "$_"') # This is for the RETURN trap.

# This loop runs its body once, and then puts PIPESTATUS back by evaluating __termlsp_pipestatus. It is the
# only way to do so that leaves $? alone, and does not itself set PIPESTATUS.
__termlsp_passes=(0) __termlsp_pipestatus=(0)
__termlsp_once='for ((__termlsp_passes = 1; __termlsp_passes--; __termlsp_pipestatus));'

# These go round the user's prompts. A prompt cannot run a command without a fork, so it assigns in a
# subscript of an empty array. And ${__termlsp_if[CONDITION]+TEXT} gives the text if the condition is 1.
__termlsp_empty=()
__termlsp_if=([1]=yes)
__termlsp_ps0_start='${__termlsp_aside_mark-}'
__termlsp_ps0_end='${__termlsp_empty[__termlsp_state=36#running]-}${__termlsp_output_mark-}'
__termlsp_ps2_start='\[${__termlsp_continuation_mark-}\]'
__termlsp_ps2_end='\[${__termlsp_continuation_mark+${__termlsp_open}G;$((++__termlsp_continuations))$__termlsp_close}\]'
__termlsp_ps1_end='\[${__termlsp_input_mark-}\]'
# PS1 sends D for a line that no hook has ended: one that removed them, or whose history expansion failed.
__termlsp_ps1_start='\[${__termlsp_if_shown[__termlsp_state==36#entered||__termlsp_state==36#running]+'
__termlsp_ps1_start+='${__termlsp_open}P;Cwd=${PWD//;/$__termlsp_semicolon}$__termlsp_close'
__termlsp_ps1_start+='${__termlsp_open}D;${__termlsp_if[__termlsp_state==36#running]+$?}$__termlsp_close}'
__termlsp_ps1_start+='${__termlsp_empty[__termlsp_state=36#prompt]-}\]'
# PS0 puts the last hook back if it is missing, and prints nothing. So the hook outlives a line that
# replaces both PROMPT_COMMAND and PS1.
__termlsp_ps0_restore='${__termlsp_last_hook[0${PROMPT_COMMAND[999]+1}]+'
__termlsp_ps0_restore+='${__termlsp_last_hook#"${PROMPT_COMMAND[999]=$__termlsp_last_hook}"}}'

# Sets the variables through which the prompts send their marks.
__termlsp_show_marks() {
  __termlsp_input_mark=("${__termlsp_open}B$__termlsp_close")
  __termlsp_output_mark=("${__termlsp_open}C$__termlsp_close")
  __termlsp_continuation_mark=("${__termlsp_open}F$__termlsp_close")
  __termlsp_aside_mark=("${__termlsp_open}P;Aside$__termlsp_close")
  __termlsp_if_shown=([1]=yes)
  __termlsp_marks_hidden=''
}
__termlsp_show_marks

# Takes the marks out of the prompts, which go to the file after `exec 2>file`. The hooks then send B and C.
__termlsp_hide_marks() {
  builtin unset __termlsp_input_mark __termlsp_output_mark __termlsp_continuation_mark __termlsp_aside_mark \
    __termlsp_if_shown
  __termlsp_marks_hidden=yes
  __termlsp_send B
}

# Does nothing, so that $_ becomes its argument.
__termlsp_noop() { builtin :; }

# Fails if the variable $1 is read-only.
__termlsp_is_writable() { builtin local "$1"; }

# Sets the caller's __termlsp_printed to what the command "$@" prints. With an inbox, that takes no fork.
# SIGXFSZ is ignored meanwhile, since under `ulimit -f` a write would end the shell.
__termlsp_capture() {
  builtin local file="$__termlsp_inbox/printed-$$"
  builtin trap '' XFSZ
  [[ -n $__termlsp_inbox ]] && { "$@"; builtin printf '\0'; } 1<>"$file" &&
    IFS='' builtin read -r -d '' __termlsp_printed <"$file" || __termlsp_printed=$("$@")
  builtin trap - XFSZ
}

# Sends the mark $1.
__termlsp_send() { builtin printf "$__termlsp_open%s$__termlsp_close" "$@" >>"$__termlsp_tty"; }

# Sends the mark that starts with $1 and ends with the value $2, escaped.
__termlsp_send_value() {
  # Outside the C locale, bash takes minutes to replace within a long text that is not ASCII. A short
  # text is spared the switch, since a locale that is not installed does not come back as it was.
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

# Tells termlsp what has changed. If $1 is not empty, it also sends the names of functions and aliases.
__termlsp_report() {
  builtin local names="$1"
  if [[ ${PWD-} != "$__termlsp_told_cwd" ]]; then
    __termlsp_told_cwd=${PWD-}
    __termlsp_send_value 'P;Cwd=' "${PWD-}"
  fi
  if [[ ${PATH-} != "$__termlsp_told_path" ]]; then
    __termlsp_told_path=${PATH-} names=yes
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

# Tells whether the shell is in a private mode, which is sent as 1, and which lines it keeps out of its
# history. Giving up a history file is private, but never having had one is not.
__termlsp_tell_history() {
  builtin local __termlsp_off='' __termlsp_patterns="${HISTIGNORE-}"
  if [[ ${HISTFILE:-/dev/null} != /dev/null && ${HISTSIZE-} != 0 ]]; then
    __termlsp_had_history=yes
  elif [[ -n $__termlsp_had_history ]]; then
    __termlsp_off=1
  elif [[ -n ${HISTFILE-} ]]; then
    __termlsp_patterns='*'
  fi
  [[ -o history ]] || __termlsp_off=1
  if [[ $__termlsp_off != "$__termlsp_told_private" ]]; then
    __termlsp_told_private=$__termlsp_off
    __termlsp_send "P;Private=$__termlsp_off"
  fi
  if [[ $__termlsp_patterns != "$__termlsp_told_ignores" ]]; then
    __termlsp_told_ignores=$__termlsp_patterns
    __termlsp_send_value 'P;HistIgnore=' "$__termlsp_patterns"
  fi
}

# Reports the variables that may hold secrets. `set -x` is off meanwhile, since BASH_XTRACEFD may send
# the values to a file. SIGXFSZ is ignored, since under `ulimit -f` a write would end the shell.
__termlsp_tell_variables() {
  __termlsp_variables_stale=yes
  [[ -f $__termlsp_inbox/variables ]] || builtin return 0
  builtin local __termlsp_options="$-"
  builtin set +x
  builtin trap '' XFSZ
  __termlsp_list_variables && __termlsp_write_variables && __termlsp_variables_stale=''
  builtin trap - XFSZ
  [[ $__termlsp_options != *x* ]] || builtin set -x
}

# Notices new variables. bash cannot list them into a variable without a fork, so their names go through
# a file. That is overwritten in place, because truncating it would make ext4 wait for the disk.
__termlsp_list_variables() {
  builtin local __termlsp_all
  { builtin compgen -v -X '__termlsp_*'; builtin printf '\0'; } 1<>"$__termlsp_inbox/names" &&
    builtin read -r -d '' __termlsp_all <"$__termlsp_inbox/names" || builtin return
  [[ $__termlsp_all == "$__termlsp_listed_names" ]] || __termlsp_choose_variables
}

# Picks from the caller's list the variables whose names suggest a secret.
__termlsp_choose_variables() {
  builtin local IFS=$'\n' __termlsp_name
  __termlsp_listed_names=$__termlsp_all
  __termlsp_watched=(XDG_CONFIG_HOME)
  for __termlsp_name in $__termlsp_all; do
    case $__termlsp_name in
      PWD | OLDPWD | *PATH) ;;
      *KEY* | *TOKEN* | *SECRET* | *PASS* | *PW* | *PSK* | *PAT* | *AUTH* | *CRED* | *COOKIE* | *UR[LI]* | *DSN* | \
        *PROXY* | *CONN*)
        __termlsp_watched+=("$__termlsp_name")
        ;;
      *[[:lower:]]*) # Few names have small letters, and each pattern takes time.
        case $__termlsp_name in
          *[Kk]ey* | *[Tt]oken* | *[Ss]ecret* | *[Pp]ass* | *[Pp]w* | *[Pp]sk* | *[Pp]at* | *[Aa]uth* | *[Cc]red* | \
            *[Cc]ookie* | *[Uu]r[li]* | *[Dd]sn* | *[Pp]roxy* | *[Cc]onn*)
            __termlsp_watched+=("$__termlsp_name")
            ;;
        esac
        ;;
    esac
  done
}

# Appends those variables to the inbox if any has changed. A value is cut beyond the longest that termlsp masks.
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
  [[ ${__termlsp_entries[*]} != "$__termlsp_told_variables" ]] || builtin return 0
  builtin printf '%s\0' "${__termlsp_entries[@]}" '' >>"$__termlsp_inbox/variables" &&
    __termlsp_told_variables=${__termlsp_entries[*]}
}

# This is the first hook. It ends the command, and leaves $? as it was for the user's hooks.
__termlsp_end() {
  builtin local status="$?" names=''
  ((__termlsp_state == 36#ended)) && builtin return "$status"
  # bash cannot list its functions into a variable without a fork. So they are sent when the
  # line may have changed them, and when they are wanted: after "command not found" (127).
  case " $__termlsp_line" in
    *'()'* | *'( )'* | *function* | *source* | *[\ \;\&]'. '* | *eval* | *unset* | *alias* | *bind*)
      names=yes __termlsp_told_key='' ;;
    *) ((status == 127)) || builtin declare -F -- "${__termlsp_word:-.}" >/dev/null && names=yes ;;
  esac
  # Only a program with plain arguments is sure to have left the shell's variables and options alone.
  # So the report is skipped if no flag is set, the first word is no such builtin, and PWD is the same.
  case $names$__termlsp_enter_paused$__termlsp_variables_stale:$__termlsp_word in
    :read | :set | :shopt | :export | :declare | :typeset | :readonly | :printf | :mapfile | :readarray | \
      :builtin | :command | :fc | :) ;;
    :*) [[ ${PWD-} != "$__termlsp_told_cwd" ]] ;;
  esac && __termlsp_report "$names"
  ((status == 0)) || [[ -n $__termlsp_told_key ]] || __termlsp_tell_key
  __termlsp_send "D;$status"
  # bash wipes the prompt's row before the hook on Enter, and would take output that has no final newline with it.
  # So the prompt gets a row of its own, as in zsh: these spaces reach the next row only from the middle of one.
  [[ -z $__termlsp_enter_wipes ]] || builtin printf '%*s\r\e[K' "${COLUMNS-}" '' >>"$__termlsp_tty"
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_end "$status"
  [[ -z $__termlsp_has_company ]] || __termlsp_unmark_prompts
  [[ -n $__termlsp_exec_defined ]] && builtin unset -f exec
  __termlsp_state=36#ended __termlsp_debug_wrapped=0 __termlsp_exec_defined='' __termlsp_line='' __termlsp_word=''
  builtin return "$status"
}

# Before 5.1 the user's hooks follow ours in one text, so the first hook has to keep PIPESTATUS for them.
__termlsp_use_shared_hook() {
  __termlsp_first_hook="{ $__termlsp_once"' do __termlsp_end_pipeline "${PIPESTATUS[@]}" "$_" &&'
  __termlsp_first_hook+=' __termlsp_noop "$_"; done; } 2>/dev/null'
}

# This is that hook. Its arguments are PIPESTATUS and $_, or none if bash-preexec calls it.
__termlsp_end_pipeline() {
  builtin local __termlsp_status="$?"
  builtin local __termlsp_code="$__termlsp_status" # Other names would count as the user's new variables.
  # In a shell that has joined us, bash-preexec first calls this after our last hook, when there is nothing to end.
  [[ $# != 0 || $__termlsp_state != 36#prompt ]] || builtin return "$__termlsp_status"
  __termlsp_keep_pipestatus "$@"
  ((__termlsp_version >= 404)) || __termlsp_correct_code
  __termlsp_set_status "$__termlsp_code"
  __termlsp_end
  builtin return "$__termlsp_status"
} 2>/dev/null

__termlsp_set_status() { builtin return "$1"; }

# Has the loop of __termlsp_once set PIPESTATUS to all the arguments but the last.
__termlsp_keep_pipestatus() {
  builtin local index
  __termlsp_pipestatus=0
  for ((index = 0; $# > 1; index++)); do
    __termlsp_pipestatus=$__termlsp_pipestatus,PIPESTATUS[$index]=$1
    builtin shift
  done
}

# This is the last hook. It fails if there may be a DEBUG trap to wrap. The caller has to look for that,
# since a function cannot see one.
__termlsp_prompt() {
  # The first hook may be gone. Unlike a test, `case` keeps $?, and no prompt stores this state in decimal.
  case $__termlsp_state in 36#ended) ;; *) __termlsp_end ;; esac
  [[ -z ${BLE_ATTACHED-} ]] || __termlsp_ble_prompt || builtin return 0
  [[ ${PROMPT_COMMAND[*]-} == "$__termlsp_only_our_hooks" && -n ${PROMPT_COMMAND[999]-} ]] || __termlsp_after_hooks
  [[ -n $__termlsp_enter_paused ]] && __termlsp_resume_enter_hook
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_prompt
  __termlsp_send A
  if [[ ! -t 9 && ( -f /dev/fd/9 || /dev/fd/9 -ef /dev/null ) ]]; then # Descriptor 9 is the shell's standard error.
    __termlsp_hide_marks
  elif [[ -n $__termlsp_marks_hidden ]]; then
    __termlsp_show_marks
  fi
  builtin local expands=yes
  builtin shopt -q promptvars || expands='' __termlsp_state=36#prompt
  [[ "$expands|${PS0-}|${PS1-}|${PS2-}" == "$__termlsp_marked_prompts" ]] || __termlsp_mark_prompts "$expands"
  # In POSIX mode, `trap -p` prints even for no trap.
  ((__termlsp_debug_wrapped)) || [[ -o posix && $__termlsp_version -ge 404 ]]
}

# Reports again and puts our hooks back, since the user's hooks, such as direnv's, may have changed anything.
__termlsp_after_hooks() {
  builtin local status=0 # With the same locals as at a command's end, the list of names stays the same.
  __termlsp_report ''
  [[ ${PROMPT_COMMAND[*]-} == "$__termlsp_first_hook"$'\n'"$__termlsp_last_hook" ]] || __termlsp_has_company=yes
  [[ -z $__termlsp_hook_is_split && ${PROMPT_COMMAND-} == "$__termlsp_first_hook"* &&
    ${PROMPT_COMMAND[999]-} == "$__termlsp_last_hook" && ${PROMPT_COMMAND[-1]} == "$__termlsp_last_hook" ]] ||
    __termlsp_install_hooks
}

# Puts our parts round PS0, PS1 and PS2, in place of any that are there. $1 is empty if prompts do not
# expand variables, and then they get the marks themselves.
__termlsp_mark_prompts() {
  builtin local ps0="${PS0-}" flags="$-"
  builtin set +a
  __termlsp_unmark_prompts
  ps0=${ps0//"$__termlsp_ps0_start"} ps0=${ps0//"$__termlsp_ps0_restore"}
  ps0=${ps0//"$__termlsp_ps0_end"} ps0=${ps0//"${__termlsp_output_mark-}"}
  if [[ -n $1 ]]; then
    PS1=$__termlsp_ps1_start${PS1-}$__termlsp_ps1_end
    [[ $__termlsp_version -ge 404 || -n ${BLE_ATTACHED-} ]] && PS0=${ps0:+$__termlsp_ps0_start$ps0}$__termlsp_ps0_end
    ((__termlsp_version >= 501)) && __termlsp_is_writable PROMPT_COMMAND && PS0+=$__termlsp_ps0_restore
    PS2=$__termlsp_ps2_start${PS2-}$__termlsp_ps2_end
    [[ -n $__termlsp_enter_bound ]] || __termlsp_withhold_ps1
  else
    PS1="${PS1-}\\[${__termlsp_input_mark-}\\]" PS0=$ps0${__termlsp_output_mark-}
  fi
  __termlsp_marked_prompts="$1|${PS0-}|${PS1-}|${PS2-}"
  [[ $flags != *a* ]] || builtin set -a
}

# Keeps the marks in PS1 from children, when there is no hook on Enter to take them out.
__termlsp_withhold_ps1() {
  builtin compgen -e -X '!PS1' >/dev/null && __termlsp_ps1_withheld=yes
  builtin export -n PS1
}

# Gives the user's hooks the prompts as they have left them. A terminal's hook, such as VS Code's, takes any other text
# for a new prompt, and would put its marks round that once more at every prompt.
__termlsp_unmark_prompts() {
  __termlsp_unmark_ps1
  [[ -z ${PS2-} ]] || PS2=${PS2//"$__termlsp_ps2_start"} PS2=${PS2//"$__termlsp_ps2_end"}
}

# Takes our parts out of PS1. PS0 must not be changed once the prompt is up, or bash prints freed memory.
__termlsp_unmark_ps1() {
  [[ -n ${PS1-} ]] && PS1=${PS1//"$__termlsp_ps1_start"} PS1=${PS1//"$__termlsp_ps1_end"} \
    PS1=${PS1//"\\[${__termlsp_input_mark-}\\]"}
}

# Puts our hooks first and last in PROMPT_COMMAND. The first shares element 0 with the user's text, so that
# an assignment does what it would without us. From 5.1 on the last is element 999, out of that reach.
__termlsp_install_hooks() {
  __termlsp_is_writable PROMPT_COMMAND || builtin return
  builtin local hook hooks text
  if builtin declare -F __bp_install_prompt_command >/dev/null; then
    __termlsp_join_preexec
    builtin printf -v text '%s\n' "${PROMPT_COMMAND[@]-}"
    [[ $text != *"$__termlsp_last_hook"$'\n__bp_interactive_mode\n' ]] || builtin return 0
  fi
  if [[ -n $__termlsp_hook_is_split ]]; then
    __termlsp_hook_is_split=''
    [[ ${PROMPT_COMMAND-} == "$__termlsp_first_hook" ]] && PROMPT_COMMAND=("${PROMPT_COMMAND[@]:1}")
  fi
  if [[ ${PROMPT_COMMAND-} != "$__termlsp_first_hook"* ]]; then
    __termlsp_drop_hook "$__termlsp_first_hook"
    PROMPT_COMMAND=$__termlsp_first_hook${PROMPT_COMMAND:+$'\n'$PROMPT_COMMAND}
  fi
  if ((__termlsp_version < 501)); then
    if [[ $PROMPT_COMMAND != *"$__termlsp_last_hook" ]]; then
      __termlsp_drop_hook "$__termlsp_last_hook"
      PROMPT_COMMAND+=$'\n'$__termlsp_last_hook
    fi
    builtin export -n PROMPT_COMMAND
  elif [[ ${PROMPT_COMMAND[999]-} != "$__termlsp_last_hook" || ${PROMPT_COMMAND[-1]} != "$__termlsp_last_hook" ]]; then
    for hook in "${PROMPT_COMMAND[@]}"; do
      [[ $hook == "$__termlsp_last_hook" ]] || hooks+=("$hook")
    done
    PROMPT_COMMAND=("${hooks[@]}" [999]="$__termlsp_last_hook")
  fi
}

# After 0.6.0, bash-preexec moves its own hooks to both ends of PROMPT_COMMAND whenever they are not there, which
# is slow. So it keeps those places, and calls the first hook for us.
__termlsp_join_preexec() {
  [[ -z $__termlsp_first_hook ]] || __termlsp_drop_hook "$__termlsp_first_hook"
  __termlsp_first_hook=''
  [[ ${precmd_functions[*]-} == *__termlsp_end_pipeline* ]] ||
    precmd_functions=(__termlsp_end_pipeline ${precmd_functions[@]+"${precmd_functions[@]}"})
}

# Takes the hook $1 out of PROMPT_COMMAND. It leaves nothing behind where it can, since a hook that moves itself
# past ours at every prompt would make the text grow.
__termlsp_drop_hook() {
  builtin local before after
  while [[ ${PROMPT_COMMAND-} == *"$1"* ]]; do
    before=${PROMPT_COMMAND%%"$1"*} after=${PROMPT_COMMAND#*"$1"}
    if [[ $before == *$'\n' && ( -z $after || $after == $'\n'* ) ]]; then
      PROMPT_COMMAND=${before%?}$after
    else
      PROMPT_COMMAND=${before}__termlsp_noop$after
    fi
  done
}

# Makes the user's DEBUG trap, given as `trap -p` prints it, pass over our hooks. A preexec
# hook would otherwise take one of them for the user's command.
__termlsp_wrap_debug_trap() {
  [[ -z ${BLE_ATTACHED-} ]] || builtin return 0 # ble.sh has its own trap, and calls the user's only for commands.
  builtin local traps="${__termlsp_sourced_trap:-$1}" action=''
  __termlsp_sourced_trap=''
  builtin eval "builtin set -- ${traps%$'\n'trap -- *RETURN}"
  [[ ${4-} == DEBUG && $3 != - ]] && action=$3
  [[ $action == *__termlsp_debug_wrapped* ]] && builtin return 0
  [[ $action == *[\#$'\n']* ]] && action+=$'\n'
  # The flag is left set only if the trap last fired for a hook of ours, so no hook of the user's has replaced it.
  builtin local pass_over='case "${FUNCNAME[*]-} $BASH_COMMAND${__termlsp_empty[__termlsp_debug_wrapped=1]-}" in'
  pass_over+=' *__termlsp_*) ;; *${__termlsp_empty[__termlsp_debug_wrapped=0]-})'
  builtin local ours="$__termlsp_once"' do __termlsp_on_debug "${PIPESTATUS[@]}" "$_"' noop='__termlsp_noop "$_"'
  if ((__termlsp_version >= 404)); then
    [[ -z $action ]] || builtin trap -- "$pass_over $action ;; esac" DEBUG
  elif [[ -n $action ]]; then
    builtin trap -- "{ $pass_over $ours && $noop; done ;; esac; } 2>/dev/null; $pass_over $action ;; esac" DEBUG
  else # Under extdebug, a trap that fails would cancel the command.
    builtin trap -- "{ $pass_over $ours || $noop; done ;; esac; } 2>/dev/null" DEBUG
  fi
  __termlsp_debug_is_shared=${action:+yes}
}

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

# Tells `termlsp shell`, at a failure, what its key for fixes is bound to, if that may have changed.
__termlsp_tell_key() {
  __termlsp_told_key=yes
  [[ -n ${TERMLSP_KEY-} && ( -o emacs || -o vi ) ]] || builtin return 0
  builtin local binding
  if [[ -n ${BLE_ATTACHED-} ]]; then __termlsp_find_ble_key; else __termlsp_find_key; fi
  __termlsp_send "P;FixKey=${binding%%$'\n'*}"
}

# Sets the first line of the caller's binding to what readline has bound the key for fixes to.
__termlsp_find_key() {
  builtin local key="${TERMLSP_KEY/#ctrl-/\\C-}" own all __termlsp_printed
  key=$'\n'\"${key/#alt-/\\e}
  __termlsp_capture builtin eval 'builtin bind -s; builtin bind -X'
  own=$'\n'$__termlsp_printed
  own=${own//"$key\": \"{ __termlsp_"} # An older bash still lists a command of ours that has been unbound.
  __termlsp_capture builtin bind -p
  all=$'\n'$__termlsp_printed
  if [[ $own == *"$key"* ]]; then # The user has bound it, alone or as the start of a chord.
    binding=user
  elif [[ $all == *"$key\": "* ]]; then
    binding=${all#*"$key\": "}
  elif ((__termlsp_version < 403)) && [[ $TERMLSP_KEY == ctrl-g ]]; then
    binding=user # It has a function out of the box, and a command of `bind -x` cannot be listed.
  else
    binding=''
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

# Defines `exec` as a function for one line such as `exec bash`, so that the new shell is integrated. A
# lasting function would break `exec >file`, and so would this one in a file that the line sources.
__termlsp_watch_exec() {
  builtin local line="$__termlsp_line"
  ((__termlsp_version >= 400)) && [[ $line == [[:alpha:]]* && $line != *[^[:alnum:]_-]* ]] &&
    line=${BASH_ALIASES[$line]-}
  [[ $line == *exec* && $line != *source* && " $line" != *' . '* && -x $__termlsp_self ]] || builtin return
  builtin local pattern='(^|[;&]) *exec( -l)? +[^ ;&|<>]*(sh|SHELL|BASH|0)[}"]*( +-[-a-zA-Z]+)* *$'
  if [[ $line =~ $pattern ]] && ! builtin shopt -qo posix && ! builtin declare -F exec >/dev/null; then
    __termlsp_exec_defined=yes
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

# ble.sh replaces readline. It imitates PROMPT_COMMAND and the prompts, so our marks go on working, and its
# own hooks do the work of the hook on Enter. Versions before 0.4 have no hooks.
__termlsp_join_ble() {
  if [[ -n $__termlsp_enter_bound ]]; then # ble.sh copies our macro for Enter, with which it would accept no line.
    builtin local keymap
    for keymap in emacs vi_imap vi_nmap; do
      ble-bind -m "$keymap" -f C-m accept-single-line-or-newline
      ble-bind -m "$keymap" -f C-j accept-line
    done
    __termlsp_enter_paused='' __termlsp_enter_wipes=''
  fi
  builtin declare -F blehook >/dev/null || builtin return 0
  blehook 'PREEXEC!=__termlsp_ble_preexec'
  blehook 'POSTEXEC!=__termlsp_ble_postexec'
  blehook 'PRECMD!=__termlsp_ble_precmd'
  # Its mark for a missing newline comes before any hook.
  builtin declare -F ble-edit/exec/.adjust-eol >/dev/null &&
    ble/function#advice before ble-edit/exec/.adjust-eol '__termlsp_send "P;Aside"'
}

# The last hook calls this. It fails if ble.sh has just taken over, and has drawn this prompt by itself.
__termlsp_ble_prompt() {
  [[ -n $__termlsp_ble_has_hooks ]] || __termlsp_join_ble # It has been loaded late, or loaded again.
  __termlsp_ble_has_hooks=''
  [[ ${FUNCNAME[*]} == *ble/* ]]
}

# ble.sh calls this with the line that it is about to run.
__termlsp_ble_preexec() {
  if [[ $1 != *$'\n'* && ${1//[[:blank:]]} == \#* ]]; then
    __termlsp_output_mark='' # It prints PS0 even for a comment.
    builtin return 0
  fi
  __termlsp_state=36#running __termlsp_line=$1
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_release_key
  __termlsp_report ''
  __termlsp_send_value 'E;' "$1"
  __termlsp_send C
  __termlsp_watch_exec
  builtin return 0
} 2>/dev/null

__termlsp_ble_postexec() {
  case $__termlsp_line in ?*) __termlsp_end ;; esac # Unlike a test, `case` keeps $?.
} 2>/dev/null

# ble.sh also makes a new prompt after a line that it has not run, which the first hook must not end.
__termlsp_ble_precmd() {
  __termlsp_state=36#ended __termlsp_ble_has_hooks=yes
  __termlsp_show_marks
  __termlsp_install_hooks
} 2>/dev/null

# Sets the caller's binding to what ble.sh has bound the key for fixes to. Readline's own names stand for its defaults.
__termlsp_find_ble_key() {
  builtin local key="${TERMLSP_KEY/#ctrl-/C-}" keymap=emacs line __termlsp_printed
  key=${key/#alt-/M-} binding=''
  [[ -o vi ]] && keymap=vi_imap
  __termlsp_capture ble-bind -m "$keymap" -P
  __termlsp_printed=${__termlsp_printed//\'}
  case $__termlsp_printed$'\n' in
    *" -"?" $key "[CM]-* | *" -"[cxs@]" $key "*) binding=user ;;
    *" -f $key bell"$'\n'*) binding=abort ;;
    *" -f $key "*) binding=${__termlsp_printed#*" -f $key "} ;;
  esac
}

# The RETURN trap calls this, to put back the hooks that a sourced file has removed.
__termlsp_on_return() { ((__termlsp_state != 36#running)) || __termlsp_install_hooks || builtin :; }

# Turns the integration on, after the user's files. $1 has their DEBUG and RETURN traps, as `trap -p` prints them.
__termlsp_start() {
  [[ -n ${TERMLSP_HISTORY-} ]] && HISTFILE=$TERMLSP_HISTORY
  __termlsp_send "P;Hello=bash;${HOSTNAME-}"
  __termlsp_report names
  if [[ -n ${BASH_EXECUTION_STRING-} ]]; then
    __termlsp_send C
    builtin return
  fi
  ((__termlsp_version >= 501)) || __termlsp_use_shared_hook
  ((__termlsp_version >= 404)) || __termlsp_use_debug_trap
  if [[ -n ${BLE_VERSION-} ]]; then
    __termlsp_join_ble
  elif ((__termlsp_version >= 404)) && [[ -o emacs || -o vi ]]; then
    __termlsp_bind_enter
  fi
  if [[ -n ${BLE_ATTACHED-} ]]; then # ble.sh has drawn the first prompt already, and has put PROMPT_COMMAND aside.
    __termlsp_send B
    builtin return
  fi
  # Reading the rc file again would remove both hooks and the marks in PS1: always before 5.1, and later
  # if the file unsets PROMPT_COMMAND or makes it an array.
  builtin local fragile=yes
  if ((__termlsp_version >= 501)) && builtin declare -p PROMPT_COMMAND >/dev/null; then
    [[ -n ${PROMPT_COMMAND+set} && ${PROMPT_COMMAND@a} == *a* ]] || fragile=''
  fi
  __termlsp_install_hooks
  __termlsp_wrap_debug_trap "$1"
  # A DEBUG trap that is not wrapped yet sees this one too, so its output is dropped like the last hook's.
  [[ -z $fragile || $1 == *"' RETURN" ]] || builtin trap "{ $__termlsp_return_hook; } $__termlsp_quietly" RETURN
  __termlsp_is_writable PROMPT_COMMAND || __termlsp_prompt
}

if ((__termlsp_version < 404)); then
  builtin source "$__termlsp_scripts/old.bash"
fi

# This makes the call. It is no function, since that would not see the traps, and it forks only if there are any.
# It keeps its own failures from `set -e`, since a `||` after `builtin eval` does not.
__termlsp_call_start='if ((__termlsp_version >= 404)) && builtin trap -p DEBUG RETURN >&-; then __termlsp_start "";'
__termlsp_call_start+=' else __termlsp_start "$(builtin trap -p DEBUG RETURN)"; fi || __termlsp_noop'

# In a pane of tmux no wrapper stands before the shell, so the shell has more to do.
__termlsp_in_pane=''
if [[ -n $__termlsp_self && -n ${TERMLSP_PANE-} && -r $TERMLSP_PANE/pane.bash ]]; then
  # shellcheck source=/dev/null
  builtin source "$TERMLSP_PANE/pane.bash"
fi

[[ $__termlsp_shell_flags != *a* ]] || builtin set -a
