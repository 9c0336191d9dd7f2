#!/usr/bin/env bash
# Usage: tests/bench/run.sh DATA WORKDIR [--sizes small large] [--cases NAME ...] [--peer_folds 10]
# Times each stage through the commands that users type, beside its peer on the same input and cores.
# DATA holds the public corpora that docs/speed.md lists. Run nothing else meanwhile.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=path.sh
. "$here/../../path.sh"
PYTHONPATH=$here:$here/..:$PYTHONPATH exec "$COGSPEECH_PYTHON" "$here/bench.py" "$@"
