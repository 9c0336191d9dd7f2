#!/usr/bin/env bash
# Usage: steps/pack_model.sh --systems CLS_DIRS [--controls CLS_DIRS] [--decode DECODE_DIR --dump DUMP]
#          [--punctuation DIR] [--caveat TEXT] [--ngpu 0] MODEL_DIR
# Refits one conf's systems on everybody, and packs them for `cogspeech assess`. Lists have a directory a line.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
systems='' controls='' decode='' dump='' punctuation='' caveat='' ngpu=0
option_names=(systems controls decode dump punctuation caveat ngpu) operands=1
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
dir=$1
ngpu=$((ngpu > 0))

read_list "$controls"
control_dirs=("${listed[@]}")
read_list "$systems"
# The units by their checksum: the stamp travels with the model, so it may name no path of this machine.
begin_build "$dir" --precious --passed-on --set caveat="$caveat" units="$(cksum <"$(find_conf conf/content_units.yaml)")" \
  --inputs "${listed[@]}" "${control_dirs[@]}" ${decode:+"$decode"} ${punctuation:+"$punctuation"}
run_jobs "$ngpu" "$dir/log/pack.log" cogspeech pack-model "$dir" --caveat="$caveat" --ngpu "$ngpu" \
  ${decode:+--decode "$decode" --dump "$dump"} ${punctuation:+--punctuation "$punctuation"} \
  --systems "${listed[@]}" --controls "${control_dirs[@]}"
rm -r "$dir/log"  # the folder is made to be passed on
finish_build "$dir"
