# shellcheck shell=bash disable=SC1091,SC2016,SC2034,SC2128,SC2154,SC2178,SC2319
# The lines of autostart read this in a bash that termlsp follows as it is: in a pane of tmux, or nested in another
# shell. The rest of the rc file is still to come, so the integration is turned on only at the first prompt.
#
# bash has no hook for that moment which an rc file cannot remove. So there are two: element 999 of PROMPT_COMMAND,
# and a DEBUG trap that watches over it. Where they will not do, the shell begins again, with the script injected.
__termlsp_join_flags=("$-") # As in termlsp.bash, `set -a` is off until the end of this file.
builtin set +a
__termlsp_scripts=$TERMLSP_SCRIPTS __termlsp_first_start=${TERMLSP_START:-late}
builtin unset TERMLSP_SCRIPTS TERMLSP_START

# Returns only if the shell cannot be started again as it was. $1 is termlsp, and $2 the nonce. A hook's standard
# error has been dropped, so the new shell gets the terminal back for its own.
__termlsp_begin_again() {
  [[ $__termlsp_first_start == late ]] ||
    TERMLSP_START=$__termlsp_first_start TERMLSP_NONCE=$2 builtin exec "$1" inject -- "$BASH" 2>&1
}

# Before 5.1, PROMPT_COMMAND has no elements.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || __termlsp_begin_again "$TERMLSP_SELF" "${TERMLSP_NONCE-}"

# The user's aliases must not get into our functions.
if builtin shopt -q expand_aliases; then
  builtin shopt -u expand_aliases
  builtin source "$__termlsp_scripts/termlsp.bash"
  builtin shopt -s expand_aliases
else
  builtin source "$__termlsp_scripts/termlsp.bash"
fi

# This is "yes" until the integration is on, or "again" once the rc file has removed our element.
__termlsp_waiting=(yes)
__termlsp_is_last=(yes) # No other element came after ours.
# Like the last hook's, its output is redirected, or bash-preexec would take it for the user's first command.
__termlsp_element=(__termlsp_first_prompt)
[[ $__termlsp_tty != /dev/tty ]] || __termlsp_element='{ __termlsp_first_prompt; } >/dev/null'

# The DEBUG trap calls this before each command. It fails once no start-up file is being read any more.
__termlsp_watch_start_up() {
  [[ -n $__termlsp_waiting ]] || builtin return 0
  ((${#BASH_SOURCE[@]} > 1)) || builtin return 1
  case $BASH_COMMAND in
    trap\ *DEBUG* | unset\ *PROMPT_COMMAND*) __termlsp_begin_again "$__termlsp_self" "$__termlsp_nonce" ;;
  esac
  if ! __termlsp_has_element && __termlsp_is_writable PROMPT_COMMAND; then
    __termlsp_waiting=again
    PROMPT_COMMAND[999]=$__termlsp_element
  fi
}

__termlsp_has_element() { [[ " ${PROMPT_COMMAND[*]-}" == *' __termlsp_first_prompt'* ]]; }

# Turns the integration on. $1 is as for __termlsp_start.
__termlsp_stop_waiting() {
  builtin local hook first="${PROMPT_COMMAND-}" waited="$__termlsp_waiting"
  builtin local -a hooks
  __termlsp_waiting=''
  [[ ${PROMPT_COMMAND[*]-} == *"$__termlsp_element" ]] || __termlsp_is_last=''
  __termlsp_has_element || waited=lost
  if __termlsp_is_writable PROMPT_COMMAND; then
    for hook in "${PROMPT_COMMAND[@]}"; do
      [[ $hook == "$__termlsp_element" ]] || hooks+=("$hook")
    done
    PROMPT_COMMAND=("${hooks[@]}")
    # It stays an array only if the rc file has made it one, by which __termlsp_start knows to guard the hooks.
    if [[ $waited == yes && ${PROMPT_COMMAND[*]-} == "$first" ]]; then
      builtin unset PROMPT_COMMAND
      PROMPT_COMMAND=$first
    fi
  fi
  __termlsp_start "$1" || __termlsp_noop
  [[ $waited != lost ]] || __termlsp_first_prompt 2>&1 # It must not take standard error for dropped.
}

# This is our element. bash has copied all the elements by now, so it has to do the last hook's work too.
__termlsp_first_prompt() {
  builtin local code="$?"
  [[ -z $__termlsp_waiting ]] || __termlsp_stop_waiting "$(builtin trap -p DEBUG RETURN)" 2>/dev/null
  __termlsp_set_status "$code" && __termlsp_noop
  builtin eval "$__termlsp_last_hook"
  if [[ -z $__termlsp_is_last ]]; then # A later element may replace PS1, and so our marks.
    __termlsp_is_last=yes __termlsp_state=36#prompt
    __termlsp_send B
  fi
}

# Only a function that is traced can see the DEBUG trap, and change it for good.
builtin declare -ft __termlsp_first_prompt __termlsp_stop_waiting

if ((__termlsp_version >= 501)) && { __termlsp_is_writable PROMPT_COMMAND; } 2>/dev/null; then
  PROMPT_COMMAND[999]=$__termlsp_element
  if [[ -n $__termlsp_is_untrapped ]]; then
    builtin trap -- '{ __termlsp_watch_start_up "$_" ||
      { builtin trap - DEBUG; __termlsp_stop_waiting "$(builtin trap -p RETURN)"; }; } 2>/dev/null' DEBUG
  fi
else
  { builtin eval "$__termlsp_call_start"; } 2>/dev/null
fi

[[ $__termlsp_join_flags != *a* ]] || builtin set -a
