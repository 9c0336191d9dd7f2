# A pretrained text encoder, fine-tuned.
model: bert
encoder: ""         # a hub name or a folder; by default RoBERTa-base for English, bert-base-chinese for Mandarin
frozen_layers: 2
window: 96          # words
batch_size: 8
epochs: 2
min_updates: 60     # a small corpus gets more epochs
learning_rate: 0.0001
pause_stage: true   # for recognised words, where it raises the dev F1
text: []            # outside punctuated text files
