"""Stage 2: features for every utterance of a data directory."""

import zlib
from collections.abc import Iterator

import numpy as np

from cogspeech.base.audio import change_speed, cut, read_audio
from cogspeech.base.datadir import DataDir
from cogspeech.base.progress import Progress
from cogspeech.features.fbank import Fbank


def extract(data: DataDir, fbank: Fbank, speed: float, job: int, jobs: int) -> Iterator[tuple[str, np.ndarray]]:
    """One job's share of the recordings, each decoded once. Shares are contiguous, so `jobs` changes no byte."""
    data = data.with_channels_apart()
    recordings = list(data.by_recording().items())
    share = recordings[len(recordings) * (job - 1) // jobs : len(recordings) * job // jobs]
    progress = Progress(len(share))
    for done, (recording, utterances) in enumerate(share, 1):
        samples = read_audio(data.audio[recording], int(fbank.sample_frequency))
        for utterance in utterances:
            piece = change_speed(cut(samples, utterance, fbank.sample_frequency), speed)
            yield utterance.id, fbank(piece, zlib.crc32(utterance.id.encode()))
        progress.update(done)
