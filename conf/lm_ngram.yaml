# Every order is tried with every smoothing; the lowest dev perplexity wins.
orders: [3, 4]
smoothing: [kneser_ney, good_turing]
text: []   # further text files, a sentence a line
arpa: ""   # your own model (.arpa or .arpa.gz), used in place of all the above
