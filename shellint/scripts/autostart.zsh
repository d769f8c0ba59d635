# `termlsp autostart zsh` prints this, without its comments. See Autostart, in autostart.go.
if [[ -n ${__termlsp_nonce:+yes} ]]; then
  (( ! ${+functions[__termlsp_resume]} )) || __termlsp_resume
# Powerlevel10k's instant prompt keeps the terminal on other descriptors until the rc file has been read.
elif [[ -o interactive && -t ${__p9k_fd_0-0} && -t ${__p9k_fd_1-1} && -z ${ZSH_EXECUTION_STRING-}${ZSH_SCRIPT-} ]]; then
  builtin eval "$(SELF join $$ zsh <&${__p9k_fd_0-0})"
  if [[ -n ${TERMLSP_SCRIPTS-} ]]; then
    () {
      builtin emulate -L zsh -o no_aliases
      builtin typeset -g __termlsp_injected=yes
      builtin source -- $TERMLSP_SCRIPTS/zsh/termlsp.zsh
      builtin unset TERMLSP_SCRIPTS TERMLSP_START
    }
  elif [[ -n ${TERMLSP_START-} ]]; then
    # These lines are parsed under the user's options, some of which turn off `{fd}` and groups in patterns.
    __termlsp_eval() {
      builtin emulate -L zsh
      builtin eval "$1"
    }
    # The next shell shows that prompt anew. Powerlevel10k's own way to take it back would delete its cache.
    if (( ${+__p9k_fd_0} )); then
      exec <&$__p9k_fd_0 >&$__p9k_fd_1 2>&$__p9k_fd_2
      __termlsp_eval 'exec {__p9k_fd_0}<&- {__p9k_fd_1}>&- {__p9k_fd_2}>&-'
      builtin print -rn -- "${terminfo[rc]}${terminfo[ed]}"$'\e[?2004l'
      builtin command stty icanon
      builtin command rm -f -- "$__p9k_instant_prompt_output"
      builtin unset -m '__p9k_*'
    fi
    # Prints what the profile may have made, for profile.zsh: first what is needed at once, and then a function that
    # sets all variables. A name with an underscore may be the terminal's, and stand for an open file.
    __termlsp_print_state() {
      builtin local -a __termlsp_options
      __termlsp_options=($(builtin setopt))
      builtin emulate -L zsh -o extended_glob
      builtin local __termlsp_name
      builtin local -a __termlsp_names
      builtin local __termlsp_own='(__termlsp_*|TERMLSP_START:*|*ZDOTDIR*|(_|PWD|OLDPWD|SHLVL|TTY|COLUMNS|LINES):*'
      __termlsp_own+='|*:*(readonly*special|undefined)*)'
      builtin local __termlsp_wanted='(*:*export*|*~*:*special*'
      __termlsp_wanted+='|(path|fpath|cdpath|manpath|HISTSIZE|SAVEHIST|PS<1-4>|RPS1|WORDCHARS|LANG|LC_*):*)'
      for __termlsp_name in ${(k)functions:#__termlsp_*}; do
        builtin print -rn -- "builtin functions -- ${(q)__termlsp_name} >/dev/null || "
        builtin functions -- $__termlsp_name
      done
      for __termlsp_name in ${(k)parameters[(I)[[:alpha:]_]*]}; do
        case $__termlsp_name:$parameters[$__termlsp_name] in
          $~__termlsp_own) ;;
          $~__termlsp_wanted) __termlsp_names+=($__termlsp_name) ;;
        esac
      done
      builtin print -r -- '__termlsp_set_variables() {'
      for __termlsp_name in ${(o)__termlsp_names}; do
        if [[ $parameters[$__termlsp_name] == *export*~*readonly* ]]; then
          builtin print -rn -- '{ '
        elif [[ $__termlsp_name == _* ]]; then
          builtin print -rn -- "[[ -z \$1 ]] || (( \$+$__termlsp_name )) || { "
        else
          builtin print -rn -- '[[ -z $1 ]] || { '
        fi
        builtin typeset -p -- $__termlsp_name
        [[ ${(P)__termlsp_name} != $TTY ]] || builtin print -r -- "$__termlsp_name=\$TTY"
        builtin print -r -- '} always { TRY_BLOCK_ERROR=0 }'
      done
      builtin print -r -- '}'
      builtin zmodload -L
      builtin alias -L
      builtin alias -sL
      builtin hash -dL
      ! builtin zmodload -e zsh/zutil || builtin zstyle -L
      builtin print -r -- __termlsp_options=\( ${__termlsp_options:#(no|)(interactive|login|monitor|shinstdin|zle)} \)
    }
    () {
      builtin local __termlsp_file __termlsp_first=${${funcsourcetrace[@]: -1}%:*} __termlsp_fd
      if [[ $ZSH_EVAL_CONTEXT != file* ]]; then
        # A shell in which the user has sourced this keeps its environment.
        TERMLSP_START=late
      elif [[ -o login && $__termlsp_first == *zshrc ]]; then
        builtin local __termlsp_state="$(__termlsp_print_state 2>/dev/null)"
        __termlsp_eval 'exec {__termlsp_fd}<<<"$__termlsp_state"'
        builtin export TERMLSP_PROFILE=$__termlsp_fd
      fi
      # Where the system hides the shell's first environment, this finds the terminal's own start-up files again.
      for __termlsp_file in $__termlsp_first ${functions_source[_ghostty_deferred_init]-} \
        ${functions_source[_ksi_deferred_init]-}; do
        [[ $TERMLSP_START != late && -r ${__termlsp_file:h}/.zshenv ]] || continue
        [[ ! ${__termlsp_file:h} -ef ${ZDOTDIR:-$HOME} ]] || continue
        [[ -z ${ZDOTDIR-} ]] || builtin export GHOSTTY_ZSH_ZDOTDIR=$ZDOTDIR KITTY_ORIG_ZDOTDIR=$ZDOTDIR
        builtin export ZDOTDIR=${__termlsp_file:h}
        break
      done
    }
    if [[ -o login ]]; then exec SELF shell --shell zsh -- -l; else exec SELF shell --shell zsh; fi
  fi
fi
