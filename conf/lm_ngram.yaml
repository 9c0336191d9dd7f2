# Every order is tried with every smoothing; the lowest dev perplexity wins.
orders: [3, 4]
smoothing: [kneser_ney, good_turing]
text: []   # further text files, a sentence a line
min_people: 3   # in a labelled corpus, words and n-grams that fewer people used are dropped
arpa: ""   # your own model (.arpa or .arpa.gz), used in place of all the above
