#!/usr/bin/env bash
# Usage: steps/make_fbank.sh [--config conf/fbank.conf] [--speed 1.0] [--nj N] DATA_DIR FEATURE_DIR
# Computes filterbanks with their deltas, as feats.ark and feats.scp.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/fbank.conf speed=1.0 nj=$(count_cores)
option_names=(config speed nj) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
config=$(find_conf "$config")

begin_build "$dir" --conf "$config" --set speed="$speed" --inputs "$data"/{wav.scp,segments}
# One thread each: BLAS rounds differently with more, and --nj may not change a byte.
run_jobs 0 --num-threads 1 JOB=1:"$nj" "$dir/log/fbank.JOB.log" \
  cogspeech fbank --speed "$speed" --job JOB --jobs "$nj" "$data" "$dir"
cogspeech fbank --join --jobs "$nj" "$data" "$dir"
rm -r "$dir/shards"
finish_build "$dir"
