# shellcheck shell=bash disable=SC2034,SC2154
demo_corpus=egs/mandarin/corpus/corpus.csv
lang=zh
folds=5
asr_config=conf/asr_las_small.yaml
speed_perturb_factors=1.0
punc_config=none
cls_config="cls_encoder_first_last cls_encoder_last cls_encoder_scratch cls_svm_egemaps cls_svm_compare"
if [[ $given == corpus* ]]; then cls_config+=" cls_hubert"; else asr_folds=2; fi  # the demo downloads nothing
[[ $given != *asr_data ]] || asr_on_corpus=false  # as in the paper, the recogniser never hears the clinic
