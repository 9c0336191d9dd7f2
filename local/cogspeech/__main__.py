"""`cogspeech TOOL ...`. A tool's module is imported only when it runs, so that start-up stays short."""

import argparse
import ctypes
import gc
import importlib
import os
import signal
import sys

from cogspeech import __version__
from cogspeech.base.errors import UserError, unknown

USER_TOOLS = {
    "run": "run the recipe in the current folder; takes the options of run.sh",
    "assess": "score new recordings with a packed model",
    "transcribe": "transcribe new recordings as text, CTM or CHAT",
    "compare": "test two systems against each other",
    "data-dir": "validate, fix, subset or combine Kaldi data directories",
    "wav": "write any audio file to standard output as 16 kHz mono WAV",
}


def _all_tools() -> list[str]:
    names = os.listdir(os.path.join(os.path.dirname(__file__), "tools"))
    return sorted(name[:-3].replace("_", "-") for name in names if name.endswith(".py") and name[0] != "_")


def _usage() -> str:
    lines = "".join(f"  {name:<12}{summary}\n" for name, summary in USER_TOOLS.items())
    others = ", ".join(name for name in _all_tools() if name not in USER_TOOLS)
    return f"usage: cogspeech TOOL [--help] ...\n\n{lines}\nCalled by the scripts in steps/: {others}"


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0].replace("_", "-") if arguments else "--help"
    if name in ("-h", "--help", "--version"):
        print(f"cogspeech {__version__}" if name == "--version" else _usage())
        return 0
    if name not in _all_tools():
        raise UserError(unknown("tool", name, _all_tools()))
    tool = importlib.import_module(f"cogspeech.tools.{name.replace('-', '_')}")
    if name == "run":  # run.sh parses its own options
        return tool.run(arguments[1:])
    parser = argparse.ArgumentParser(f"cogspeech {name}", description=tool.__doc__, allow_abbrev=False)
    tool.add_arguments(parser)
    return tool.run(parser.parse_args(arguments[1:])) or 0


def _keep_freed_memory() -> None:
    """glibc otherwise hands each large tensor back to the kernel and faults it in again at the next step."""
    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        for parameter, value in ((trim_threshold, 2**30), (mmap_threshold, 2**30), (arena_max, 1)):
            mallopt(parameter, value)


def main() -> None:
    _keep_freed_memory()
    gc.set_threshold(100_000, 20, 100)  # full collections otherwise take a quarter of torch's and ESPnet's import time
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl-C
    try:
        sys.exit(_dispatch(sys.argv[1:]))
    except UserError as error:
        sys.exit("\n".join(f"error: {line}" for line in str(error).splitlines()))
    except BrokenPipeError:
        os._exit(141)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {where}{error.strerror or error}")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # and half a second at exit


if __name__ == "__main__":
    main()
