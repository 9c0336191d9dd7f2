# TF-IDF of word n-grams, with logistic or ridge regression.
model: tfidf
ngram: 2
min_people: 3            # n-grams that fewer training people used are dropped
pauses: true
c_values: [1, 10, 100]   # inverse regularisation; inner folds pick one
