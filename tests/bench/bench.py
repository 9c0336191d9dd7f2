"""Runs the cases, and prints a Markdown table of times, ratios and peak memory."""

import argparse
import shutil
import sys
from pathlib import Path

import asr_cases
import other_cases
import scale_cases
from timing import Bench

CASES = {
    "fbank": other_cases.fbank,
    "fbank_mp3": other_cases.fbank_mp3,
    "scoring": other_cases.scoring,
    "training": asr_cases.training,
    "beam": asr_cases.beam,
    "whisper": asr_cases.whisper,
    "embeddings": other_cases.embeddings,
    "encoder": asr_cases.encoder,
    "bhann": other_cases.bhann,
    "demo": other_cases.demo,
    "scale": scale_cases.scale,
    "commonvoice": scale_cases.commonvoice,
}
PROGRAMS = {"fbank": ["add-deltas"], "fbank_mp3": ["add-deltas", "ffmpeg"], "scoring": ["sctk"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workdir", type=Path)
    parser.add_argument("--sizes", nargs="+", default=["small", "large"], choices=["small", "large"])
    parser.add_argument("--cases", nargs="+", default=list(CASES), choices=list(CASES))
    parser.add_argument("--peer_folds", type=int, default=10, choices=range(1, 11), help="of the padded BHANN")
    args = parser.parse_args()
    bench, agreed = Bench(args.data.absolute(), args.workdir.absolute(), args.peer_folds), True
    print("| Work | Ours, s | Peer, s | Ratio | Ours, MB | Peer, MB | Check |\n" + "|---" * 7 + "|", flush=True)
    for name in args.cases:
        if missing := [program for program in PROGRAMS.get(name, []) if not shutil.which(program)]:
            print(f"| {name} | | | | | | not run: {' and '.join(missing)} not on PATH |")
            continue
        for size in args.sizes:
            for row in CASES[name](bench, size == "large"):
                print(row, flush=True)
                agreed &= row.agrees
    sys.exit(not agreed)


if __name__ == "__main__":
    main()
