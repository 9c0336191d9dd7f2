# shellcheck shell=bash disable=SC2034
asr_config=conf/asr_whisper.yaml
cls_config=conf/cls_fusion.yaml
