#!/usr/bin/env bash
# Usage: steps/decode.sh [--config conf/decode.yaml] [--lm LM_DIR] [--added DATA_DIRS] [--held_out DATA_DIRS]
#          [--nj N] [--ngpu 0] DATA DUMP ASR_DIR DECODE_DIR
# Writes DECODE_DIR/<set>/{text,ctm}. Each person is transcribed by the model that never heard them.
# --added lists the further training data, and --held_out further test sets, one a line.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/decode.yaml lm='' added='' held_out='' nj=$(count_cores) ngpu=0
option_names=(config lm added held_out nj ngpu) operands=4
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dump=$2 asr=$3 dir=$4
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

plan=$(cogspeech plan-asr "$asr" "$config")
read -r backend _ search <<<"$plan"
[[ $backend != wav2vec2 || -n $lm ]] || search=greedy  # there was no text to learn an n-gram from
read_list "$held_out"
further=("${listed[@]}") inputs=("$asr") conf=(--conf "$config")
for source in "$data/$(test_set "$data")" "${further[@]}"; do
  inputs+=("$(feature_dir "$dump" "$source")" "$source/utt2spk")
done
if [ "$search" = graph ]; then
  [ -n "$lm" ] || die "graph search needs --lm; or use conf/decode_greedy.yaml"
  inputs+=("$lm")
fi
[ "$search" != own ] || conf=()
begin_build "$dir" "${conf[@]}" --set search="$search" --inputs "${inputs[@]}"

models=$(count_splits "$data" "$(cogspeech stamp option "$asr" --set folds)")
jobs=$(((nj + models - 1) / models * models))
if [ "$search" = graph ]; then
  read_list "$added"
  run_jobs "$ngpu" JOB=1:"$models" "$dir/log/tune.JOB.log" \
    cogspeech decode tune --job JOB --lm "$lm" --ngpu "$ngpu" "$data" "$dump" "$asr" "$dir" --added "${listed[@]}"
fi
where=("$data" "$dump" "$asr" "$dir" --held-out "${further[@]}")
run_jobs "$ngpu" JOB=1:$jobs "$dir/log/search.JOB.log" \
  cogspeech decode search --job JOB --jobs $jobs --ngpu "$ngpu" "${where[@]}"
cogspeech decode join --jobs $jobs "${where[@]}"
rm -r "$dir/shards"
finish_build "$dir"
