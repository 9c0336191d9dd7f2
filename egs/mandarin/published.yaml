# Figures of Lin et al., ICASSP 2024, for RESULTS.md. `system` and `input` are patterns over results.tsv.
# A recogniser with one added corpus stands for "without Lu", and one with two for "with Lu".
source: Lin et al. 2024
corpus:
  title: Table 1, the data
  figures: {recordings: 88, speakers: 88}
tables:
  - title: Speech recognition of clinic speakers
    task: asr
    metrics: [cer]
    rows:
      - {name: without Lu, system: "asr_(?!.*_with_.*_with_).*", input: all, figures: [253.35]}
      - {name: with Lu, system: "asr_.*_with_.*_with_.*", input: all, figures: [85.21]}
  - title: Table 2, detection
    task: cls
    metrics: [accuracy, sensitivity, specificity, auc]
    rows:
      - {name: "-L without Lu", system: "cls_encoder_last(?!.*_with_.*_with_).*", input: audio, figures: [89, 78, 95, 0.93]}
      - {name: "-H-L without Lu", system: "cls_encoder_first_last(?!.*_with_.*_with_).*", input: audio, figures: [89, 78, 95, 0.93]}
      - {name: "-L with Lu", system: "cls_encoder_last.*_with_.*_with_.*", input: audio, figures: [91, 87, 93, 0.97]}
      - {name: "-H-L with Lu", system: "cls_encoder_first_last.*_with_.*_with_.*", input: audio, figures: [92, 87, 95, 0.98]}
      - {name: without transfer, system: "cls_encoder_scratch.*", input: audio, figures: [89, 77, 95, 0.97]}
      - {name: HuBERT, system: "cls_hubert.*", input: audio, figures: [84, 63, 96, 0.90]}
      - {name: eGeMAPS, system: "cls_svm_egemaps.*", input: audio, figures: [72, 59, 79, 0.69]}
      - {name: ComParE, system: "cls_svm_compare.*", input: audio, figures: [77, 63, 86, 0.74]}
  - title: Table 3, ratings
    metrics: [mae, mse, rmse, r2, evs]
    rows:
      - {name: MMSE, task: mmse, system: &rater "cls_encoder_first_last.*", input: audio, figures: [3.02, 20.5, 4.48, 0.45, 0.56]}
      - {name: CDR, task: cdr, system: *rater, input: audio, figures: [0.09, 0.02, 0.15, 0.81, 0.81]}
      - {name: CDR-SOB, task: cdr_sob, system: *rater, input: audio, figures: [0.32, 0.29, 0.54, 0.89, 0.89]}
