# shellcheck shell=bash disable=SC1090
# This is the rc file of a bash that was meant to start in POSIX mode, in which it reads only $ENV.
set -o posix
[[ ! -r $ENV ]] || source "$ENV"
