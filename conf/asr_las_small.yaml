# LAS at a size for a CPU. A CTC branch and skip connections let it find its alignment on little data.
encoder: vgg_blstm
encoder_conf:
  in_channel: 3
  channels: [16, 32]
  convs_per_block: 1
  num_layers: 2
  hidden_size: 160
  output_size: 256
  dropout: 0.1
  residual: true
decoder: rnn
decoder_conf:
  num_layers: 1
  hidden_size: 160
  context_residual: true
  att_conf:
    atype: location
    adim: 64
    aconv_chans: 10
    aconv_filts: 15
model_conf:
  ctc_weight: 0.5
  lsm_weight: 0.1
  report_cer: false
  report_wer: false

speaker_cmvn: true
normalize: null
specaug: delta_specaug
specaug_conf:
  time_stretch: 0.1
  freq_warp: 1.5

batch_type: length
batch_bins: 3000   # frames
max_epoch: 20
optim: adamw
optim_conf:
  weight_decay: 0.05
  betas: [0.9, 0.98]
  fused: true
scheduler: onecyclelr
scheduler_conf:
  max_lr: 0.003
  pct_start: 0.15
  cycle_momentum: false
grad_clip: 5.0
keep_nbest_models: 3
