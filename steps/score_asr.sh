#!/usr/bin/env bash
# Usage: steps/score_asr.sh [--metric wer|cer] [--system NAME] [--lang en|zh] DATA_DIR HYPOTHESES SCORE_DIR
# Scores a Kaldi text file, from this recipe or from any other recogniser.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
metric=wer system=asr lang=''
option_names=(metric system lang) operands=3
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 hypotheses=$2 dir=$3

begin_build "$dir" --set metric="$metric" system="$system" lang="$lang" \
  --inputs "$hypotheses" "$data"/{text,utt2spk,utt2flag} "$data/../recordings.tsv"
cogspeech score-asr --metric "$metric" --system="$system" --lang "$lang" "$data" "$hypotheses" "$dir"
finish_build "$dir"
