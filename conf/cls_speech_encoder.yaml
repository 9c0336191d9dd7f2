# The mean and deviation of every layer of a frozen speech encoder.
model: linear
views:
  speech_encoder: {model: openai/whisper-base, layers: all, window_seconds: 15}
balance_classes: true
