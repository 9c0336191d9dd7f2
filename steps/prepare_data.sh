#!/usr/bin/env bash
# Usage: steps/prepare_data.sh [--layout auto] [--lang en|zh] [--targets "COLUMN..."] [--folds 10]
#          [--cv_split official|paper] [--participant LABELS] [--examiner LABELS] [--apart_from DATA] CORPUS DATA
# Turns a corpus into Kaldi data directories under DATA, with folds by person and an import report.
# With --apart_from, the corpus only adds training data, less any recording that the other data root has.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
layout=auto lang='' targets='' folds=10 cv_split=official participant='' examiner='' apart_from=''
option_names=(layout lang targets folds cv_split participant examiner apart_from) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
corpus=$(as_operand "$1") dir=$2

inputs=()
[ -z "$apart_from" ] || inputs=("$apart_from")
begin_build "$dir" --inputs "${inputs[@]}" \
  --set corpus="$(realpath "$corpus")" layout="$layout" lang="$lang" targets="$targets" folds="$folds" cv_split="$cv_split" \
  ${participant:+"participant=$participant"} ${examiner:+"examiner=$examiner"}
cogspeech import-corpus --layout "$layout" --lang "$lang" --targets="$targets" --folds "$folds" --cv-split "$cv_split" \
  --participant="$participant" --examiner="$examiner" ${apart_from:+--apart-from "$apart_from"} "$corpus" "$dir"
finish_build "$dir"
