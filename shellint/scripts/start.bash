# shellcheck shell=bash disable=SC1090,SC1091,SC2154
# bash reads this in place of its start-up files. It gives back what the launch borrowed, reads
# those files as bash would have, and then turns the integration on.

__termlsp_rc=${TERMLSP_BASH_RC-}
__termlsp_profile=${TERMLSP_BASH_PROFILE-none}
if [[ -n ${TERMLSP_BASH_POSIX-} ]]; then
  set +o posix
  shopt -u inherit_errexit 2>/dev/null
  [[ $TERMLSP_BASH_POSIX == histfile ]] && HISTFILE=~/.bash_history
  [[ ${MAILCHECK-} == 600 ]] && MAILCHECK=60
  if [[ -n ${TERMLSP_OLD_ENV+set} ]]; then ENV=$TERMLSP_OLD_ENV; else unset ENV; fi
fi
unset TERMLSP_BASH_RC TERMLSP_BASH_PROFILE TERMLSP_BASH_POSIX TERMLSP_OLD_ENV

# Before the user's files, so that their aliases do not get into our functions.
__termlsp_injected=1
source "${BASH_SOURCE[0]%/*}/termlsp.bash"
declare PROMPT_COMMAND # it gets no value, but shows later whether the user's files unset it

if [[ $__termlsp_profile == none ]]; then
  [[ $__termlsp_rc == "~" ]] && __termlsp_rc=~/.bashrc
  [[ -r $__termlsp_rc ]] && source "$__termlsp_rc"
elif [[ -n $__termlsp_profile ]]; then
  [[ -r /etc/profile ]] && source /etc/profile
  if [[ -r ~/.bash_profile ]]; then
    builtin source ~/.bash_profile
  elif [[ -r ~/.bash_login ]]; then
    builtin source ~/.bash_login
  elif [[ -r ~/.profile ]]; then
    builtin source ~/.profile
  fi
fi

if [[ -n ${__termlsp_nonce-} ]]; then
  { __termlsp_start "$(builtin trap -p DEBUG RETURN)" || __termlsp_keep; } 2>/dev/null
fi
