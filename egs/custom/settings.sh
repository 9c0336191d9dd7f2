# shellcheck shell=bash disable=SC2034
# A corpus of your own: every setting keeps its default.
