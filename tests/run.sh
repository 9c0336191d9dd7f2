#!/usr/bin/env bash
# Runs the tests; the first use builds .venv. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=path.sh
. ./path.sh
exec "$COGSPEECH_PYTHON" -m pytest "$@"
