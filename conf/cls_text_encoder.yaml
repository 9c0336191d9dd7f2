# Pooled layers of a frozen text encoder, over the verbatim words and pauses.
model: linear
views:
  text_encoder: {model: "", window: 128}   # by default RoBERTa-base, or bert-base-chinese
balance_classes: true
