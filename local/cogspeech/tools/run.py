"""Run the recipe from an installed package."""

import os
import sys
from typing import NoReturn

from cogspeech.base.config import recipe_root


def run(arguments: list[str]) -> NoReturn:
    os.execvpe(
        "bash", ["bash", str(recipe_root() / "run.sh"), *arguments], os.environ | {"COGSPEECH_PYTHON": sys.executable}
    )
