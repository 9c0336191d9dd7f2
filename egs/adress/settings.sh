# shellcheck shell=bash disable=SC2034
layout=adress
asr_config=conf/asr_whisper.yaml
cls_config=conf/cls_fusion.yaml
