# shellcheck shell=bash disable=SC2034
layout=adresso
asr_config=conf/asr_whisper.yaml
cls_config=conf/cls_fusion.yaml
