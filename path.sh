# shellcheck shell=bash
# Source this to get the recipe's environment. In a checkout, the first use builds .venv.
COGSPEECH_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

if [ -z "${COGSPEECH_PYTHON:-}" ]; then  # an installed package names its own interpreter
  if [ ! -x "$COGSPEECH_ROOT/.venv/bin/python" ] ||
    ! cmp -s "$COGSPEECH_ROOT/utils/requirements.lock" "$COGSPEECH_ROOT/.venv/installed.lock"; then
    "$COGSPEECH_ROOT/utils/setup_env.sh" || return 1
  fi
  COGSPEECH_PYTHON=$COGSPEECH_ROOT/.venv/bin/python
  PATH=$COGSPEECH_ROOT/.venv/bin:$PATH
fi
if [ -d "$COGSPEECH_ROOT/local" ] && [[ :${PYTHONPATH:-}: != *":$COGSPEECH_ROOT/local:"* ]]; then
  export PYTHONPATH=$COGSPEECH_ROOT/local${PYTHONPATH:+:$PYTHONPATH}
fi
[[ $PATH == "$COGSPEECH_ROOT/utils/bin:"* ]] || PATH=$COGSPEECH_ROOT/utils/bin:$PATH

export COGSPEECH_ROOT COGSPEECH_PYTHON PATH
export PYTHONUTF8=1 PYTHONSAFEPATH=1 PYTHONUNBUFFERED=1
export HF_HUB_DISABLE_TELEMETRY=1 TOKENIZERS_PARALLELISM=false
