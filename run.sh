#!/usr/bin/env bash
# Usage: ./run.sh [--name value ...]
#
# Stages: 1 data, 2 features, 3 ASR training, 4 decoding, 5 WER and CER, 6 punctuation, 7 classification, 8 report.
#
#   --stage 1 --stop_stage 8     both inclusive; an earlier stage that is missing is built first
#   --egs demo                   the corpus's settings: a folder of egs/
#   --corpus PATH                a table, Kaldi data directories or a download (docs/corpora.md)
#   --workdir .                  where data/, dump/ and exp/ go
#   --lang en|zh                 by default, told from the transcripts
#   --folds 10                   folds by person, unless the corpus has its own
#   --targets "COLUMN ..."       the score columns to regress, or none
#   --participant "Speaker 2"    the assessed person's label in transcripts that do not tell; commas between several
#   --examiner "Sarah,Tom"       the labels of everybody else
#   --cv_split official|paper    of Common Voice
#   --nj N --inference_nj N      parallel jobs; by default, one for each core
#   --ngpu 0
#   --dry_run true               print the steps and run none
#
#   --fbank_config conf/fbank.conf
#   --speed_perturb_factors "0.9 1.0 1.1"
#   --asr_config CONF --asr_args "--max_epoch 5" --asr_tag NAME
#   --token_type char|word|bpe --nbpe 300
#   --asr_folds 5                cross-fitted recognisers and punctuation models
#   --asr_data "PATH ..."        further corpora, for ASR training only
#   --asr_on_corpus false        one recogniser, trained on --asr_data alone
#   --lm_config conf/lm_ngram.yaml --inference_config conf/decode.yaml
#   --punc_config CONF|none
#   --cls_config "CONF ..." --cls_args "--epochs 5" --seeds 1
#   --glove FILE|hub|none        word vectors for the recurrent classifiers
#   --extra_train "PATH ..."     further labelled corpora, for the training folds only
#   --cross_corpus true          train on those alone, and test on the whole corpus
#   --controls false             leave out the control systems
#
# Hyphens and underscores are alike. A conf is looked up in the current directory, then in the recipe.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=steps/settings.sh
. "$root/steps/settings.sh"  # the options, their checks, and the names of systems and directories
# shellcheck source=steps/common.sh
. "$root/steps/common.sh"
resolve_settings

step() {
  if $dry_run; then
    printf '%q ' "steps/$1.sh" "${@:2}" && echo
  else
    "$root/steps/$1.sh" "${@:2}"
  fi
}

# enter N [TRAIT...]: whether stage N is to be run. It is passed over where the corpus lacks a trait.
enter() {
  local trait
  export COGSPEECH_STAGE=$1
  [ "$1" -le "$stop_stage" ] || return 1
  for trait in "${@:2}"; do
    if ! corpus_has "$trait"; then
      [ "$1" -lt "$stage" ] || log "stage $1: passed over, since the corpus has no $trait"
      return 1
    fi
  done
}

report=false
[ "$stop_stage" -lt 8 ] || report=true
if ! $dry_run; then
  mkdir -p "$exp"
  exec 9>>"$exp/.workdir"
  cogspeech claim --fd 9 "$workdir" "$corpus"
  status=0
  cogspeech results --if-unchanged "$run_key" --report $report "${report_options[@]}" "$workdir" || status=$?
  [ $status -eq 3 ] || exit $status
  : >"$exp/.visited"
  export COGSPEECH_VISITED=$exp/.visited COGSPEECH_OWNER=$$ COGSPEECH_FIRST_STAGE=$stage
  # A failed run may have replaced results, so the table is rewritten then too.
  trap '[ $? -eq 0 ] || cogspeech results "${report_options[@]}" "$workdir" >/dev/null 2>&1' EXIT
fi

speech_dirs='' held_out_dirs='' labelled_roots='' encoders='' ctm=''
if enter 1; then
  reading=(--lang "$lang" --targets "$score_columns" --cv_split "$cv_split" --participant "$participant" --examiner "$examiner")
  step prepare_data "${reading[@]}" --layout "$layout" --folds "$folds" "$corpus" "$data"
  for added in "${added_corpora[@]}"; do
    step prepare_data "${reading[@]}" --apart_from "$data" "$added" "$(added_root "$added")"
  done
fi
find_added_data
plan_asr
$dry_run || check_confs

if enter 2 audio; then
  read_list "$speech_dirs$held_out_dirs"
  for source in "$data"/{all,train,dev,test} "${listed[@]}"; do
    [[ -d $source || ($dry_run == true && ! -d $data && $source == */all) ]] || continue
    speeds=" $speed_perturb_factors "
    [[ $backend == espnet && $source != */dev && $source != */test && ($source != "$data/all" || $heard_folds != 0) ]] || speeds=''
    for speed in 1.0 ${speeds/ 1.0 / }; do
      step make_fbank --config "$fbank_config" --speed "$speed" --nj "$nj" "$source" "$(feature_dir "$dump" "$source" "$speed")"
    done
  done
fi

if enter 3 audio "$asr_trait"; then
  [ -z "$lm_dir" ] || step train_lm --config "$lm_config" --folds "$heard_folds" --added "$speech_dirs" "$data" "$lm_dir"
  options=(--config "$asr_config" --args "$asr_args" --folds "$heard_folds" --added "$speech_dirs" --ngpu "$ngpu")
  if [ "$backend" = espnet ]; then
    step train_asr "${options[@]}" --token_type "$token_type" --nbpe "$nbpe" \
      --speed_perturb_factors "$speed_perturb_factors" "$data" "$dump" "$asr_dir"
  else
    step load_asr "${options[@]}" "$data" "$dump" "$asr_dir"
  fi
  [ "$backend" != espnet ] || encoders=$asr_dir
fi

set=$(test_set "$data")
if enter 4 audio "$asr_trait"; then
  step decode --config "$inference_config" --lm "$lm_dir" --added "$speech_dirs" --held_out "$held_out_dirs" \
    --nj "$inference_nj" --ngpu "$ngpu" "$data" "$dump" "$asr_dir" "$decode_dir"
  ctm=$decode_dir/$set/ctm
fi

if enter 5 audio "$asr_trait"; then
  read_list "$held_out_dirs"
  ! corpus_has transcripts || listed+=("$data/$set")
  for source in "${listed[@]}"; do
    decoded=$decode_dir/$(set_name "$source")
    for metric in wer cer; do
      step score_asr --metric $metric --system "$asr_system" --lang "$lang" "$source" "$decoded/text" "$decoded/score_$metric"
    done
  done
  corpus_has transcripts || log "stage 5: the corpus has no transcripts to score against"
fi

manual_punc='' asr_punc=''
if [ "$punc_config" != none ] && enter 6 "$punc_trait"; then
  step train_punc --config "$punc_config" --folds "$asr_folds" --ngpu "$ngpu" "$data" "$punc_dir"
  if corpus_has transcripts; then
    step punctuate --system "$punc_system" --input "${set/all/manual}" --ngpu "$ngpu" "$data" "$punc_dir" "$punc_dir/manual"
    manual_punc=$punc_dir/manual/text
  fi
  if [ -n "$ctm" ]; then
    step punctuate --ctm "$ctm" --system "$punc_system" --input "$asr_input" --ngpu "$ngpu" \
      "$data" "$punc_dir" "$punc_dir/${asr_input/:/_}"
    asr_punc=$punc_dir/${asr_input/:/_}/text
  fi
fi

# words_of INPUT: the options that give a step this input's words, in the array `words`.
words_of() {
  words=(--input "$1" --store "${dump%/*}/frozen")
  [[ $1 != manual_punc ]] || words+=(--punctuated "$manual_punc")
  [[ $1 != *asr:* ]] || words+=(--ctm "$ctm" --punctuated "$asr_punc")
}

packed='' control_dirs=''
if enter 7 labels; then
  offered=(${manual_punc:+manual_punc} ${ctm:+"$asr_input"}) sound=''
  ! corpus_has transcripts || offered=(manual "${offered[@]}")
  ! corpus_has audio || offered+=(audio) sound=audio+
  plan=$(plan_classifiers "${offered[@]}")
  while IFS=$'\x1f' read -r -u 3 config changes overrides kind input target; do
    [ -n "$config" ] || continue
    words_of "$input"
    [ "$kind" != encoder ] || words+=(--encoders "$encoders" --features "$dump/all")
    for added in '' ${labelled_roots:+"$labelled_roots"}; do
      [[ -z $added || $kind != control ]] || continue
      system=$(cls_system "$config" "$changes" "$kind" "$input")${added:+$extra_suffix}
      dir=$(cls_dir "$system" "$input" "$target")
      step classify --config "$config" --args "$overrides" --target "$target" --system "$system" "${words[@]}" \
        --seeds "$([ "$kind" = control ] && echo 1 || echo "$seeds")" --added "$added" \
        --cross_corpus "$([ -n "$added" ] && echo "$cross_corpus" || echo false)" --nj "$nj" --ngpu "$ngpu" "$data" "$dir"
    done
    # The model for `assess` is the first conf's, with all of the training data.
    if [ "$kind" = control ]; then
      control_dirs+=$dir$'\n'
    elif [[ $config == "${cls_confs[0]}" && $input != manual_punc ]]; then
      packed+=$dir$'\n'
    fi
  done 3<<<"$plan"
  for input in "${offered[@]}"; do
    [[ $input != manual_punc && ($input != audio || ${#offered[@]} -eq 1) ]] || continue
    words_of "$([ "$input" = audio ] && echo audio || echo "$sound$input")"
    step measures "${words[@]}" "$data" "$exp/measures_${input/:/_}"
  done
fi

if enter 8 && [ -n "$packed" ]; then
  step pack_model --dump "$dump" --decode "${ctm%/*/ctm}" --punctuation "${asr_punc%/text}" \
    --caveat "$caveat" --ngpu "$ngpu" --systems "$packed" --controls "$control_dirs" "$exp/model"
fi
$dry_run || cogspeech results --report $report --remember "$run_key" "${report_options[@]}" "$workdir"
