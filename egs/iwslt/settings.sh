# shellcheck shell=bash disable=SC2034
layout=iwslt
caveat="IWSLT is TED talks: these scores are no evidence about dementia."
