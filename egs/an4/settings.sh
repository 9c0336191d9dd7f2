# shellcheck shell=bash disable=SC2034
layout=kaldi
caveat="AN4 is read letters and numbers: these scores are no evidence about dementia."
