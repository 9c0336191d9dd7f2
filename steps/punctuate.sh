#!/usr/bin/env bash
# Usage: steps/punctuate.sh [--ctm CTM] [--system NAME] [--input NAME] [--ngpu 0] DATA PUNC_DIR OUT_DIR
# Restores the marks of a recogniser's words, or of the manual ones with theirs removed, and scores them.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
ctm='' system=punc input=manual ngpu=0
option_names=(ctm system input ngpu) operands=3
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 model=$2 dir=$3
ngpu=$((ngpu > 0))

inputs=("$model" ${ctm:+"$ctm"})
add_inputs "$data" "all no_audio test" "text text.punc utt2spk utt2reco segments"
begin_build "$dir" --set system="$system" input="$input" --inputs "${inputs[@]}"
models=("$model"/*/model.safetensors)
run_jobs "$ngpu" JOB=1:${#models[@]} "$dir/log/restore.JOB.log" \
  cogspeech punctuate restore --split JOB --ngpu "$ngpu" ${ctm:+--ctm "$ctm"} "$data" "$model" "$dir"
cogspeech punctuate score ${ctm:+--ctm "$ctm"} "$data" "$model" "$dir"
finish_build "$dir"
