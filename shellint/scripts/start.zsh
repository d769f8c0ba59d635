# zsh reads this as $ZDOTDIR/.zshenv. It gives ZDOTDIR back first, so zsh finds every later
# start-up file by itself.
if [[ -n ${TERMLSP_OLD_ZDOTDIR+set} ]]; then
  ZDOTDIR=$TERMLSP_OLD_ZDOTDIR
else
  builtin unset ZDOTDIR
fi
builtin typeset -g __termlsp_profile="${TERMLSP_PROFILE-}"
builtin unset TERMLSP_OLD_ZDOTDIR TERMLSP_PROFILE

# The script is read before the user's files, so that their aliases do not get into our functions.
builtin typeset -g __termlsp_injected=yes
builtin source -- "${${(%):-%x}:h}/termlsp.zsh"

if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
  builtin source -- "${ZDOTDIR-$HOME}/.zshenv"
fi

# A function answers the line of autostart in place of a process, and then goes. start.bash says when that is safe.
() {
  builtin emulate -L zsh
  builtin local file=${ZDOTDIR-$HOME}/.zshrc text
  [[ -f $file && -r $file ]] && text=$(<$file)
  [[ $text == *'$(termlsp autostart zsh)'* && $text != *termlsp*'termlsp autostart'* ]] || return 0
  (( $+functions[termlsp] )) || function termlsp {
    if [[ $* == 'autostart zsh' && -p /dev/stdout ]]; then
      builtin print -r 'builtin unfunction termlsp; (( ! ${+functions[__termlsp_resume]} )) || __termlsp_resume'
    else
      builtin command termlsp "$@"
    fi
  }
}

# A shell that repeats another's start reads our .zprofile, and no other.
if [[ -n $__termlsp_profile && -o login && -o rcs ]]; then
  [[ -z ${ZDOTDIR+set} ]] || builtin typeset -g __termlsp_zdotdir="$ZDOTDIR"
  builtin typeset -g __termlsp_global_rcs="${options[globalrcs]}" ZDOTDIR="${${(%):-%x}:h}"
  builtin unsetopt global_rcs
fi
