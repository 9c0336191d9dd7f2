# shellcheck shell=bash
# What every step needs: the environment, messages, conf look-up, stamps and jobs.
set -euo pipefail
# shellcheck source=path.sh
. "$(dirname "${BASH_SOURCE[0]}")/../path.sh"

log() {
  echo "$*" >&2
}

die() {
  log "error: $*"
  exit 1
}

# as_operand PATH: a spelling of it that no program takes for an option.
as_operand() {
  if [[ $1 == -* ]]; then echo "./$1"; else echo "$1"; fi
}

# find_conf PATH: look in the current directory, then in the recipe. A bare name stands for conf/NAME.yaml.
find_conf() {
  local candidate names=()
  for candidate in "$1" "$COGSPEECH_ROOT/$1" "conf/${1%.yaml}.yaml" "$COGSPEECH_ROOT/conf/${1%.yaml}.yaml"; do
    if [ -f "$candidate" ]; then
      echo "$candidate"
      return
    fi
  done
  for candidate in "$COGSPEECH_ROOT"/conf/*; do names+=("conf/${candidate##*/}"); done
  die "$1: no such conf here or in the recipe; did you mean $(nearest_name "$1" "${names[@]}")?"
}

# begin_build DIR [options of `cogspeech stamp`]: leave the calling step at once if DIR is up to date.
begin_build() {
  local status=0
  cogspeech stamp begin "$@" || status=$?
  [ "$status" -eq 0 ] || exit $((status == 3 ? 0 : status))
}

finish_build() {
  cogspeech stamp finish "$1"
}

# run_jobs GPUS JOB=1:N LOG COMMAND...: through $cmd, or $cuda_cmd for jobs that need a GPU.
run_jobs() {
  local gpus=$1 cmd cuda_cmd runner
  shift
  # shellcheck source=conf/cmd.sh
  . "$(find_conf conf/cmd.sh)"
  if [ "$gpus" -gt 0 ]; then read -ra runner <<<"$cuda_cmd --gpu $gpus"; else read -ra runner <<<"$cmd"; fi
  "${runner[@]}" "$@"
}

count_cores() {
  env -u OMP_NUM_THREADS nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
}
