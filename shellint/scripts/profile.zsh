# zsh reads this as $ZDOTDIR/.zprofile, in place of the login profiles that the shell before the wrapper has read
# already. start.zsh leads it here. It takes over what those have made, as autostart.zsh has printed it.
if [[ -n ${__termlsp_zdotdir+set} ]]; then ZDOTDIR=$__termlsp_zdotdir; else builtin unset ZDOTDIR; fi
[[ $__termlsp_global_rcs == off ]] || builtin setopt global_rcs

() {
  builtin emulate -L zsh -o no_aliases
  builtin source /dev/fd/$__termlsp_profile
  builtin eval 'exec {__termlsp_profile}<&-' # It is parsed only now, when the user's IGNORE_BRACES is off.
  __termlsp_set_variables
} 2>/dev/null
(( ! ${#__termlsp_options} )) || builtin setopt "${__termlsp_options[@]}" 2>/dev/null
builtin unset __termlsp_zdotdir __termlsp_global_rcs __termlsp_profile __termlsp_options

# The lines of autostart call this, since whatever stands above them has run once more. Only now do the variables that
# are not exported come back, as one of them could make .zshrc think that it has been read already.
__termlsp_resume() {
  __termlsp_set_variables all 2>/dev/null
  builtin unfunction __termlsp_set_variables __termlsp_resume
}
