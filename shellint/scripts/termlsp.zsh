# termlsp's integration for zsh 5.3 and later. It forks nothing, and leaves the prompts alone.
#
# It sends these marks, each as ESC ] 633 ; MARK ; n=NONCE BEL:
#
#   mark          meaning                     sent by
#   A             The prompt starts.          the last precmd hook
#   B             The input starts.           zle-line-init
#   E;LINE        This is the exact line.     zle-line-finish, and preexec if expansion has changed it
#   P;Edited      The line editor is done.    POSTEDIT, so that a syntax error has a start too
#   C             The output starts.          the last preexec hook, after the user's hooks have printed
#   P;Aside       The output ends here.       PROMPT_EOL_MARK
#   P;NAME=VALUE  A property has changed.     the first precmd hook, and the last
#   D;STATUS      The command has ended.      the first precmd hook, before the user's hooks print
#
# The last precmd hook also puts back whatever a command or another hook has removed. Variables that
# may hold secrets go to the file in TERMLSP_INBOX, and never to the terminal.
#
# __termlsp_state goes round these states:
#
#   state         meaning                     set by
#   prompt        No command is under way.    the first precmd hook
#   entered       A line has been entered.    zle-line-finish
#   running       The line runs.              the last preexec hook
#
# Builtins are called through `builtin`, since the user may have functions with their names.
if [[ -o interactive && -z ${__termlsp_nonce-} ]] &&
  [[ -n ${__termlsp_injected-} || ( ${TERM-} != (dumb|linux) && -z ${ZSH_EXECUTION_STRING-} ) ]]; then

builtin typeset -g __termlsp_nonce="${TERMLSP_NONCE:-$RANDOM$RANDOM$RANDOM$RANDOM$$}"
builtin typeset -g __termlsp_self="${TERMLSP_SELF-}"
builtin typeset -g __termlsp_inbox="${TERMLSP_INBOX-}"
builtin unset TERMLSP_NONCE TERMLSP_SELF
[[ -n ${TERMLSP_SOCKET-} ]] || builtin unset TERMLSP_INBOX # Under `termlsp shell`, nested shells use it too.

# Marks are written to the terminal by its name, since the user may redirect any descriptor.
builtin typeset -g __termlsp_tty=/dev/tty
{ builtin true >/dev/tty } 2>/dev/null || __termlsp_tty=/dev/stdout
builtin typeset -g __termlsp_open=$'\e]633;'

# Has all marks signed with the nonce from now on.
__termlsp_sign() {
  builtin typeset -g __termlsp_close=";n=$__termlsp_nonce"$'\a'
  builtin typeset -g __termlsp_aside_mark="%{${__termlsp_open}P;Aside$__termlsp_close%}"
  builtin typeset -g __termlsp_edited_mark="${__termlsp_open}P;Edited$__termlsp_close"
}
__termlsp_sign

builtin typeset -g __termlsp_state=prompt
builtin typeset -g __termlsp_typed=          # This is the line that has been entered.
builtin typeset -g __termlsp_question=       # This line waits for the next prompt, which answers it.
builtin typeset -g __termlsp_exec_defined=   # This is "yes" while our function stands in for `exec`.
builtin typeset -ga __termlsp_watched        # These variables may hold secrets.
builtin typeset -gA __termlsp_told           # This is what termlsp was last told, so that only changes are sent.
builtin typeset -gA __termlsp_widgets        # These are the line editor's widgets as we left them.
builtin typeset -g __termlsp_wrapper_count=0 # This numbers our wrappers round them.

# This is what the property Private becomes when there is no history file. It is 1 once the shell has had
# one, or if it was started with none on purpose.
builtin typeset -g __termlsp_had_history=
[[ -z ${HISTFILE+set} || ${HISTFILE:-/dev/null} != /dev/null ]] || __termlsp_had_history=1

# Sends the mark $1.
__termlsp_send() { builtin printf "$__termlsp_open%s$__termlsp_close" "$@" >>|$__termlsp_tty }

# Sends the mark that starts with $1 and ends with the value $2, escaped.
__termlsp_send_value() {
  local text=${${2//\\/\\\\}//;/\\x3b} MATCH MBEGIN MEND
  builtin setopt local_options extended_glob
  [[ $text == *[[:cntrl:]]* ]] && text=${text//(#m)[$'\0'-$'\x1f']/\\x${(l:2::0:)$(([##16]#MATCH))}}
  __termlsp_send "$1$text"
}

# Sends the property $1 if its value, $2, has changed.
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

# Tells whether the shell is in a private mode. Giving up a history file is private, but never having had
# one is not.
__termlsp_tell_history() {
  if [[ ${HISTFILE:-/dev/null} != /dev/null ]] && (( SAVEHIST )); then
    __termlsp_had_history=1
    __termlsp_tell Private ''
  else
    __termlsp_tell Private "$__termlsp_had_history"
  fi
}

# Reports the variables that may hold secrets. A value is cut beyond the longest that termlsp masks.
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

# Picks the variables whose names suggest a secret, and those that lead to a model. That is slow, so it is done only
# when one has come or gone.
__termlsp_choose_variables() {
  builtin setopt local_options extended_glob
  __termlsp_told[names]="${(k)parameters}"
  __termlsp_watched=(XDG_CONFIG_HOME)
  for __termlsp_name in \
    ${(k)parameters[(I)(#i)*(key|token|secret|pass|pw|psk|pat|auth|cred|cookie|ur[li]|dsn|proxy|conn)*]} \
    ${(k)parameters[(I)((CLAUDE|ANTHROPIC|AWS|CLOUD_ML)_*|OLLAMA_HOST|*_CERT*)]}; do
    [[ $__termlsp_name == (#i)(__termlsp_*|PWD|OLDPWD|*PATH) ||
      $parameters[$__termlsp_name] != (scalar|array)*~*special* ]] || __termlsp_watched+=($__termlsp_name)
  done
}

# Reports what the aliases stand for. SIGXFSZ is ignored as below.
__termlsp_tell_aliases() {
  [[ -n $__termlsp_inbox && -f $__termlsp_inbox/variables ]] || return 0
  builtin setopt local_options local_traps
  builtin trap '' XFSZ
  { builtin printf '%s\0' ${#aliases} "${(@k)aliases}" "${(@v)aliases}" >|$__termlsp_inbox/aliases } 2>/dev/null
}

# Appends the caller's entries to the inbox. SIGXFSZ is ignored, since under `ulimit -f` a write would end the shell.
__termlsp_write_variables() {
  builtin setopt local_options local_traps
  builtin trap '' XFSZ
  { builtin printf '%s\0' "${__termlsp_entries[@]}" '' >>|$__termlsp_inbox/variables } 2>/dev/null &&
    __termlsp_told[variables]=-$__termlsp_entries
}

# Tells if zsh keeps the line out of its history. The eval keeps a bad pattern from ending the hook.
__termlsp_tell_ignored() {
  builtin setopt local_options extended_glob
  if [[ $HISTFILE == /dev/null ]] || builtin eval '[[ $__termlsp_typed == ${~HISTORY_IGNORE} ]]' 2>/dev/null; then
    __termlsp_send 'P;Ignored'
  fi
}

# Puts a mark before PROMPT_EOL_MARK, which zsh prints straight after a command's output. %B%S%#%s%b is its default.
__termlsp_mark_output_end() {
  [[ $PROMPT_EOL_MARK == "$__termlsp_aside_mark"* ]] ||
    builtin typeset -g PROMPT_EOL_MARK="$__termlsp_aside_mark${PROMPT_EOL_MARK-%B%S%#%s%b}"
}

# Takes our marks out of POSTEDIT and PROMPT_EOL_MARK.
__termlsp_unmark() {
  if [[ $POSTEDIT == *"$__termlsp_edited_mark" ]]; then
    POSTEDIT=${POSTEDIT%"$__termlsp_edited_mark"}
  fi
  if [[ $PROMPT_EOL_MARK == "$__termlsp_aside_mark%B%S%#%s%b" ]]; then
    builtin unset PROMPT_EOL_MARK
  elif [[ $PROMPT_EOL_MARK == "$__termlsp_aside_mark"* ]]; then
    PROMPT_EOL_MARK=${PROMPT_EOL_MARK#"$__termlsp_aside_mark"}
  fi
}

# Ends the command, if one is under way, with the status $1.
__termlsp_end() {
  local code=$1
  builtin emulate -L zsh -o no_xtrace
  [[ $__termlsp_state != prompt ]] || return 0
  [[ $__termlsp_state == entered ]] && code=1 # The line did not parse, and $? is an earlier one's.
  [[ -n $__termlsp_exec_defined ]] && builtin unfunction exec
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_end $code
  __termlsp_state=prompt __termlsp_typed= __termlsp_exec_defined=
  __termlsp_unmark
  __termlsp_report
  (( code )) && __termlsp_tell_aliases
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

# Under `termlsp shell`, takes the line if it is a question, and fails if it is to be run. Only a line
# that does not start with a command costs a process.
__termlsp_ask() {
  builtin emulate -L zsh -o no_xtrace
  local line=$BUFFER word=${BUFFER%% *}
  [[ $CONTEXT == start && $line == [^[:space:]]*' '* && -x $__termlsp_self ]] || return
  [[ $word == '?' || ! -e $__termlsp_inbox/prefix-only ]] || return
  case $TERMLSP_ASK:$word in
    all:*) ;;
    *:(if|while|until|for|do|then)) [[ $line != *[\;$'\n']* ]] || return ;; # Sentences start with these too.
    *) [[ $word != *[=/]* ]] && ! builtin whence -- "$word" >/dev/null || return ;;
  esac
  TERMLSP_LINE=$line $__termlsp_self prompt check </dev/tty || return
  builtin print -sr -- "$line"
  # The line stays on the screen, but is not in the buffer. The next prompt's hook answers it.
  __termlsp_question=$line BUFFER= POSTDISPLAY=$line region_highlight=()
}

# This is the last precmd hook.
__termlsp_prompt() {
  builtin emulate -L zsh -o no_xtrace
  builtin zle && return 0 # A widget is only redrawing the prompt.
  __termlsp_install_hooks
  __termlsp_tell Cwd "$PWD"
  __termlsp_tell Path "$PATH"
  # Any hook beside our two, such as direnv's, may have changed the history settings and the variables.
  if (( $#precmd_functions > 2 || $+functions[precmd] )); then
    local code # With the same locals as at a command's end, the list of names stays the same.
    __termlsp_tell_history
    __termlsp_tell_variables
  fi
  if [[ -n $__termlsp_question ]]; then
    local question=$__termlsp_question
    __termlsp_question=
    TERMLSP_LINE=$question $__termlsp_self prompt answer </dev/tty >/dev/tty 2>&1
  fi
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_prompt
  __termlsp_send A
  [[ -o zle ]] || __termlsp_send B
}

# Does the precmd hooks' work after a line that may have removed them. It leaves $? as it was.
__termlsp_rescue() {
  local code=$?
  if [[ $__termlsp_state != prompt ]]; then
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
      __termlsp_install_hooks
      __termlsp_send B ;;
    cont)
      __termlsp_state=prompt
      __termlsp_unmark ;;
  esac
  return 0
}

__termlsp_line_finish() {
  builtin emulate -L zsh -o no_xtrace
  [[ $CONTEXT == (start|cont) && -n $PREBUFFER$BUFFER ]] || return 0
  [[ -n $TERMLSP_ASK ]] && __termlsp_ask && return 0
  __termlsp_state=entered __termlsp_typed=$PREBUFFER$BUFFER
  __termlsp_tell Cwd "$PWD" # A widget may have changed it.
  __termlsp_send_value 'E;' "$__termlsp_typed"
  [[ -n $HISTORY_IGNORE || $HISTFILE == /dev/null ]] && __termlsp_tell_ignored
  __termlsp_unmark
  builtin typeset -g POSTEDIT="$POSTEDIT$__termlsp_edited_mark"
  __termlsp_mark_output_end
}

# This is the last preexec hook. $1 is the line as it was typed, and $3 the line with its aliases expanded.
__termlsp_preexec() {
  builtin emulate -L zsh -o no_xtrace -o extended_glob
  __termlsp_state=running
  [[ -z $__termlsp_in_pane ]] || __termlsp_pane_release_key
  __termlsp_unmark
  [[ $1 == *PROMPT_EOL_MARK* ]] || __termlsp_mark_output_end
  # An rc file that is read again can remove the hooks and the widgets both.
  # `&&` keeps the line's failure from a second run of the ZERR trap.
  [[ $3 == *(source|precmd)* || $3 == (|*[[:space:]])'. '* ]] &&
    builtin sched +0 '__termlsp_rescue && builtin true' 2>/dev/null
  [[ $3 == *(bind|source|eval)* || $3 == (|*[[:space:]])'. '* ]] && __termlsp_told[FixKey]=
  # `exec` is a function for one line such as `exec zsh`, so that the new shell is integrated. A lasting
  # function would break `exec >file`.
  if [[ $3 == ((|*[\;\&$'\n']) #exec( -l|) [^\ \;\&\|\<\>]#(sh|SHELL|0)[\}\"]#( -[-a-zA-Z]##)#|omz reload) &&
    $3 != *source* ]] && [[ -x $__termlsp_self ]] && (( ! $+functions[exec] )); then
    __termlsp_exec_defined=yes
    functions[exec]='__termlsp_exec "$@"'
  fi
  # History expansion or spelling correction may have changed the line. HIST_REDUCE_BLANKS does not count.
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

# Puts our hooks first and last in their lists, and our functions into the line editor's widgets.
__termlsp_install_hooks() {
  if [[ $precmd_functions[1] != __termlsp_first_precmd || $precmd_functions[-1] != __termlsp_prompt ]]; then
    builtin typeset -ga precmd_functions
    precmd_functions=(__termlsp_first_precmd ${precmd_functions:#__termlsp_*} __termlsp_prompt)
  fi
  if [[ $preexec_functions[-1] != __termlsp_preexec ]]; then
    builtin typeset -ga preexec_functions
    preexec_functions=(${preexec_functions:#__termlsp_*} __termlsp_preexec)
  fi
  [[ -o zle ]] || return 0
  __termlsp_wrap_widget init
  __termlsp_wrap_widget finish
}

__termlsp_first_precmd() {
  local code=$?
  builtin zle || __termlsp_end $code
}

# Adds our function to a widget, and again whenever somebody replaces that widget. Each wrapper
# has a name of its own and calls only what was there before it, so none can form a loop.
#
# In zle-line-init ours comes first, since another may not return until the line has been entered. That is how
# oh-my-posh makes its prompt transient.
__termlsp_wrap_widget() {
  local widget=zle-line-$1 ours=__termlsp_line_$1
  [[ -n $widgets[$widget] && $widgets[$widget] == "$__termlsp_widgets[$1]" ]] && return
  local wrapper=__termlsp_widget_$((++__termlsp_wrapper_count))
  if [[ $widgets[$widget] == user:azhw:* ]] && (( $+functions[add-zle-hook-widget] )); then
    add-zle-hook-widget line-$1 $ours
    local -a hooks # Each is NUMBER:WIDGET, and they run in the order of that text.
    builtin zstyle -a $widget widgets hooks
    [[ $1 == finish ]] || builtin zstyle $widget widgets 0:$ours ${hooks:#*:$ours}
  elif [[ -n $widgets[$widget] ]]; then
    local theirs="builtin zle $wrapper -- \"\$@\""
    builtin zle -A $widget $wrapper
    functions[$wrapper]="$theirs; $ours"
    [[ $1 == finish ]] || functions[$wrapper]="$ours; $theirs"
    builtin zle -N $widget $wrapper
  else
    builtin zle -N $widget $ours
  fi
  __termlsp_widgets[$1]=$widgets[$widget]
}

__termlsp_hello() {
  builtin emulate -L zsh -o no_xtrace
  [[ $functions[termlsp] != *__termlsp_resume* ]] || builtin unfunction termlsp # start.zsh has waited in vain.
  [[ -n $TERMLSP_HISTORY ]] && builtin unset HISTFILE
  __termlsp_send "P;Hello=zsh;$HOST"
  __termlsp_report
}

# Starts the output of a shell that runs one line and shows no prompt. injectZsh, in zsh.go, calls it.
__termlsp_once() {
  __termlsp_hello
  __termlsp_send C
}

__termlsp_start() {
  builtin emulate -L zsh -o no_xtrace
  __termlsp_hello
  __termlsp_prompt
}

# In a pane of tmux no wrapper stands before the shell, so the shell has more to do.
builtin typeset -g __termlsp_in_pane=
if [[ -n $__termlsp_self && -n ${TERMLSP_PANE-} && -r $TERMLSP_PANE/pane.zsh ]]; then
  builtin source -- "$TERMLSP_PANE/pane.zsh"
fi

# The integration starts at the first prompt, after every theme has loaded. An rc file may overwrite a
# hook, but not a scheduled command.
if builtin zmodload zsh/sched 2>/dev/null; then
  builtin sched +0 __termlsp_start
else
  precmd_functions+=(__termlsp_start)
fi
fi
