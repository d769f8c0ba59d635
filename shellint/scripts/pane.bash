# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2154,SC2178
# termlsp.bash reads this in a pane of tmux, where termlsp sees the output but no keys, and cannot hold a prompt back.
# So the shell asks for help itself after a failure, lends termlsp the key for fixes, and brings back a termlsp
# that has died.
__termlsp_in_pane=yes
__termlsp_follower=("${TERMLSP_PID-}") # This is the process that follows the pane.
__termlsp_join_failures=(0)
__termlsp_wants_help=('')
__termlsp_help_requests=(0)
__termlsp_help_seconds=(0.05) # Keys go unread while the shell waits for help, so it waits no longer than this.
__termlsp_lent_keymap=('')  # The key for fixes is ours in this keymap.
__termlsp_lent_binding=('') # This is what it did before.

# Notes the end of a command with the status $1. A pipeline or a list may hide a failure.
__termlsp_pane_end() {
  if (($1)) || [[ $__termlsp_line == *[\|\;]* ]]; then __termlsp_wants_help=yes; fi
  __termlsp_pane_release_key
}

__termlsp_pane_prompt() {
  if ! builtin kill -0 "$__termlsp_follower"; then
    __termlsp_pane_rejoin
  elif [[ -n $__termlsp_wants_help || -e $__termlsp_inbox/due ]]; then
    __termlsp_pane_quick_help || __termlsp_pane_help
  fi
  __termlsp_wants_help=''
}

# Shows the help without a process, or fails if it is not ready in time. AnswerFile, in answer.go, has the format.
# Before 5.2, `read -t` works by SIGALRM, and so disturbs the user's trap for that.
__termlsp_pane_quick_help() {
  ((__termlsp_version >= 502)) && [[ -p $__termlsp_inbox/answer ]] || builtin return
  builtin local request="$$.$((++__termlsp_help_requests)) ${COLUMNS-}" answered offer binding text
  {
    __termlsp_send "P;HelpWanted=$request"
    IFS=$'\x1f' builtin read -r -t "$__termlsp_help_seconds" answered offer binding text
  } <>"$__termlsp_inbox/answer" && [[ $answered == "$request" ]] || builtin return
  builtin printf %b "$text" >>"$__termlsp_tty"
  [[ -z $offer ]] || __termlsp_pane_lend_key "$binding"
  builtin return 0
}

# `termlsp prompt help` exits with 0 if the key has a use now, with 1 if not, and with 3 if termlsp has gone.
__termlsp_pane_help() {
  builtin local binding
  binding=$("$__termlsp_self" prompt help </dev/tty 2>/dev/tty) && __termlsp_pane_lend_key "$binding"
  (($? != 3)) || __termlsp_pane_rejoin
}

# Has the pane followed again, unless another has its pipe, for which `termlsp join` exits with 1. Meanwhile the hooks
# send nothing. The nonce is a new one, since that other may have kept the old.
__termlsp_pane_rejoin() {
  builtin local lines
  __termlsp_follower='' __termlsp_tty=/dev/null
  ((__termlsp_join_failures < 3)) || builtin return 0
  lines=$("$__termlsp_self" join --again $$ bash) || {
    (($? == 1)) || __termlsp_join_failures=$((__termlsp_join_failures + 1))
    builtin return 0
  }
  builtin eval "$lines"
  __termlsp_follower=$TERMLSP_PID __termlsp_join_failures=0 __termlsp_tty=/dev/tty __termlsp_inbox=$TERMLSP_INBOX
  __termlsp_nonce=$TERMLSP_NONCE __termlsp_close=";n=$TERMLSP_NONCE"$'\a'
  builtin unset TERMLSP_NONCE
  builtin export -n __termlsp_tty __termlsp_inbox __termlsp_nonce __termlsp_close # `set -a` may be on.
  __termlsp_told_cwd='' __termlsp_told_path='' __termlsp_told_variables='' __termlsp_told_private=''
  __termlsp_told_ignores='' __termlsp_told_key='' __termlsp_marked_prompts=''
  __termlsp_show_marks
  __termlsp_send "P;Hello=bash;${HOSTNAME-}"
  __termlsp_report names
}

# Binds the key for fixes, which does $1 otherwise, until the next command. A key that has real work to do becomes two
# made-up keys: the first runs our hook, and the second does what that hook has chosen. Ctrl-G is bound to the hook
# itself, since as a macro it would not cancel a search of the history.
__termlsp_pane_lend_key() {
  [[ -z $__termlsp_lent_keymap ]] || builtin return 0
  __termlsp_lent_keymap=emacs __termlsp_lent_binding=$1
  if [[ -n ${BLE_ATTACHED-} ]]; then
    __termlsp_pane_lend_ble_key
    builtin return
  fi
  [[ -o emacs ]] || __termlsp_lent_keymap=vi-insert
  builtin local hook='{ __termlsp_pane_on_key "$_" && __termlsp_noop "$_"; } 2>/dev/null'
  if [[ $TERMLSP_KEY == ctrl-g ]]; then
    builtin bind -m "$__termlsp_lent_keymap" -x '"\C-g": '"$hook"
  else
    builtin bind -m "$__termlsp_lent_keymap" -x '"\e[633;7~": '"$hook"
    __termlsp_pane_bind '"\e[633;7~\e[633;8~"'
  fi
}

__termlsp_pane_release_key() {
  [[ -n $__termlsp_lent_keymap ]] || builtin return 0
  if [[ -n ${BLE_ATTACHED-} ]]; then
    __termlsp_pane_ble_bind -f "${__termlsp_lent_binding:--}" # "-" removes a binding.
  else
    __termlsp_pane_bind "$__termlsp_lent_binding"
  fi
  __termlsp_lent_keymap=''
}

# Binds the key for fixes to $1, or to nothing.
__termlsp_pane_bind() {
  builtin local key="${TERMLSP_KEY/#ctrl-/\\C-}"
  key=${key/#alt-/\\e}
  builtin bind -m "$__termlsp_lent_keymap" -r "$key"
  [[ -z $1 ]] || builtin bind -m "$__termlsp_lent_keymap" "\"$key\": $1"
}

# On an empty line, tells termlsp of the key, which acts once bash has drawn the prompt again.
__termlsp_pane_on_key() {
  builtin local next=redraw-current-line
  if [[ -z ${READLINE_LINE-} ]]; then
    next=end-of-line
    __termlsp_send 'P;FixKeyPressed'
  elif [[ ${__termlsp_lent_binding:-self-insert} != self-insert ]]; then
    next=$__termlsp_lent_binding
  fi
  builtin bind -m "$__termlsp_lent_keymap" "\"\\e[633;8~\": $next"
}

# ble.sh reads every key itself, and has keymaps of its own, in which one function can do all the work.
__termlsp_pane_lend_ble_key() {
  [[ ! -o vi ]] || __termlsp_lent_keymap=vi_imap
  [[ $__termlsp_lent_binding != abort ]] || __termlsp_lent_binding=bell
  __termlsp_pane_ble_bind -@ __termlsp_pane_on_ble_key
}

# Binds the key for fixes to $2, which is of the kind that the option $1 of ble-bind names.
__termlsp_pane_ble_bind() {
  builtin local key="${TERMLSP_KEY/#ctrl-/C-}"
  ble-bind -m "$__termlsp_lent_keymap" "$1" "${key/#alt-/M-}" "$2"
}

__termlsp_pane_on_ble_key() {
  if [[ -z $_ble_edit_str ]]; then
    __termlsp_send 'P;FixKeyPressed'
    ble/widget/redraw-line
  elif [[ -n $__termlsp_lent_binding ]]; then
    builtin eval "ble/widget/$__termlsp_lent_binding"
  fi
}
