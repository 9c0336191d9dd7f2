# shellcheck shell=bash disable=SC2034
layout=pitt
targets=none
glove=auto  # from the model hub, if it can be reached
cls_config="conf/cls_bhann.yaml conf/cls_hbrnn.yaml conf/cls_blstm.yaml"
