# The TDNN-LSTM at the size of Kaldi's recipe, as in Pan et al. 2019, trained with CTC. Meant for a GPU.
encoder: tdnn_lstm
encoder_conf:
  hidden_size: 1024
  cell_size: 1024
  recurrent_projection: 256
  layers: TTTLTTLTTL
  subsample_at: 3
  dropout: 0.1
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
  time_masks_per_second: 1.0
  time_mask_width: 10

batch_type: length
batch_bins: 20000   # frames
max_epoch: 30
optim: adamw
optim_conf:
  weight_decay: 0.05
  betas: [0.9, 0.98]
  fused: true
scheduler: onecyclelr
scheduler_conf:
  max_lr: 0.001
  pct_start: 0.15
  cycle_momentum: false
grad_clip: 5.0
keep_nbest_models: 5
