# shellcheck shell=bash disable=SC1091,SC2016,SC2034,SC2128,SC2154,SC2178
# The lines of autostart read this in a bash that termlsp follows as it is: in a pane of tmux, or nested in another
# shell. The rest of the rc file is still to come, so the integration is turned on only at the first prompt.
__termlsp_scripts=$TERMLSP_SCRIPTS
builtin unset TERMLSP_SCRIPTS

# Before 5.1 no hook is safe from the rest of the rc file. So the shell begins again, with the script injected.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) && [[ ${TERMLSP_START:-late} != late ]]; then
  exec "$TERMLSP_SELF" inject -- "$BASH"
fi
builtin unset TERMLSP_START

# The user's aliases must not get into our functions.
__termlsp_injected=yes
if builtin shopt -q expand_aliases; then
  builtin shopt -u expand_aliases
  builtin source "$__termlsp_scripts/termlsp.bash"
  builtin shopt -s expand_aliases
else
  builtin source "$__termlsp_scripts/termlsp.bash"
fi

# Only a command outside any function can see or remove the DEBUG trap.
__termlsp_begin='if [[ -n $__termlsp_waiting ]]; then
  [[ $(builtin trap -p DEBUG) != "trap -- ${__termlsp_watch@Q} DEBUG" ]] || builtin trap - DEBUG
  __termlsp_stop_waiting
  __termlsp_start "$(builtin trap -p DEBUG RETURN)" || __termlsp_noop
fi 2>/dev/null; '$__termlsp_last_hook
__termlsp_watch='if ! __termlsp_keep_waiting "$_" 2>/dev/null; then builtin eval "$__termlsp_begin"; fi'
__termlsp_waiting=(yes)

# The DEBUG trap calls this, to put back the hook that the rc file has removed. It fails if it is too late for that.
__termlsp_keep_waiting() {
  [[ -n $__termlsp_waiting && " ${PROMPT_COMMAND[*]-}" != *"$__termlsp_begin"* ]] || builtin return 0
  __termlsp_waiting=again
  ((${#BASH_SOURCE[@]} > 1)) || builtin return 1 # No file is being read any more.
  if __termlsp_is_writable PROMPT_COMMAND; then PROMPT_COMMAND[999]=$__termlsp_begin; fi
}

# Leaves PROMPT_COMMAND as the rc file has meant it. It stays an array if that file would remove our hooks when it is
# read again, which tells __termlsp_start to guard them.
__termlsp_stop_waiting() {
  builtin local index first="${PROMPT_COMMAND-}" waited="$__termlsp_waiting"
  __termlsp_waiting=''
  __termlsp_is_writable PROMPT_COMMAND || builtin return 0
  for index in "${!PROMPT_COMMAND[@]}"; do
    [[ ${PROMPT_COMMAND[index]} != "$__termlsp_begin" ]] || builtin unset "PROMPT_COMMAND[$index]"
  done
  if [[ $waited == yes && ${PROMPT_COMMAND[*]-} == "$first" ]]; then
    builtin unset PROMPT_COMMAND
    PROMPT_COMMAND=$first
  elif [[ $waited == again && -z ${PROMPT_COMMAND+set} ]]; then
    PROMPT_COMMAND[0]=''
  fi
}

if ((__termlsp_version >= 501)) && { __termlsp_is_writable PROMPT_COMMAND; } 2>/dev/null; then
  PROMPT_COMMAND[999]=$__termlsp_begin
  # With its output closed, `trap -p` fails if the user has a trap.
  # shellcheck disable=SC2064
  if builtin trap -p DEBUG >&- 2>/dev/null; then builtin trap -- "$__termlsp_watch" DEBUG; fi
else
  { __termlsp_start "$(builtin trap -p DEBUG RETURN)" || __termlsp_noop; } 2>/dev/null
fi
