# An example of a stock ESPnet encoder: any other is a conf like this one.
encoder: conformer
encoder_conf:
  output_size: 144
  attention_heads: 4
  linear_units: 576
  num_blocks: 4
  input_layer: conv2d
  rel_pos_type: latest
  cnn_module_kernel: 15
model_conf:
  ctc_weight: 1.0
  report_cer: false
  report_wer: false

speaker_cmvn: true
normalize: null
specaug: delta_specaug

batch_type: length
batch_bins: 3000   # frames
max_epoch: 20
optim: adamw
scheduler: onecyclelr
scheduler_conf:
  max_lr: 0.002
  cycle_momentum: false
keep_nbest_models: 3
