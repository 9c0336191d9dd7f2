# Every view that the corpus allows. Their weights, and the calibration, are fitted inside the training folds.
model: linear
views:   # `false` turns one off
  words: {ngram: 2, min_people: 3}
  word_classes: {ngram: 3, min_people: 3}
  language: {content_units: conf/content_units.yaml}
  text_encoder: {model: ""}     # by default RoBERTa-base, or bert-base-chinese
  timing: {}
  speech_encoder: {model: ""}   # by default Whisper-base
balance_classes: false
adjust_for: []   # [age, education] takes off what these explain among the controls; the system is named _adjusted
