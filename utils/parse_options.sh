# shellcheck shell=bash
# Kaldi-style options without eval. Set each default as a variable, list the names in `option_names`, then source
# this file. It sets the variables and leaves the other arguments in "$@". `--help` prints the script's opening comment.

# shellcheck source=utils/names.sh
. "$(dirname "${BASH_SOURCE[0]}")/names.sh"

show_help() {
  sed -n '/^# shellcheck/d; 2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

option_error() {
  echo "error: $*" >&2
  exit 2
}

while [[ ${1:-} == --* || ${1:-} == -h ]]; do
  if [[ $1 == --help || $1 == -h ]]; then
    show_help
    exit 0
  fi
  _typed=${1%%=*}
  _name=${_typed#--}
  _name=${_name//-/_}
  if [[ ! $_name =~ ^[a-z_]+$ || " ${option_names[*]:-} " != *" $_name "* ]]; then
    option_error "unknown option $_typed; did you mean --$(nearest_name "$_name" help "${option_names[@]:-}")?"
  fi
  if [[ $1 == *=* ]]; then
    _value=${1#*=}
    shift
  elif [[ ${!_name} =~ ^(true|false)$ && ${2:---} == --* ]]; then
    _value=true
    shift
  elif [[ $# -ge 2 ]]; then
    _value=$2
    shift 2
  else
    option_error "$_typed needs a value"
  fi
  if [[ ${!_name} =~ ^(true|false)$ && ! $_value =~ ^(true|false)$ ]]; then
    option_error "$_typed takes true or false, not '$_value'"
  elif [[ ${!_name} =~ ^[0-9]+$ ]]; then
    [[ $_value =~ ^[0-9]{1,9}$ ]] || option_error "$_typed takes a whole number, not '$_value'"
    _value=$((10#$_value))
  fi
  printf -v "$_name" %s "$_value"
done

# `operands`, where a script sets it, is the number of other arguments that it takes.
if [[ $# -ne ${operands:-$#} ]]; then
  [[ ${operands:-} -gt 0 ]] || option_error "unexpected argument '$1'; options are --name value, and a list needs quotes"
  show_help >&2
  exit 2
fi
