# shellcheck shell=bash disable=SC2016,SC2034,SC2128,SC2154,SC2178
# This part of termlsp.bash tells termlsp of the variables that may hold secrets, through the inbox.

# Reports the variables that may hold secrets. `set -x` is off meanwhile, since BASH_XTRACEFD may send
# the values to a file. SIGXFSZ is ignored, since under `ulimit -f` a write would end the shell.
__termlsp_tell_variables() {
  __termlsp_variables_stale=yes
  [[ -f $__termlsp_inbox/variables ]] || builtin return 0
  builtin local __termlsp_options="$-"
  builtin set +x
  builtin trap '' XFSZ
  __termlsp_list_variables && __termlsp_write_variables && __termlsp_variables_stale=''
  builtin trap - XFSZ
  [[ $__termlsp_options != *x* ]] || builtin set -x
}

# Reports what the aliases stand for, with the same care. bash 3.2 has no table of them.
__termlsp_tell_aliases() {
  [[ -f $__termlsp_inbox/variables && ${BASH_VERSINFO[0]} != 3 ]] || builtin return 0
  builtin local __termlsp_options="$-"
  builtin set +xu
  builtin trap '' XFSZ
  builtin printf '%s\0' "${#BASH_ALIASES[@]}" "${!BASH_ALIASES[@]}" "${BASH_ALIASES[@]}" >|"$__termlsp_inbox/aliases"
  builtin trap - XFSZ
  [[ $__termlsp_options != *u* ]] || builtin set -u
  [[ $__termlsp_options != *x* ]] || builtin set -x
}

# Notices new variables. bash cannot list them into a variable without a fork, so their names go through
# a file. That is overwritten in place, because truncating it would make ext4 wait for the disk.
__termlsp_list_variables() {
  builtin local __termlsp_all
  { builtin compgen -v -X '__termlsp_*'; builtin printf '\0'; } 1<>"$__termlsp_inbox/names" &&
    builtin read -r -d '' __termlsp_all <"$__termlsp_inbox/names" || builtin return
  [[ $__termlsp_all == "$__termlsp_listed_names" ]] || __termlsp_choose_variables
}

# Picks from the caller's list the variables whose names suggest a secret, and those that lead to a model.
__termlsp_choose_variables() {
  builtin local IFS=$'\n' __termlsp_name
  __termlsp_listed_names=$__termlsp_all
  __termlsp_watched=(XDG_CONFIG_HOME)
  for __termlsp_name in $__termlsp_all; do
    case $__termlsp_name in
      PWD | OLDPWD | *PATH) ;;
      *KEY* | *TOKEN* | *SECRET* | *PASS* | *PW* | *PSK* | *PAT* | *AUTH* | *CRED* | *COOKIE* | *UR[LI]* | *DSN* | \
        *PROXY* | *CONN* | CLAUDE_* | ANTHROPIC_* | AWS_* | CLOUD_ML_* | OLLAMA_HOST | *_CERT*)
        __termlsp_watched+=("$__termlsp_name")
        ;;
      *[[:lower:]]*) # Few names have small letters, and each pattern takes time.
        case $__termlsp_name in
          *[Kk]ey* | *[Tt]oken* | *[Ss]ecret* | *[Pp]ass* | *[Pp]w* | *[Pp]sk* | *[Pp]at* | *[Aa]uth* | *[Cc]red* | \
            *[Cc]ookie* | *[Uu]r[li]* | *[Dd]sn* | *[Pp]roxy* | *[Cc]onn*)
            __termlsp_watched+=("$__termlsp_name")
            ;;
        esac
        ;;
    esac
  done
}

# Appends those variables to the inbox if any has changed. A value is cut beyond the longest that termlsp masks.
__termlsp_write_variables() {
  builtin local IFS=$'\n' __termlsp_name __termlsp_elements __termlsp_value
  builtin local -a __termlsp_entries
  __termlsp_entries=(-) # Before 4.4, an empty array is unset to `set -u`.
  for __termlsp_name in "${__termlsp_watched[@]}"; do
    __termlsp_elements="${__termlsp_name}[@]"
    for __termlsp_value in "${!__termlsp_elements-}"; do
      __termlsp_entries+=("$__termlsp_name=${__termlsp_value:0:20000}")
    done
  done
  [[ ${__termlsp_entries[*]} != "$__termlsp_told_variables" ]] || builtin return 0
  builtin printf '%s\0' "${__termlsp_entries[@]}" '' >>"$__termlsp_inbox/variables" &&
    __termlsp_told_variables=${__termlsp_entries[*]}
}
