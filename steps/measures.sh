#!/usr/bin/env bash
# Usage: steps/measures.sh [--input manual] [--ctm CTM] [--punctuated TEXT] [--store DIR] DATA OUT_DIR
# Writes OUT_DIR/measures.csv: speech rate, pauses, fillers, content units and the like, a row a recording.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
input=manual ctm='' punctuated='' store=''
option_names=(input ctm punctuated store) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
units=$(find_conf conf/content_units.yaml)

inputs=(${ctm:+"$ctm"} ${punctuated:+"$punctuated"})
add_sample_inputs "$data" "$input"
begin_build "$dir" --conf "$units" --set input="$input" --inputs "${inputs[@]}"
run_jobs 0 "$dir/log/measures.log" cogspeech measures --input "$input" --units "$units" ${ctm:+--ctm "$ctm"} \
  ${punctuated:+--punctuated "$punctuated"} ${store:+--store "$store"} "$data" "$dir/measures.csv"
finish_build "$dir"
