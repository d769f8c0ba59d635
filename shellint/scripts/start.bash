# shellcheck shell=bash disable=SC1090,SC1091,SC2016,SC2128,SC2154
# bash reads this in place of its start-up files. It gives back what the launch borrowed, reads
# those files as bash would have, and then turns the integration on. injectBash, in bash.go, sets:
#
#   TERMLSP_BASH_RC       the rc file, "~" for the usual one, or empty for none
#   TERMLSP_BASH_PROFILE  "read" or "skip" for a login shell, and unset for any other
#   TERMLSP_BASH_POSIX    "yes" if POSIX mode has to be undone, or "histfile" if its HISTFILE has too

__termlsp_rc=${TERMLSP_BASH_RC-}
__termlsp_profile=${TERMLSP_BASH_PROFILE-not-login}
if [[ -n ${TERMLSP_BASH_POSIX-} ]]; then
  set +o posix
  shopt -u inherit_errexit 2>/dev/null
  [[ $TERMLSP_BASH_POSIX == histfile ]] && HISTFILE=~/.bash_history
  [[ ${MAILCHECK-} == 600 ]] && MAILCHECK=60 # These are the defaults in POSIX mode and outside it.
  if [[ -n ${TERMLSP_OLD_ENV+set} ]]; then ENV=$TERMLSP_OLD_ENV; else unset ENV; fi
fi
unset TERMLSP_BASH_RC TERMLSP_BASH_PROFILE TERMLSP_BASH_POSIX TERMLSP_OLD_ENV

# The script is read before the user's files, so that their aliases do not get into our functions.
__termlsp_scripts=("${BASH_SOURCE[0]%?start.bash}") # In Git Bash, the path has backslashes.
source "$__termlsp_scripts/termlsp.bash"
declare PROMPT_COMMAND # It gets no value, but shows later whether the user's files have unset it.

# The line of autostart has nothing to do here, so a function answers it in place of a process, and then goes. That is
# not done if the file names termlsp earlier, since `command -v` would find the function.
[[ ! -f ~/.bashrc ]] || IFS='' read -r -d '' __termlsp_text 2>/dev/null <~/.bashrc
if [[ ${__termlsp_text-} == *'$(termlsp autostart bash)'* && $__termlsp_text != *termlsp*'termlsp autostart'* ]] &&
  ! declare -F termlsp >/dev/null; then
  function termlsp {
    if [[ $* == 'autostart bash' && -p /dev/stdout ]]; then
      builtin echo 'builtin unset -f termlsp; builtin unset __termlsp_stands_in'
    else
      builtin command termlsp "$@"
    fi
  }
  __termlsp_stands_in=yes
fi
unset __termlsp_text

if [[ $__termlsp_profile == not-login ]]; then
  [[ $__termlsp_rc == "~" ]] && __termlsp_rc=~/.bashrc
  [[ -r $__termlsp_rc ]] && source "$__termlsp_rc"
elif [[ $__termlsp_profile == read ]]; then
  [[ -r /etc/profile ]] && source /etc/profile
  if [[ -r ~/.bash_profile ]]; then
    builtin source ~/.bash_profile
  elif [[ -r ~/.bash_login ]]; then
    builtin source ~/.bash_login
  elif [[ -r ~/.profile ]]; then
    builtin source ~/.profile
  fi
fi

if [[ -n ${__termlsp_stands_in-} && $(builtin declare -f termlsp) == *__termlsp_stands_in* ]]; then
  builtin unset -f termlsp # The line was not reached.
fi
if [[ -n ${__termlsp_nonce:+yes} ]]; then
  { builtin eval "$__termlsp_call_start"; } 2>/dev/null
fi
