#!/usr/bin/env bash
# Usage: tests/bench/bhann.sh CORPUS WORKDIR [GLOVE]
# Times run.sh with cls_bhann, data preparation and start-up included, and then the plain padded build, on the same data and cores.
# shellcheck source=utils/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../utils/common.sh"
[ $# -ge 2 ] || die "usage: $0 CORPUS WORKDIR [GLOVE]"
corpus=$1 work=$2 glove=${3:-}
[ ! -e "$work" ] || die "$work exists; name a new work directory"

SECONDS=0
"$COGSPEECH_ROOT/run.sh" --corpus "$corpus" --workdir "$work" --stop_stage 7 --punc_config none \
  --cls_config conf/cls_bhann.yaml --glove "${glove:-none}"
ours=$SECONDS
echo "cls_bhann: $ours s"
SECONDS=0
"$COGSPEECH_PYTHON" "$COGSPEECH_ROOT/tests/bench/plain_bhann.py" "$work/data" "$glove"
awk -v ours=$ours -v plain=$SECONDS 'BEGIN { printf "plain padded build: %d s, %.1f times as long\n", plain, plain / ours }'
