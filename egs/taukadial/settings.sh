# shellcheck shell=bash disable=SC2034
layout=taukadial
