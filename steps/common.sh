# shellcheck shell=bash
# What the steps know about the data root that stage 1 writes.
# shellcheck source=utils/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../utils/common.sh"

# has DATA TRAIT: whether the corpus has audio, transcripts, punctuation or labels.
has() {
  grep -qx "$2" "$1/traits"
}

test_set() {
  if [ -d "$1/train" ]; then echo test; else echo all; fi
}

# count_splits DATA FOLDS: how many models cross-fitting trains. With 0 folds, one that hears none of the corpus.
count_splits() {
  if [[ -f $1/spk2fold && $2 -gt 0 ]]; then
    awk -v most="$2" 'NF && !seen[$2]++ { n++ } END { print n < most ? n : most }' "$1/spk2fold"
  else
    echo 1
  fi
}

# add_inputs DATA "SET..." "TABLE...": add those tables, the folds and the language to the array `inputs`.
add_inputs() {
  local set table
  inputs+=("$1/corpus.json" "$1/spk2fold")
  for set in $2; do
    if [ -d "$1/$set" ]; then
      for table in $3; do inputs+=("$1/$set/$table"); done
    fi
  done
}

# add_sample_inputs DATA INPUT: add what a classifier's samples are made from.
add_sample_inputs() {
  local tables="utt2spk utt2reco segments"
  inputs+=("$1/recordings.tsv" "$1/examiner.tsv")
  [[ ${2#audio+} != manual* ]] || tables+=" text text.punc"
  [[ $2 != audio* ]] || tables+=" wav.scp" inputs+=("$1/audio_versions")
  add_inputs "$1" "all no_audio" "$tables"
}

# read_list TEXT: split a list of paths, one a line, into the array `listed`.
read_list() {
  local line
  listed=()
  while IFS= read -r line; do
    [ -z "$line" ] || listed+=("$line")
  done <<<"$1"
}

# add_speech_inputs DATA DUMP "SPEED..." [ADDED_DIR...]: add what a recogniser learns from, given $folds.
add_speech_inputs() {
  local source speed speeds tables="text utt2spk utt2flag"
  add_inputs "$1" "all train dev" "$tables"
  for source in "${@:4}"; do add_inputs "${source%/*}" "${source##*/}" "$tables"; done
  for source in "$1"/{all,train,dev} "${@:4}"; do
    speeds=$3
    [[ $source != "$1/dev" && ($source != "$1/all" || ${folds:?} != 0) ]] || speeds=''
    for speed in 1.0 $speeds; do
      [ ! -d "$source" ] || inputs+=("$(feature_dir "$2" "$source" "$speed")")
    done
  done
}

# set_name DATA_DIR: the same rule as in cogspeech.base.study.
set_name() {
  if [[ $1 =~ /added/([^/]+)/[^/]+$ ]]; then echo "added_${BASH_REMATCH[1]}_${1##*/}"; else echo "${1##*/}"; fi
}

# feature_dir DUMP DATA_DIR [SPEED]
feature_dir() {
  local name
  name=$(set_name "$2")
  [[ ${3:-1} =~ ^1(\.0*)?$ ]] || name+=_sp$3
  echo "$1/$name"
}
