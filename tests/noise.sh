#!/usr/bin/env bash
# Usage: tests/noise.sh [--corpora 200] [--systems NAME ...]
# Runs every classifier and control on corpora whose labels are noise.
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
# shellcheck source=path.sh
. "$here/../path.sh"
OMP_NUM_THREADS=1 PYTHONPATH=$here:$PYTHONPATH exec "$COGSPEECH_PYTHON" "$here/noise_corpora.py" "$@"
