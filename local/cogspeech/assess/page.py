"""The page of `assess --html`. It holds the audio and the transcript, so it is patient data."""

import base64
import io
from collections.abc import Sequence

import soundfile

from cogspeech.assess.assessment import Assessment
from cogspeech.assess.pairing import Files
from cogspeech.assess.transcript import PAUSE_MARKS
from cogspeech.base.audio import RATE, read_audio
from cogspeech.report.page import render


def _playable(files: Files) -> str:
    sound = io.BytesIO()
    with soundfile.SoundFile(
        sound, "w", RATE, 1, format="MP3", bitrate_mode="CONSTANT", compression_level=0.85
    ) as stream:
        stream.write(read_audio(str(files.sounds[0])))  # at a constant rate, so that seeking is exact
    return base64.b64encode(sound.getvalue()).decode()


def assessment_page(results: Sequence[tuple[Files, Assessment]], cautions: Sequence[str]) -> str:
    with_sound = [(result, _playable(files) if result.seconds else "") for files, result in results]
    return render("assessment.html", results=with_sound, cautions=cautions, pause_marks=PAUSE_MARKS)
