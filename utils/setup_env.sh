#!/usr/bin/env bash
# Builds .venv from the locked versions. path.sh calls it; it is safe to run again after a failure.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
lock=$root/utils/requirements.lock

fail() {
  echo "set-up failed: $* Then run the same command again." >&2
  exit 1
}

find_python() {
  local pyenv=${PYENV_ROOT:-${HOME:-}/.pyenv} candidate
  # pyenv's shims answer only for the selected version, so look in its folders too.
  for candidate in python3.12 python3.13 python3 "$pyenv"/versions/3.1[23]*/bin/python; do
    "$candidate" -c 'import sys; assert sys.version_info[:2] in ((3, 12), (3, 13)); print(sys.executable)' \
      2>/dev/null && return
  done
  echo 3.12  # uv downloads it
}

install_uv() {
  local python
  for python in "$1" python3; do
    rm -rf "$root/.venv-uv"
    if "$python" -m venv "$root/.venv-uv" >/dev/null 2>&1; then
      "$root/.venv-uv/bin/python" -m pip install --quiet uv && return
    elif "$python" -m pip --version >/dev/null 2>&1; then  # Debian's Python has no venv module by default
      "$python" -m pip install --quiet --target "$root/.venv-uv" uv && return
    fi
  done
  return 1
}

mkdir -p "$venv" || fail "cannot write to $root. Clone the recipe into a folder of your own."
if command -v flock >/dev/null; then
  exec 8<"$lock"
  flock 8  # two first runs at once: the second waits
fi
cmp -s "$lock" "$venv/installed.lock" && [ -x "$venv/bin/python" ] && exit 0

echo "Setting up $venv (once; about 3 GB to download)" >&2
trap 'fail "it was interrupted. Nothing needs cleaning up."' INT TERM
rm -f "$venv/installed.lock"
python=$(find_python)
PATH=$PATH:$root/.venv-uv/bin
uv --version >/dev/null 2>&1 || install_uv "$python" ||
  fail "could not install uv. Check the network, or put uv, or a Python 3 with pip, on PATH."
uv venv --quiet --allow-existing --python "$python" "$venv" ||
  fail "found no Python 3.12 or 3.13 and could not download one. Install one."
uv pip sync --quiet --compile-bytecode --python "$venv/bin/python" "$lock" ||
  fail "could not install the packages (the cause is above). Check the network and that 7 GB of disk are free."
ln -sf ../../utils/bin/cogspeech "$venv/bin/cogspeech"
echo "$root/local" >"$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/cogspeech.pth"
cp "$lock" "$venv/installed.lock"
