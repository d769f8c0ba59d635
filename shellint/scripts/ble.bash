# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2154,SC2178
# This part of termlsp.bash follows commands under ble.sh.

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
