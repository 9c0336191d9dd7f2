# Listen, attend and spell at the size of Lin et al. 2024. Meant for a GPU.
encoder: vgg_blstm
encoder_conf:
  in_channel: 3   # filterbanks, deltas, delta-deltas
  channels: [64, 128]
  num_layers: 4
  hidden_size: 1024
  output_size: 2048
  dropout: 0.0
decoder: rnn
decoder_conf:
  num_layers: 2
  hidden_size: 1024
  att_conf:
    atype: location
    adim: 512
    aconv_chans: 10
    aconv_filts: 100
model_conf:
  ctc_weight: 0.0
  report_cer: false
  report_wer: false

normalize: utterance_mvn
normalize_conf:
  norm_vars: true

batch_type: sorted
batch_size: 16
max_epoch: 140
patience: 15
early_stopping_criterion: [valid, acc, max]
optim: adadelta
optim_conf:
  lr: 1.0
  eps: 1.0e-8
grad_clip: 5.0
best_model_criterion: [[valid, acc, max]]
keep_nbest_models: 5
