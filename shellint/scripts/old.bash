# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2154,SC2178,SC2179
# termlsp.bash reads this in a bash before 4.4, such as the 3.2 of macOS. There is no PS0 and no hook on Enter there,
# so the DEBUG trap marks the start of the output.

__termlsp_command_count=(0) # This is bash's count of the lines that it has run.
__termlsp_last_status=(0)   # This is $? as it was before the line's latest command,
__termlsp_last_job=('')     # and this is $!.

# Unless a function is traced, 3.2 puts the earlier trap back when it returns.
builtin declare -ft __termlsp_start __termlsp_wrap_debug_trap

# Prepares the hooks for the DEBUG trap.
__termlsp_use_debug_trap() {
  # The last hook also sets the trap if there is none. It is short, since bash-preexec takes a second to read a
  # long PROMPT_COMMAND in 3.2.
  __termlsp_last_work=('__termlsp_prompt && [[ -z $__termlsp_sourced_trap ]] ||')
  __termlsp_last_work+=' __termlsp_wrap_debug_trap "$(builtin trap -p DEBUG)"'
  __termlsp_last_hook='{ builtin eval "$__termlsp_last_work"; } '$__termlsp_quietly
  # The RETURN trap also fires for traced functions, which under `set -T` is too often to fork.
  __termlsp_return_hook='[[ -n ${FUNCNAME-} ]] || __termlsp_on_source_end "$(builtin trap -p DEBUG)" "$_"'
  __termlsp_is_new_line
}

# The DEBUG trap calls this. Its arguments are PIPESTATUS, which a trap of 3.2 loses, and $_.
__termlsp_on_debug() {
  builtin local __termlsp_status="$?"
  __termlsp_keep_pipestatus "$@"
  __termlsp_note_last "$__termlsp_status"
  if ((__termlsp_state == 36#prompt)); then
    [[ $BASH_COMMAND != __bp_* ]] && __termlsp_is_new_line && __termlsp_begin_output # bash-preexec's hook may be first.
  elif [[ ${PROMPT_COMMAND-} != *__termlsp_end* ]] && __termlsp_is_new_line; then
    __termlsp_install_hooks # The line before has removed both the hooks and the marks in PS1.
  fi
  builtin return "$__termlsp_status"
}

# Remembers the status $1, and the last job. Under `set -u`, 3.2 has no safe way to read $! before there is one.
__termlsp_note_last() {
  builtin local flags="$-"
  builtin set +u
  __termlsp_last_status=$1 __termlsp_last_job=$!
  [[ $flags != *u* ]] || builtin set -u
}

# Succeeds if bash has begun to run a line since the last call. The DEBUG trap also fires for keys and for
# signals' traps, and 3.2 has no variable that tells them apart. Only a prompt can read bash's count of
# lines, and PS4 is the one that can be expanded at will. Where it cannot, later versions' variables have to do.
__termlsp_is_new_line() {
  if [[ -n ${BASH_XTRACEFD-} ]] || ! builtin shopt -q promptvars; then
    [[ -z ${COMP_LINE-}${READLINE_POINT-} ]]
    builtin return
  fi
  builtin local PS4='${__termlsp_empty[__termlsp_command_count=\#]-}' before="$__termlsp_command_count" flags="$-"
  { builtin set -x; builtin set +x; } 2>/dev/null
  [[ $flags != *x* ]] || builtin set -x
  ((__termlsp_command_count != before))
}

# This does the work of the hook on Enter and of PS0. termlsp reads the line from the screen.
__termlsp_begin_output() {
  __termlsp_state=36#running __termlsp_line=$BASH_COMMAND
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_release_key
  __termlsp_report ''
  [[ -z $__termlsp_marks_hidden ]] || __termlsp_send_unechoed_line
  __termlsp_send C
  __termlsp_install_hooks
  __termlsp_watch_exec
  # As in the hook on Enter, PS1 loses its marks unless they have to end the command.
  if [[ ( -n $__termlsp_ps1_withheld$__termlsp_debug_is_shared || $__termlsp_line == *PS1* ) &&
    $__termlsp_line != *PROMPT_COMMAND* ]]; then
    __termlsp_unmark_ps1
    [[ -z $__termlsp_ps1_withheld ]] || builtin export PS1
    __termlsp_ps1_withheld=''
  fi
}

# Sets the caller's __termlsp_printed to the last entry of the history.
__termlsp_read_history() {
  builtin local HISTTIMEFORMAT=''
  __termlsp_capture builtin history 1
  __termlsp_printed=${__termlsp_printed#*[0-9][* ] } __termlsp_printed=${__termlsp_printed%$'\n'}
}

# Sends the line from the history, since after `exec 2>file` it is not on the screen. If it may have been
# kept out of the history, its first command is sent instead, with a leading space to keep it private.
__termlsp_send_unechoed_line() {
  builtin local __termlsp_printed
  __termlsp_read_history
  [[ ${__termlsp_printed//[[:space:]0-9]} == *"${__termlsp_line//[[:space:]0-9]}"* ]] ||
    __termlsp_printed=" $__termlsp_line"
  __termlsp_send_value 'E;' "$__termlsp_printed"
}

# Makes the caller's __termlsp_code the exit code that a later bash would give. 3.2 has 258 for a syntax
# error, 1 for Ctrl-C at the prompt, and leaves $? as it was after a line that ends in "&".
__termlsp_correct_code() {
  builtin local __termlsp_printed old_status="$__termlsp_last_status" old_job="$__termlsp_last_job"
  __termlsp_note_last "$__termlsp_code"
  __termlsp_code=$((__termlsp_code & 255))
  if ((__termlsp_state == 36#prompt)) && ! __termlsp_is_new_line; then
    ((__termlsp_code != 1)) || __termlsp_code=130
  elif [[ $__termlsp_code != 0 && $__termlsp_last_status == "$old_status" && $__termlsp_last_job != "$old_job" ]]; then
    __termlsp_read_history
    [[ ${__termlsp_printed// } != *\& ]] || __termlsp_code=0
  fi
}

# The RETURN trap calls this, with the DEBUG trap that the file has set as $1. 3.2 is about
# to replace that with ours, so it is kept for the last hook, unless it would have given way to the user's own.
__termlsp_on_source_end() {
  [[ -z $1 || $1 == *__termlsp_debug_wrapped* || -n $__termlsp_debug_is_shared ]] || __termlsp_sourced_trap=$1
  __termlsp_on_return
}
