# The TDNN-LSTM at a size for a CPU.
encoder: tdnn_lstm
encoder_conf:
  hidden_size: 256
  cell_size: 256
  recurrent_projection: 0   # 0 lets the CPU use its fused LSTM kernel
  layers: TTTTLTTL
  subsample_at: 2
  dropout: 0.15
model_conf:
  ctc_weight: 1.0
  report_cer: false
  report_wer: false

speaker_cmvn: true
normalize: null
specaug: delta_specaug
specaug_conf:
  time_stretch: 0.15
  freq_warp: 1.5
  num_freq_mask: 2
  freq_mask_width: 8
  time_masks_per_second: 1.5
  time_mask_width: 10

batch_type: length
batch_bins: 3000   # frames
max_epoch: 24
optim: adamw
optim_conf:
  weight_decay: 0.2
  betas: [0.9, 0.98]
  fused: true
scheduler: onecyclelr
scheduler_conf:
  max_lr: 0.003
  pct_start: 0.15
  cycle_momentum: false
grad_clip: 5.0
keep_nbest_models: 5
