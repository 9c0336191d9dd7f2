#!/usr/bin/env bash
# Usage: steps/train_lm.sh [--config conf/lm_ngram.yaml] [--folds 5] [--added DATA_DIRS] DATA LM_DIR
# Estimates word n-grams on each recogniser's training text, and keeps the one with the lowest dev perplexity.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/lm_ngram.yaml folds=5 added=''
option_names=(config folds added) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
config=$(find_conf "$config")

add_inputs "$data" "all no_audio train dev" "text utt2spk"
read_list "$added"
for extra in "${listed[@]}"; do inputs+=("$extra/text"); done

begin_build "$dir" --conf "$config" --set folds="$folds" --inputs "${inputs[@]}"
run_jobs 0 JOB=1:"$(count_splits "$data" "$folds")" "$dir/log/lm.JOB.log" \
  cogspeech train-lm --split JOB "$data" "$dir" --added "${listed[@]}"
finish_build "$dir"
