# shellcheck shell=bash disable=SC1091,SC2154
# `termlsp integration bash` prints this, with each of our files in place of the line that reads it.
if [[ $- == *i* && -z ${__termlsp_nonce-}${BASH_EXECUTION_STRING-} && ${TERM-} != dumb && ${TERM-} != linux ]]; then
  builtin source "$__termlsp_scripts/termlsp.bash"
  { builtin eval "$__termlsp_call_start"; } 2>/dev/null
fi
