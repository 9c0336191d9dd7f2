#!/usr/bin/env bash
exec "$(dirname "${BASH_SOURCE[0]}")/bin/cogspeech" data-dir fix "$@"
