#!/usr/bin/env bash
# Usage: steps/load_asr.sh [--config conf/asr_whisper.yaml] [--args "--key value"] [--folds 0] [--added DATA_DIRS]
#          [--ngpu 0] DATA DUMP ASR_DIR
# Makes a pretrained recogniser ready. One that is fine-tuned is cross-fitted over --folds groups of people.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/asr_whisper.yaml args='' folds=0 added='' ngpu=0
option_names=(config args folds added ngpu) operands=3
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dump=$2 dir=$3
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

plan=$(cogspeech plan-asr --overrides="$args" "$config")
read -r _ learns _ <<<"$plan"
read_list "$added"
inputs=() jobs=1
if $learns; then
  jobs=$(count_splits "$data" "$folds")
  add_speech_inputs "$data" "$dump" 1.0 "${listed[@]}"
fi
begin_build "$dir" --precious --conf "$config" --overrides="$args" --set folds="$folds" --inputs "${inputs[@]}"
run_jobs "$ngpu" JOB=1:"$jobs" "$dir/log/load.JOB.log" \
  cogspeech load-asr --split JOB --ngpu "$ngpu" "$data" "$dir" --added "${listed[@]}"
finish_build "$dir"
