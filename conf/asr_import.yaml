# Hypotheses from your own recogniser: --asr_args "--hypotheses FILE" --asr_tag NAME.
backend: import
hypotheses: ""   # a Kaldi text file by utterance, or a .ctm by utterance or by recording
