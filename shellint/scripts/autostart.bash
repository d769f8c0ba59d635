# shellcheck shell=bash disable=SC1091,SC2034,SC2093
# `termlsp autostart bash` prints this, without its comments. See Autostart, in autostart.go.
if [[ $- == *i* && -t 0 && -t 1 && -z ${BASH_EXECUTION_STRING-}${__termlsp_nonce:+yes} &&
  ( ! -f $0 || $0 -ef $BASH ) ]]; then
  builtin eval "$(SELF join $$ bash)"
  # Start-up files are read from line 0. A shell in which the user has sourced this keeps its environment.
  [[ -z ${TERMLSP_START-} || " ${BASH_LINENO[*]-}" == *' 0' ]] || TERMLSP_START=late
  if [[ -n ${TERMLSP_SCRIPTS-} ]]; then
    # A sourced file cannot see a DEBUG trap. With its output closed, `trap -p` fails if there is one.
    if builtin trap -p DEBUG >&- 2>/dev/null; then __termlsp_is_untrapped=(yes); else __termlsp_is_untrapped=(''); fi
    builtin source "$TERMLSP_SCRIPTS/join.bash"
  elif [[ -n ${TERMLSP_START-} ]]; then
    builtin set --
    builtin shopt -q login_shell && builtin set -- -l
    [[ -o history ]] || builtin set -- "$@" +o history
    exec SELF shell --shell "$BASH" -- "$@"
  fi
fi
