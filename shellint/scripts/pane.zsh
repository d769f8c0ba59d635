# termlsp.zsh reads this in a pane of tmux. pane.bash says why, and what the exit codes mean.
builtin typeset -g __termlsp_in_pane=yes
builtin typeset -g __termlsp_follower="${TERMLSP_PID-}" # This is the process that follows the pane.
builtin typeset -gi __termlsp_join_failures=0
builtin typeset -g __termlsp_wants_help=
builtin typeset -gA __termlsp_lent # In each of these keymaps the key for fixes is ours, and ran this widget before.

# Notes the end of a command with the status $1. A pipeline or a list may hide a failure.
__termlsp_pane_end() {
  if (( $1 )) || [[ $__termlsp_typed == *[\|\;]* ]]; then __termlsp_wants_help=yes; fi
  __termlsp_pane_release_key
}

__termlsp_pane_prompt() {
  local widget
  if [[ -z $__termlsp_follower ]] || ! builtin kill -0 $__termlsp_follower 2>/dev/null; then
    __termlsp_pane_rejoin
  elif [[ -n $__termlsp_wants_help || -e $__termlsp_inbox/due ]]; then
    { widget=$($__termlsp_self prompt help </dev/tty 2>/dev/tty) } 2>/dev/null && __termlsp_pane_lend_key "$widget"
    (( $? != 3 )) || __termlsp_pane_rejoin
  fi
  __termlsp_wants_help=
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

# Binds the key for fixes, which runs the widget $1 otherwise, until the next command. A search of the history would
# end at a widget of ours, so there the key keeps its own.
__termlsp_pane_lend_key() {
  (( ! $#__termlsp_lent )) || return 0
  local key=${${TERMLSP_KEY/#ctrl-/^}/#alt-/^[}
  __termlsp_lent=(main "${1:-undefined-key}")
  builtin zle -N __termlsp_pane_on_key
  builtin bindkey -M main -- $key __termlsp_pane_on_key
  if [[ $1 == send-break && $(builtin bindkey -M isearch -- $key) == *undefined-key ]]; then
    __termlsp_lent[isearch]=undefined-key
    builtin bindkey -M isearch -- $key send-break
  fi
}

__termlsp_pane_release_key() {
  local keymap widget
  for keymap widget in ${(kv)__termlsp_lent}; do
    builtin bindkey -M $keymap -- ${${TERMLSP_KEY/#ctrl-/^}/#alt-/^[} $widget
  done
  __termlsp_lent=()
}

# On an empty line, tells termlsp of the key, which acts at the mark that follows.
__termlsp_pane_on_key() {
  if [[ $CONTEXT == start && -z $BUFFER ]]; then
    __termlsp_send 'P;FixKeyPressed' B
  else
    builtin zle ${__termlsp_lent[main]}
  fi
}
