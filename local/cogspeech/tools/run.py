"""Run the recipe from an installed package."""

import os
import sys
from pathlib import Path
from typing import NoReturn


def run(arguments: list[str]) -> NoReturn:
    package = Path(__file__).resolve().parent.parent
    root = package / "recipe" if (package / "recipe").is_dir() else package.parent.parent
    os.execvpe("bash", ["bash", str(root / "run.sh"), *arguments], os.environ | {"COGSPEECH_PYTHON": sys.executable})
