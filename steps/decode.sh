#!/usr/bin/env bash
# Usage: steps/decode.sh [--config conf/decode.yaml] [--lm LM_DIR] [--nj N] [--ngpu 0] DATA DUMP ASR_DIR DECODE_DIR
# Writes DECODE_DIR/<set>/{text,ctm}. Each person is transcribed by the model that never heard them.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/decode.yaml lm='' nj=$(count_cores) ngpu=0
option_names=(config lm nj ngpu) operands=4
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dump=$2 asr=$3 dir=$4
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

set=$(test_set "$data")
search=$(cogspeech search-method "$config" "$asr")
inputs=("$asr" "$dump/$set" "$data/$set/utt2spk")
if [ "$search" = graph ]; then
  [ -n "$lm" ] || die "graph search needs --lm; or use conf/decode_greedy.yaml"
  inputs+=("$lm")
fi
begin_build "$dir" --conf "$config" --set search="$search" --inputs "${inputs[@]}"

models=("$asr"/*/model.safetensors)
jobs=$(((nj + ${#models[@]} - 1) / ${#models[@]} * ${#models[@]}))
if [ "$search" = graph ]; then
  run_jobs "$ngpu" JOB=1:${#models[@]} "$dir/log/tune.JOB.log" \
    cogspeech decode tune --job JOB --lm "$lm" --ngpu "$ngpu" "$data" "$dump" "$asr" "$dir"
fi
run_jobs "$ngpu" JOB=1:$jobs "$dir/log/search.JOB.log" \
  cogspeech decode search --job JOB --jobs $jobs --ngpu "$ngpu" "$data" "$dump" "$asr" "$dir"
cogspeech decode join --jobs $jobs "$data" "$dump" "$asr" "$dir"
rm -r "$dir/shards"
finish_build "$dir"
