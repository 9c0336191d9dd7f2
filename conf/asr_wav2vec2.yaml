# A pretrained CTC model, decoded with the corpus's n-gram.
backend: wav2vec2
model: facebook/wav2vec2-base-960h   # a hub name or a folder; this one knows English alone
epochs: 0   # above 0: fine-tune it, cross-fitted
learning_rate: 0.00005
batch_seconds: 30
