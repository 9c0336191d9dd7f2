#!/usr/bin/env bash
# Usage: steps/classify.sh [--config conf/cls_bhann.yaml] [--args "--key value"] [--target label|SCORE] [--seeds 1]
#          [--ctm CTM] [--punctuated TEXT] [--added DATA_ROOTS] [--system NAME] [--input NAME] [--nj N] [--ngpu 0]
#          DATA OUT_DIR
# Cross-validates one model on one input: the manual transcripts, unless --ctm or --punctuated gives another.
# --added lists further data roots, one a line, for the training folds only.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/cls_bhann.yaml args='' target=label seeds=1 ctm='' punctuated='' added='' system=cls input=manual
nj=$(count_cores) ngpu=0
option_names=(config args target seeds ctm punctuated added system input nj ngpu) operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

read_list "$added"
inputs=(${ctm:+"$ctm"} ${punctuated:+"$punctuated"})
for root in "$data" "${listed[@]}"; do
  inputs+=("$root/recordings.tsv")
  tables="utt2spk utt2reco segments"
  [[ $root == "$data" && $input != manual ]] || tables+=" text text.punc"
  add_inputs "$root" "all no_audio" "$tables"
done
begin_build "$dir" --conf "$config" --overrides="$args" --inputs "${inputs[@]}" \
  --set target="$target" seeds="$seeds" system="$system" input="$input"

runs=$(($(count_splits "$data" "$nj") * seeds))
jobs=$((runs < nj ? runs : nj))
run_jobs "$ngpu" JOB=1:$jobs "$dir/log/fit.JOB.log" cogspeech classify fit --job JOB --jobs $jobs --ngpu "$ngpu" \
  ${ctm:+--ctm "$ctm"} ${punctuated:+--punctuated "$punctuated"} "$data" "$dir" --added "${listed[@]}"
cogspeech classify score "$data" "$dir"
rm -r "$dir/folds"
finish_build "$dir"
