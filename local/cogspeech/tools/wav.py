"""Write any audio file to standard output as 16 kHz mono WAV, for a wav.scp pipe."""

import argparse
import io
import sys
import wave

from cogspeech.base.audio import RATE, decode, read_audio
from cogspeech.base.wav_scp import one_channel
from cogspeech.tools._shared import add_channel_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("audio", help="a file, x.ark:offset, or - for standard input")
    add_channel_argument(parser, "the channel to write")


def run(args: argparse.Namespace) -> None:
    if args.audio == "-":
        samples = decode(io.BytesIO(sys.stdin.buffer.read()), "standard input", channel=args.channel)
    else:
        samples = read_audio(one_channel(args.audio, args.channel))
    with wave.open(sys.stdout.buffer, "wb") as output:
        output.setparams((1, 2, RATE, len(samples), "NONE", ""))
        output.writeframes(samples.tobytes())
