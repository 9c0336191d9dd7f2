"""Write any audio file to standard output as 16 kHz mono WAV, for a wav.scp pipe."""

import argparse
import sys
import wave

from cogspeech.base.audio import RATE, read_audio


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio")


def run(args: argparse.Namespace) -> None:
    samples = read_audio(args.audio)
    with wave.open(sys.stdout.buffer, "wb") as output:
        output.setparams((1, 2, RATE, len(samples), "NONE", ""))
        output.writeframes(samples.tobytes())
