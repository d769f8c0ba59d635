# termlsp.zsh reads this in a pane of tmux. pane.bash says why, and what the exit codes mean.
builtin typeset -g __termlsp_in_pane=yes
builtin typeset -g __termlsp_follower="${TERMLSP_PID-}" # This is the process that follows the pane.
builtin typeset -gi __termlsp_join_failures=0
builtin typeset -g __termlsp_wants_help=
builtin typeset -gi __termlsp_help_requests=0
builtin typeset -g __termlsp_help_seconds=0.05
builtin typeset -g __termlsp_lent_widget= # We stand in for this widget, whose key is the one for fixes.

# Notes the end of a command with the status $1. A pipeline or a list may hide a failure.
__termlsp_pane_end() {
  if (( $1 )) || [[ $__termlsp_typed == *[\|\;]* ]]; then __termlsp_wants_help=yes; fi
  __termlsp_pane_release_key
}

__termlsp_pane_prompt() {
  if [[ -z $__termlsp_follower ]] || ! builtin kill -0 $__termlsp_follower 2>/dev/null; then
    __termlsp_pane_rejoin
  elif [[ -n $__termlsp_wants_help || -e $__termlsp_inbox/due ]]; then
    __termlsp_pane_quick_help || __termlsp_pane_help
  fi
  __termlsp_wants_help=
}

__termlsp_pane_quick_help() {
  [[ -p $__termlsp_inbox/answer ]] || return
  local request="$$.$(( ++__termlsp_help_requests )) $COLUMNS" answered offer widget text
  {
    __termlsp_send "P;HelpWanted=$request"
    IFS=$'\x1f' builtin read -r -t $__termlsp_help_seconds answered offer widget text
  } <>$__termlsp_inbox/answer && [[ $answered == "$request" ]] || return
  builtin printf %b "$text" >>|$__termlsp_tty
  [[ -z $offer ]] || __termlsp_pane_lend_key "$widget"
  return 0
}

__termlsp_pane_help() {
  local widget
  { widget=$($__termlsp_self prompt help </dev/tty 2>/dev/tty) } 2>/dev/null && __termlsp_pane_lend_key "$widget"
  (( $? != 3 )) || __termlsp_pane_rejoin
}

__termlsp_pane_rejoin() {
  local lines
  __termlsp_follower= __termlsp_tty=/dev/null
  (( __termlsp_join_failures < 3 )) || return 0
  { lines=$($__termlsp_self join --again $$ zsh </dev/tty) } 2>/dev/null || {
    (( $? == 1 || ++__termlsp_join_failures ))
    return 0
  }
  builtin eval "$lines"
  __termlsp_follower=$TERMLSP_PID __termlsp_join_failures=0 __termlsp_tty=/dev/tty
  __termlsp_inbox=$TERMLSP_INBOX __termlsp_nonce=$TERMLSP_NONCE __termlsp_told=()
  builtin unset TERMLSP_NONCE
  __termlsp_sign
  __termlsp_hello
}

# Stands in for the widget $1, which the key for fixes runs, until the next command. The key itself is not bound anew,
# since searches and completion menus go by the names of widgets.
__termlsp_pane_lend_key() {
  [[ -z $__termlsp_lent_widget ]] || return 0
  __termlsp_lent_widget=${1:-undefined-key}
  builtin zle -A $__termlsp_lent_widget __termlsp_own_widget
  builtin zle -N $__termlsp_lent_widget __termlsp_pane_on_key
}

__termlsp_pane_release_key() {
  [[ -n $__termlsp_lent_widget ]] || return 0
  builtin zle -A __termlsp_own_widget $__termlsp_lent_widget
  __termlsp_lent_widget=
}

# For that key on an empty line, tells termlsp, which acts at the mark that follows.
__termlsp_pane_on_key() {
  local key=${${TERMLSP_KEY/#ctrl-/^}/#alt-/^[}
  if [[ $CONTEXT == start && -z $BUFFER && $KEYS == "${(g:c:)key}" ]]; then
    __termlsp_send 'P;FixKeyPressed' B
  else
    builtin zle __termlsp_own_widget -- "$@"
  fi
}
