# TF-IDF of word n-grams, with a ridge head.
model: linear
views:
  words:
    ngram: 2
    min_people: 3   # n-grams that fewer training people used are dropped
    pauses: true
balance_classes: true
