#!/usr/bin/env bash
# Usage: steps/train_punc.sh [--config conf/punc_birnn.yaml] [--folds 5] [--ngpu 0] DATA PUNC_DIR
# Trains punctuation models, cross-fitted over the same groups of people as the recognisers.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/punc_birnn.yaml folds=5 ngpu=0
option_names=(config folds ngpu) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

add_inputs "$data" "all no_audio train dev" "text text.punc utt2spk utt2reco segments"
begin_build "$dir" --precious --conf "$config" --set folds="$folds" --inputs "${inputs[@]}"
run_jobs "$ngpu" JOB=1:"$(count_splits "$data" "$folds")" "$dir/log/train.JOB.log" \
  cogspeech punctuate train --split JOB --ngpu "$ngpu" "$data" "$dir"
finish_build "$dir"
