#!/usr/bin/env bash
# Rewrites utils/requirements.lock from pyproject.toml. Options go to `uv pip compile`, e.g. --upgrade.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PATH:$PWD/.venv-uv/bin
uv pip compile --quiet --universal --python-version 3.12 --extra dev --no-header --no-annotate \
  --output-file utils/requirements.lock "$@" pyproject.toml
