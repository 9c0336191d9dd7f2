#!/usr/bin/env bash
# Usage: steps/classify.sh [--config conf/cls_bhann.yaml] [--args "--key value"] [--target label|SCORE] [--seeds 1]
#          [--input manual] [--ctm CTM] [--punctuated TEXT] [--encoders ASR_DIR --features FEATURE_DIR]
#          [--added DATA_ROOTS] [--cross_corpus false] [--store DIR] [--system NAME] [--nj N] [--ngpu 0] DATA OUT_DIR
# Cross-validates one model on one input: manual, manual_punc (give --punctuated), asr:TAG (give --ctm), audio,
# or audio+ one of those. --added lists further data roots, one a line, for the training folds only.
# --store keeps the outputs of frozen models for other runs.
# shellcheck source=steps/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
config=conf/cls_bhann.yaml args='' target=label seeds=1 input=manual ctm='' punctuated='' encoders='' features=''
added='' cross_corpus=false store='' system=cls nj=$(count_cores) ngpu=0
option_names=(config args target seeds input ctm punctuated encoders features added cross_corpus store system nj ngpu)
operands=2
# shellcheck source=utils/parse_options.sh
. "$COGSPEECH_ROOT/utils/parse_options.sh"
data=$1 dir=$2
config=$(find_conf "$config")
ngpu=$((ngpu > 0))

read_list "$added"
inputs=(${ctm:+"$ctm"} ${punctuated:+"$punctuated"} ${encoders:+"$encoders"})
add_sample_inputs "$data" "$input"
for root in "${listed[@]}"; do add_sample_inputs "$root" "${input/asr:*/manual}"; done
begin_build "$dir" --conf "$config" --overrides="$args" --inputs "${inputs[@]}" \
  --set target="$target" seeds="$seeds" system="$system" input="$input" cross_corpus="$cross_corpus" \
  --path data="$data" ctm="$ctm" punctuated="$punctuated" encoders="$encoders" features="$features" store="$store" \
  "${listed[@]/#/added=}"

runs=$(($(count_splits "$data" "$nj") * seeds))
jobs=$((runs < nj ? runs : nj))
run_jobs "$ngpu" JOB=1:$jobs "$dir/log/fit.JOB.log" cogspeech classify fit --job JOB --jobs $jobs --ngpu "$ngpu" "$dir"
cogspeech classify score "$dir"
rm -r "$dir/folds"
finish_build "$dir"
