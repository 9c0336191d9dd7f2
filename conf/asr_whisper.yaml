# Whisper, on CTranslate2. Nothing is trained, and --inference_config does not apply.
backend: whisper
model: openai/whisper-base   # a hub name or a folder; larger ones err less, and want a GPU
quantization: int8
beam_size: 1
batch_size: 16       # windows of 30 s; a CPU takes four at most
prompt: ""           # text in the style that you want, such as one with fillers
spell_numbers: true  # forbid digits, which do not tell what was said
