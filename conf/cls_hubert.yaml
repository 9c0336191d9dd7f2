# The HuBERT baseline of Lin et al. 2024: a linear layer on the mean of the frozen top layer.
model: linear
views:
  speech_encoder:
    model: TencentGameMate/chinese-hubert-large   # any Hugging Face speech encoder, or a folder
    layers: last
    window_seconds: 15
balance_classes: true
