# punctuator2: a BiGRU, a forward GRU with attention and late fusion, and a second stage for pause lengths.
model: birnn
hidden_size: 256
attention_size: 64
dropout: 0.3
min_count: 2
min_people: 3       # in a labelled corpus, a word that fewer people used is unknown
window: 50          # words
batch_size: 32
epochs: 6
min_updates: 100    # a small corpus gets more epochs
learning_rate: 0.003
pause_stage: true   # for recognised words, where it raises the dev F1
text: []            # outside punctuated text files
