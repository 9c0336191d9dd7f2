#!/usr/bin/env bash
# Usage: steps/train_asr.sh [--config CONF] [--args "--key value"] [--token_type char|word|bpe] [--nbpe 300]
#          [--speed_perturb_factors "0.9 1.0 1.1"] [--folds 5] [--added DATA_DIRS] [--ngpu 0] DATA DUMP ASR_DIR
# Trains a recogniser through ESPnet; for a cross-validated corpus, one for each of --folds groups of people.
# --added lists further data directories, one a line.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/asr_tdnn_lstm_small.yaml args='' token_type=char nbpe=300 speed_perturb_factors=1.0 folds=5 added='' ngpu=0
option_names=(config args token_type nbpe speed_perturb_factors folds added ngpu) operands=3
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dump=$2 dir=$3
config=$(find_conf "$config")

read_list "$added"
add_speech_inputs "$data" "$dump" "$speed_perturb_factors" "${listed[@]}"
settings=(token_type="$token_type" speed_perturb_factors="$speed_perturb_factors" folds="$folds")
[ "$token_type" != bpe ] || settings+=(nbpe="$nbpe")

begin_build "$dir" --precious --conf "$config" --overrides="$args" --set "${settings[@]}" --inputs "${inputs[@]}"
run_jobs "$ngpu" JOB=1:"$(count_splits "$data" "$folds")" "$dir/log/train.JOB.log" \
  cogspeech train-asr --split JOB --ngpu "$ngpu" "$data" "$dump" "$dir" --added "${listed[@]}"
finish_build "$dir"
