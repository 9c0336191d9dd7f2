# shellcheck shell=bash disable=SC2034
demo_corpus=egs/demo/corpus/corpus.csv
folds=6
asr_folds=2
speed_perturb_factors=1.0
