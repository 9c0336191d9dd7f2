# BHANN without attention.
model: hbrnn
dense_size: 50
embeddings: ""     # set by --glove; empty starts them at random
embedding_size: 100
hidden_size: 100
dropout: 0.3
epochs: 20
batch_size: 20
learning_rate: 0.001
balance_classes: false
max_sentences: 0   # the paper cuts at 30 sentences of 30 words; 0 keeps everything
max_words: 0
min_people: 3      # a word that fewer training people used is unknown
pauses: false
