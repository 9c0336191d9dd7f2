# Figures of Pan et al., Interspeech 2019, for RESULTS.md. `system` and `input` are patterns over results.tsv.
source: Pan et al. 2019
corpus:
  title: Table 1, the data
  figures:
    recordings: 477
    speakers: 257
    utterances: 6124
    control recordings: 222
    control speakers: 89
    ad recordings: 255
    ad speakers: 168
    hours of participant speech: 7.67
    seconds an utterance: 4.50
tables:
  - title: Speech recognition
    task: asr
    metrics: [wer]
    rows:
      - {name: "TDNN-LSTM, with 64 further hours", system: "asr_.*", input: all, figures: [41.6]}
  - title: Table 2, manual transcripts
    task: cls
    metrics: &metrics [precision_folds, recall_folds, f1_folds]
    rows:
      - {name: BLSTM, system: "cls_blstm(?!.*_extra_).*", input: manual, figures: [75.02, 73.73, 73.45]}
      - {name: HBRNN, system: "cls_hbrnn(?!.*_extra_).*", input: manual, figures: [78.26, 77.77, 75.68]}
      - {name: BHANN, system: &bhann "cls_bhann(?!.*_extra_).*", input: manual, figures: [84.02, 84.97, 84.43]}
      - {name: "BHANN, automatic punctuation", system: *bhann, input: manual_punc, figures: [81.17, 81.23, 79.77]}
  - title: Table 3, automatic transcripts
    task: cls
    metrics: *metrics
    rows:
      - {name: BLSTM, system: "cls_blstm(?!.*_extra_).*", input: "asr:.*", figures: [68.18, 67.74, 66.44]}
      - {name: HBRNN, system: "cls_hbrnn(?!.*_extra_).*", input: "asr:.*", figures: [74.03, 74.80, 72.11]}
      - {name: BHANN, system: *bhann, input: "asr:.*", figures: [79.22, 76.33, 74.37]}
      - {name: "BHANN, extra training data", system: "cls_bhann.*_extra_.*", input: "asr:.*", figures: [78.83, 77.73, 76.09]}
