# shellcheck shell=bash disable=SC2034
demo_corpus=egs/mandarin/corpus/corpus.csv
lang=zh
folds=5
