# shellcheck shell=bash disable=SC2034,SC2154
# run.sh's options: their defaults, their checks, and the system and directory names that follow from them.
# A setting comes from the command line, else from egs/<egs>/settings.sh, else from the list below.

egs=demo corpus='' workdir=. stage=1 stop_stage=8 dry_run=false
lang='' folds=10 targets='' cv_split=official participant='' examiner='' nj=0 inference_nj=0 ngpu=0
fbank_config=conf/fbank.conf speed_perturb_factors="0.9 1.0 1.1"
asr_config=conf/asr_tdnn_lstm_small.yaml asr_args='' asr_tag='' token_type=char nbpe=300 asr_folds=5 asr_data=''
asr_on_corpus=true
lm_config=conf/lm_ngram.yaml inference_config=conf/decode.yaml punc_config=conf/punc_birnn.yaml
cls_config="conf/cls_bhann.yaml conf/cls_tfidf.yaml" cls_args='' seeds=1 glove=none extra_train=''
cross_corpus=false controls=true
option_names=(
  egs corpus workdir stage stop_stage dry_run lang folds targets cv_split participant examiner nj inference_nj ngpu
  fbank_config speed_perturb_factors asr_config asr_args asr_tag token_type nbpe asr_folds asr_data asr_on_corpus
  lm_config inference_config punc_config cls_config cls_args seeds glove extra_train cross_corpus controls
)
layout=auto caveat='' demo_corpus=''  # for egs/ alone to set

parse_options() {
  local operands=0
  # shellcheck source=utils/parse_options.sh
  . "$root/utils/parse_options.sh"
}

parse_options  # defines the helpers
# The options are read twice: first, in a subshell, only to learn which settings lie beneath them.
[[ " $* " != *" --help "* && " $* " != *" -h "* ]] || parse_options --help
given=$(egs='' && parse_options "$@" && echo "${corpus:+corpus} ${asr_data:+asr_data}:$egs")
egs=${given#*:} given=${given%%:*}  # an egs may look at which of those two were given
[ -n "$egs" ] || egs=$([[ $given == corpus* ]] && echo custom || echo demo)
if [[ ! -f $root/egs/$egs/settings.sh ]]; then
  names=("$root"/egs/*)
  option_error "unknown --egs '$egs'; did you mean $(nearest_name "$egs" "${names[@]##*/}")?"
fi
# shellcheck source=egs/demo/settings.sh
. "$root/egs/$egs/settings.sh"
declare -A usual
for name in "${option_names[@]}"; do usual[$name]=${!name}; done
parse_options "$@"

require() {
  [[ ${!1} =~ ^($2)$ ]] || option_error "--$1 takes $3, not '${!1}'"
}
require stage '[0-8]' "1 to 8"
require lang '|en|zh' "en or zh"
require token_type 'char|word|bpe' "char, word or bpe"
require cv_split 'official|paper' "official or paper"
require speed_perturb_factors ' *((0\.[5-9][0-9]*|1(\.[0-9]+)?) *)*' 'factors from 0.5 to 1.9, such as "0.9 1.0 1.1"'
require asr_tag '|[[:alnum:]][[:alnum:]._+-]*' "letters, digits and . _ + -"
require seeds '[1-9][0-9]*' "1 or more"
for name in folds asr_folds; do require $name '[2-9]|[1-9][0-9]+' "2 or more"; done
[ "$stage" -le "$stop_stage" ] || option_error "--stage $stage comes after --stop_stage $stop_stage"
[ -n "$corpus$demo_corpus" ] || option_error "--egs $egs needs --corpus PATH; see egs/$egs/README.md"
if [[ -z $corpus ]]; then
  corpus=$root/$demo_corpus
  caveat="The demo is synthetic: these scores show that the recipe runs, and are no evidence about dementia."
fi

# split_paths TEXT: into the array `listed`. A path that exists is taken whole, even if it has spaces.
split_paths() {
  if [ -e "$1" ]; then listed=("$1"); else read -ra listed <<<"$1"; fi
  listed=("${listed[@]/#-/./-}")
}

# changed NAME [PREFIX]: a suffix for the system's name, if the option is not at its usual value.
changed() {
  local now=${!1} before=${usual[$1]}
  [[ $1 != *_config ]] || now=$(conf_name "$now") before=$(conf_name "$before")
  [ "$now" = "$before" ] || echo "_${2:-}$(slug "${now:-none}")"
}

corpus_name() {
  local path
  path=$(realpath "$1")
  local name=${path##*/}
  [[ ${name%.*} != corpus ]] || name=$(basename "${path%/*}")
  echo "$(slug "${name%.*}")_$(cksum <<<"$path" | cut -c1-4)"
}

added_root() {
  echo "$data/added/$(corpus_name "$1")"
}

resolve_settings() {
  local name path speech_suffix='' factors
  read -ra factors <<<"${speed_perturb_factors:-1.0}"
  speed_perturb_factors=$(printf '%s\n' "${factors[@]:-1.0}" | awk '{ print $1 == 1 ? "1.0" : $1 + 0 }' | sort -u | xargs)
  [ "$nj" -gt 0 ] || nj=$(count_cores)
  [ "$inference_nj" -gt 0 ] || inference_nj=$nj
  for name in fbank_config asr_config lm_config inference_config punc_config; do
    [ "$name=${!name}" = punc_config=none ] || { path=$(find_conf "${!name}") || exit; printf -v $name %s "$path"; }
  done
  split_paths "$cls_config"
  cls_confs=()
  for name in "${listed[@]}"; do cls_confs+=("$(find_conf "$name")"); done
  split_paths "$asr_data"
  speech_corpora=("${listed[@]}")
  split_paths "$extra_train"
  labelled_corpora=("${listed[@]}")
  added_corpora=("${speech_corpora[@]}" "${labelled_corpora[@]}")
  for path in "$corpus" "${added_corpora[@]}"; do [ -e "$path" ] || die "$path: no such file or folder"; done
  [[ $glove =~ ^(none|hub|auto)$ || -f $glove ]] || die "--glove $glove: no such file"

  corpus=$(as_operand "$corpus") workdir=$(as_operand "$workdir")
  [ -n "$workdir" ] || workdir=.
  local prefix=${workdir%/}/
  prefix=${prefix#./}
  prefix=$(as_operand "$prefix")
  data=${prefix}data exp=${prefix}exp dump=${prefix}dump/$(conf_name "$fbank_config")
  score_columns=$targets
  [ "$targets" != none ] || score_columns=''

  extra_suffix=''
  for path in "${speech_corpora[@]}"; do speech_suffix+=_with_$(corpus_name "$path"); done
  for path in "${labelled_corpora[@]}"; do extra_suffix+=_extra_$(corpus_name "$path"); done
  ! $cross_corpus || extra_suffix+=_only
  ! $cross_corpus || [ -n "$extra_train" ] || option_error "--cross_corpus true needs --extra_train"
  [ "$asr_on_corpus" = "${usual[asr_on_corpus]}" ] || speech_suffix+=$($asr_on_corpus && echo _and_corpus || echo _only)
  $asr_on_corpus || [ -n "$asr_data" ] || option_error "--asr_on_corpus false needs --asr_data"
  name=$(conf_name "$asr_config")
  asr_system=$name$(changed token_type)$([ "$token_type" != bpe ] || changed nbpe)$(changed fbank_config)
  asr_system+=$(changed speed_perturb_factors sp)$(changed asr_folds folds)${asr_args:+_$(slug "$asr_args")}$speech_suffix
  [ -z "$asr_tag" ] || asr_system=asr_$asr_tag
  asr_dir=$exp/asr_${asr_system#asr_}
  encoder_suffix=_${asr_system#asr_}
  [ "$asr_system" != "$(conf_name "${usual[asr_config]}")" ] || encoder_suffix=''
  name=$(conf_name "$lm_config")
  lm_dir=$exp/lm_${name#lm_}$(changed asr_folds folds)$speech_suffix
  decode_dir=$asr_dir/$(conf_name "$inference_config")$(changed lm_config)
  asr_system+=$(changed inference_config)$(changed lm_config)
  asr_input=asr:${asr_system#asr_}
  punc_system=$(conf_name "$punc_config")$(changed asr_folds folds)
  punc_dir=$exp/punc_${punc_system#punc_}
  punc_suffix=$(changed punc_config)
  [ "$punc_config" != none ] || punc_suffix=_no_punc

  # Names this very request, so that repeating it can be answered without going through the steps.
  run_key=$({
    for name in "${option_names[@]}" PWD; do echo "${!name}"; done
    printf '%s\n' "${cls_confs[@]}" conf/*
    ls -lL "$root/run.sh" "$root"/steps/*.sh "$root/egs/$egs/settings.sh"
  } | cksum | tr ' ' _)
  report_options=(--caveat "$caveat")
  [ ! -f "$root/egs/$egs/published.yaml" ] || report_options+=(--published "$root/egs/$egs/published.yaml")
}

# cls_system CONF CHANGES KIND INPUT: the conf's name, and whatever else decides the figures but is not in the input's.
cls_system() {
  local name
  name=$(conf_name "$1")${2:+_$(slug "$2")}
  [ "$3" != encoder ] || name+=$encoder_suffix
  [[ $4 != manual_punc && $4 != *asr:* ]] || name+=$punc_suffix
  echo "$name"
}

# cls_dir SYSTEM INPUT TARGET
cls_dir() {
  local target=_$3 name=cls_${1#cls_}_${2//[:+]/_}
  [[ $1 != control_* ]] || name=$1
  [[ $1 != control_shuffled || $2 == manual ]] || name+=_${2//[:+]/_}
  echo "$exp/$name${target%_label}"
}

# corpus_has TRAIT. `-` always holds; before stage 1, a dry run supposes that every trait does.
corpus_has() {
  [[ $1 == - || ! -f $data/traits ]] || has "$data" "$1"
}

# Which added corpora hold what, and what stage 6 needs from the main one.
find_added_data() {
  local path dir
  for path in "${speech_corpora[@]}"; do
    dir=$(added_root "$path")
    if $dry_run || { has "$dir" audio && has "$dir" transcripts; }; then
      speech_dirs+=$dir/all$'\n'
      [ ! -d "$dir/test" ] || held_out_dirs+=$dir/test$'\n'
    else
      die "--asr_data $path: holds no transcribed audio of people who are not in the main corpus"
    fi
  done
  for path in "${labelled_corpora[@]}"; do
    dir=$(added_root "$path")
    $dry_run || has "$dir" labels || die "--extra_train $path: holds no labelled recordings of people who are not in the main corpus"
    labelled_roots+=$dir$'\n'
  done
  punc_trait=punctuation
  [ "$punc_config" = none ] || corpus_has punctuation || ! cogspeech conf-has "$punc_config" text || punc_trait=-
}

# What the recogniser needs from the corpus, how it is cross-fitted, and whether it has an n-gram.
plan_asr() {
  local plan='espnet true' learns has_text=true
  if corpus_has audio && [ "$stop_stage" -ge 2 ]; then plan=$(cogspeech plan-asr --overrides="$asr_args" "$asr_config"); fi
  read -r backend learns _ <<<"$plan"
  $asr_on_corpus || [ ! -d "$data/train" ] || die "--asr_on_corpus false is for a labelled corpus; this one has a training set"
  asr_trait=- heard_folds=$asr_folds
  $asr_on_corpus && corpus_has transcripts || heard_folds=0
  [[ -n $speech_dirs ]] || corpus_has transcripts || has_text=false
  ! $learns || $has_text || asr_trait=transcripts
  if [[ $backend =~ ^(whisper|import)$ || $has_text == false ]]; then lm_dir='' heard_folds=0; fi
  [ "$backend" != import ] || held_out_dirs=''
}

# Only the confs of the stages that will run: checking one loads its libraries.
check_confs() {
  local confs=()
  if corpus_has audio && [ "$stop_stage" -ge 2 ]; then
    confs+=(--fbank "$fbank_config")
    [ "$stop_stage" -lt 3 ] || confs+=(--asr "$asr_config" --asr-args="$asr_args" --lm "$lm_config" --decode "$inference_config")
  fi
  if [[ $stop_stage -ge 6 && $punc_config != none ]] && corpus_has "$punc_trait"; then confs+=(--punc "$punc_config"); fi
  if [ "$stop_stage" -ge 7 ] && corpus_has labels; then confs+=(--cls-args="$cls_args" --cls "${cls_confs[@]}"); fi
  [ ${#confs[@]} -eq 0 ] || cogspeech check-confs "$exp/.checked_confs" "${confs[@]}"
}

# plan_classifiers INPUT...: a line for each run of stage 7.
plan_classifiers() {
  local name regress=true control_confs=()
  if [ ! -f "$data/corpus.json" ]; then  # a dry run, before stage 1
    for name in "${cls_confs[@]}"; do printf '%s\x1f%s\x1f%s\x1fsystem\x1fmanual\x1flabel\n' "$name" "$cls_args" "$cls_args"; done
    return
  fi
  [ "$targets" != none ] || regress=false
  for name in majority demographics duration silence examiner shuffled; do
    ! $controls || control_confs+=("$(find_conf "conf/control_$name.yaml")")
  done
  cogspeech plan-classifiers --overrides="$cls_args" --glove="$glove" --regress $regress --encoders="$encoders" \
    "$data" "${cls_confs[@]}" --controls "${control_confs[@]}" --inputs "$@"
}
