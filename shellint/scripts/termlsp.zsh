# termlsp's integration for zsh 5.3 and later. It forks nothing, and leaves the prompts alone.
#
#   zle-line-finish, POSTEDIT   E, Edited   for lines that never run, such as syntax errors
#   last preexec hook           E, C        after the user's hooks have printed
#   PROMPT_EOL_MARK             Aside       the exact end of the output
#   first precmd hook           P, D
#   last precmd hook            A           and puts back whatever a command or a hook removed
#   zle-line-init               B
#
# Variables that may hold secrets go to the file in TERMLSP_INBOX, and never to the terminal.
if [[ -o interactive && -z ${__termlsp_nonce-} ]] &&
  [[ -n ${__termlsp_injected-} || ( ${TERM-} != (dumb|linux) && -z ${ZSH_EXECUTION_STRING-} ) ]]; then

builtin typeset -g __termlsp_nonce="${TERMLSP_NONCE:-$RANDOM$RANDOM$RANDOM$RANDOM$$}" __termlsp_self="${TERMLSP_SELF-}"
builtin typeset -g __termlsp_inbox="${TERMLSP_INBOX-}"
builtin unset TERMLSP_NONCE TERMLSP_SELF
[[ -n ${TERMLSP_SOCKET-} ]] || builtin unset TERMLSP_INBOX # Under `termlsp shell`, nested shells use it too.
builtin typeset -g __termlsp_tty=/dev/tty # not a descriptor, which the user may redirect
{ builtin true >/dev/tty } 2>/dev/null || __termlsp_tty=/dev/stdout

builtin typeset -g __termlsp_open=$'\e]633;' __termlsp_close=";n=$__termlsp_nonce"$'\a'
builtin typeset -g __termlsp_aside="%{${__termlsp_open}P;Aside$__termlsp_close%}"
builtin typeset -g __termlsp_edited="${__termlsp_open}P;Edited$__termlsp_close"
builtin typeset -g __termlsp_state= # "entered", then "running"
builtin typeset -g __termlsp_typed= __termlsp_execs= __termlsp_question= __termlsp_wrappers=0
builtin typeset -g __termlsp_saved= # set once it has had a history file, or has been started with none on purpose
[[ -z ${HISTFILE+set} || ${HISTFILE:-/dev/null} != /dev/null ]] || __termlsp_saved=1
builtin typeset -ga __termlsp_watched # the variables that may hold secrets
builtin typeset -gA __termlsp_told __termlsp_widgets

__termlsp_send() { builtin printf "$__termlsp_open%s$__termlsp_close" "$@" >>|$__termlsp_tty }

__termlsp_send_value() {
  local text=${${2//\\/\\\\}//;/\\x3b} MATCH MBEGIN MEND
  builtin setopt local_options extended_glob
  [[ $text == *[[:cntrl:]]* ]] && text=${text//(#m)[$'\0'-$'\x1f']/\\x${(l:2::0:)$(([##16]#MATCH))}}
  __termlsp_send "$1$text"
}

__termlsp_tell() {
  [[ $2 == "$__termlsp_told[$1]" ]] && return
  __termlsp_told[$1]=$2
  __termlsp_send_value "P;$1=" "$2"
}

__termlsp_report() {
  __termlsp_tell Cwd "$PWD"
  __termlsp_tell Path "$PATH"
  __termlsp_tell Aliases "${(kj: :)aliases}"
  __termlsp_tell Functions "${(kj: :)functions[(I)[^_]*]}"
  __termlsp_tell_history
  __termlsp_tell_variables
}

# A shell that has never had a history file is not private for that. One that gives it up is.
__termlsp_tell_history() {
  if [[ ${HISTFILE:-/dev/null} != /dev/null ]] && (( SAVEHIST )); then
    __termlsp_saved=1
    __termlsp_tell Private ''
  else
    __termlsp_tell Private "$__termlsp_saved"
  fi
}

__termlsp_tell_variables() {
  [[ -n $__termlsp_inbox && -f $__termlsp_inbox/variables ]] || return 0
  local __termlsp_name __termlsp_value
  local -a __termlsp_entries
  [[ $__termlsp_told[names] == "${(k)parameters}" ]] || __termlsp_choose_variables
  for __termlsp_name in $__termlsp_watched; do
    for __termlsp_value in "${(@P)__termlsp_name}"; do
      __termlsp_entries+=("$__termlsp_name=$__termlsp_value[1,20000]")
    done
  done
  [[ $__termlsp_told[variables] == "-$__termlsp_entries" ]] || __termlsp_write_variables
}

# The match is slow, so it is made only when a variable has come or gone.
__termlsp_choose_variables() {
  builtin setopt local_options extended_glob
  __termlsp_told[names]="${(k)parameters}"
  __termlsp_watched=(XDG_CONFIG_HOME)
  for __termlsp_name in ${(k)parameters[(I)(#i)*(key|token|secret|pass|pw|psk|pat|auth|cred|cookie|ur[li]|dsn|proxy|conn)*]}; do
    [[ $__termlsp_name == (#i)(__termlsp_*|PWD|OLDPWD|*PATH) || $parameters[$__termlsp_name] != (scalar|array)*~*special* ]] ||
      __termlsp_watched+=($__termlsp_name)
  done
}

# Under `ulimit -f` a write would end the shell, so its signal is ignored meanwhile.
__termlsp_write_variables() {
  builtin setopt local_options local_traps
  builtin trap '' XFSZ
  { builtin printf '%s\0' "${__termlsp_entries[@]}" '' >>|$__termlsp_inbox/variables } 2>/dev/null &&
    __termlsp_told[variables]=-$__termlsp_entries
}

# A bad pattern would end the hook, were it not in an eval.
__termlsp_tell_ignored() {
  builtin setopt local_options extended_glob
  if [[ $HISTFILE == /dev/null ]] || builtin eval '[[ $__termlsp_typed == ${~HISTORY_IGNORE} ]]' 2>/dev/null; then
    __termlsp_send 'P;Ignored'
  fi
}

__termlsp_mark_end() {
  [[ $PROMPT_EOL_MARK == "$__termlsp_aside"* ]] || builtin typeset -g PROMPT_EOL_MARK="$__termlsp_aside${PROMPT_EOL_MARK-%B%S%#%s%b}"
}

__termlsp_unmark() {
  if [[ $POSTEDIT == *"$__termlsp_edited" ]]; then
    POSTEDIT=${POSTEDIT%"$__termlsp_edited"}
  fi
  if [[ $PROMPT_EOL_MARK == "$__termlsp_aside%B%S%#%s%b" ]]; then
    builtin unset PROMPT_EOL_MARK
  elif [[ $PROMPT_EOL_MARK == "$__termlsp_aside"* ]]; then
    PROMPT_EOL_MARK=${PROMPT_EOL_MARK#"$__termlsp_aside"}
  fi
}

__termlsp_end() {
  local code=$1
  builtin emulate -L zsh -o no_xtrace
  [[ -n $__termlsp_state ]] || return 0
  [[ $__termlsp_state == entered ]] && code=1 # a parse error leaves an earlier failure in $?
  [[ -n $__termlsp_execs ]] && builtin unfunction exec
  __termlsp_state= __termlsp_typed= __termlsp_execs=
  __termlsp_unmark
  __termlsp_report
  (( code )) && [[ -n $TERMLSP_KEY && -o zle && -z $__termlsp_told[FixKey] ]] && __termlsp_tell_key
  __termlsp_send "D;$code"
}

# Tells `termlsp shell`, at a failure, what its key for fixes is bound to, alone or in a chord.
__termlsp_tell_key() {
  local key=${${TERMLSP_KEY/#ctrl-/^}/#alt-/^[}
  local widget=${"$(builtin bindkey -- $key; builtin bindkey -p -- $key)"##* }
  [[ $widgets[.$widget] == builtin ]] || widget=user
  __termlsp_tell FixKey $widget
}

# Under `termlsp shell`, has a question answered in place of running it. Only a line that does
# not start with a command costs a process.
__termlsp_ask() {
  builtin emulate -L zsh -o no_xtrace
  local line=$BUFFER word=${BUFFER%% *}
  [[ $CONTEXT == start && $line == [^[:space:]]*' '* && -x $__termlsp_self ]] || return
  case $TERMLSP_ASK:$word in
    all:*) ;;
    *:(if|while|until|for|do|then)) [[ $line != *[\;$'\n']* ]] || return ;; # sentences start so too
    *) [[ $word != *[=/]* ]] && ! builtin whence -- "$word" >/dev/null || return ;;
  esac
  TERMLSP_LINE=$line $__termlsp_self prompt check </dev/tty || return
  builtin print -sr -- "$line"
  # The line stays on the screen, but is not in the buffer. The next prompt's hook answers it.
  __termlsp_question=$line BUFFER= POSTDISPLAY=$line region_highlight=()
}

__termlsp_prompt() {
  builtin emulate -L zsh -o no_xtrace
  builtin zle && return 0 # a widget that redraws the prompt
  __termlsp_hook
  __termlsp_tell Cwd "$PWD"
  __termlsp_tell Path "$PATH"
  if (( $#precmd_functions > 2 || $+functions[precmd] )); then # The user's hooks, such as direnv's, may have changed these.
    local code # With the same locals as at a command's end, the list of names stays the same.
    __termlsp_tell_history
    __termlsp_tell_variables
  fi
  if [[ -n $__termlsp_question ]]; then
    local question=$__termlsp_question
    __termlsp_question=
    TERMLSP_LINE=$question $__termlsp_self prompt answer </dev/tty >/dev/tty 2>&1
  fi
  __termlsp_send A
  [[ -o zle ]] || __termlsp_send B
}

# For when the hooks were removed. It leaves $? as it was.
__termlsp_rescue() {
  local code=$?
  if [[ -n $__termlsp_state ]]; then
    __termlsp_end $code
    __termlsp_prompt
  fi
  return code
}

__termlsp_line_init() {
  local code=$?
  builtin emulate -L zsh -o no_xtrace
  case $CONTEXT in
    start)
      __termlsp_end $code
      __termlsp_hook
      __termlsp_send B ;;
    cont)
      __termlsp_state=
      __termlsp_unmark ;;
  esac
  return 0
}

__termlsp_line_finish() {
  builtin emulate -L zsh -o no_xtrace
  [[ $CONTEXT == (start|cont) && -n $PREBUFFER$BUFFER ]] || return 0
  [[ -n $TERMLSP_ASK ]] && __termlsp_ask && return 0
  __termlsp_state=entered __termlsp_typed=$PREBUFFER$BUFFER
  __termlsp_tell Cwd "$PWD" # a widget may have changed it
  __termlsp_send_value 'E;' "$__termlsp_typed"
  [[ -n $HISTORY_IGNORE || $HISTFILE == /dev/null ]] && __termlsp_tell_ignored
  __termlsp_unmark
  builtin typeset -g POSTEDIT="$POSTEDIT$__termlsp_edited"
  __termlsp_mark_end
}

__termlsp_preexec() {
  builtin emulate -L zsh -o no_xtrace -o extended_glob
  __termlsp_state=running
  __termlsp_unmark
  [[ $1 == *PROMPT_EOL_MARK* ]] || __termlsp_mark_end
  # An rc file that is read again can remove the hooks and the widgets both.
  [[ $3 == *(source|precmd)* || $3 == (|*[[:space:]])'. '* ]] && builtin sched +0 __termlsp_rescue 2>/dev/null
  [[ $3 == *(bind|source|eval)* || $3 == (|*[[:space:]])'. '* ]] && __termlsp_told[FixKey]=
  # For one line such as `exec zsh`, has termlsp start the new shell. A lasting function would break `exec >file`.
  if [[ $3 == ((|*[\;\&$'\n']) #exec( -l|) [^\ \;\&\|\<\>]#(sh|SHELL|0)[\}\"]#( -[-a-zA-Z]##)#|omz reload) && $3 != *source* ]] &&
    [[ -x $__termlsp_self ]] && (( ! $+functions[exec] )); then
    __termlsp_execs=1
    functions[exec]='__termlsp_exec "$@"'
  fi
  # $1 has history expansion and spelling correction, but HIST_REDUCE_BLANKS too.
  if [[ -n $1 && $1 != "$__termlsp_typed" && ${(j::)${=1}} != "${(j::)${=__termlsp_typed}}" ]]; then
    __termlsp_typed=$1
    __termlsp_send_value 'E;' "$1"
    __termlsp_tell_ignored
  fi
  __termlsp_send C
}

__termlsp_exec() {
  builtin emulate -L zsh
  [[ $1 == -l ]] && builtin set -- "$2" -l "${@:3}"
  builtin whence -p -- "$1" >/dev/null &&
    TERMLSP_NONCE=$__termlsp_nonce TERMLSP_INBOX=$__termlsp_inbox builtin exec "$__termlsp_self" inject -- "$@"
  builtin exec "$@"
}

__termlsp_hook() {
  if [[ $precmd_functions[1] != __termlsp_first || $precmd_functions[-1] != __termlsp_prompt ]]; then
    builtin typeset -ga precmd_functions
    precmd_functions=(__termlsp_first ${precmd_functions:#__termlsp_*} __termlsp_prompt)
  fi
  if [[ $preexec_functions[-1] != __termlsp_preexec ]]; then
    builtin typeset -ga preexec_functions
    preexec_functions=(${preexec_functions:#__termlsp_*} __termlsp_preexec)
  fi
  [[ -o zle ]] || return 0
  __termlsp_wrap init
  __termlsp_wrap finish
}

__termlsp_first() {
  local code=$?
  builtin zle || __termlsp_end $code
}

# Adds our function to a widget, and again whenever somebody replaces that widget. Each wrapper
# has a name of its own and calls only what was there before it, so none can form a loop.
__termlsp_wrap() {
  local widget=zle-line-$1 ours=__termlsp_line_$1
  [[ -n $widgets[$widget] && $widgets[$widget] == "$__termlsp_widgets[$1]" ]] && return
  local wrapper=__termlsp_widget_$((++__termlsp_wrappers))
  if [[ $widgets[$widget] == user:azhw:* ]] && (( $+functions[add-zle-hook-widget] )); then
    add-zle-hook-widget line-$1 $ours
  elif [[ -n $widgets[$widget] ]]; then
    builtin zle -A $widget $wrapper
    functions[$wrapper]="builtin zle $wrapper -- \"\$@\"; $ours"
    builtin zle -N $widget $wrapper
  else
    builtin zle -N $widget $ours
  fi
  __termlsp_widgets[$1]=$widgets[$widget]
}

__termlsp_hello() {
  builtin emulate -L zsh -o no_xtrace
  [[ -n $TERMLSP_HISTORY ]] && builtin unset HISTFILE
  __termlsp_send "P;Hello=zsh;$HOST"
  __termlsp_report
}

__termlsp_once() {
  __termlsp_hello
  __termlsp_send C
}

__termlsp_start() {
  builtin emulate -L zsh -o no_xtrace
  __termlsp_hello
  __termlsp_prompt
}

# At the first prompt, after every theme has loaded. An rc file may overwrite a hook, but not this.
if builtin zmodload zsh/sched 2>/dev/null; then
  builtin sched +0 __termlsp_start
else
  precmd_functions+=(__termlsp_start)
fi
fi
