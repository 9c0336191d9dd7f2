"""faster-whisper in int8, greedy, a turn at a time. Usage: whisper_turns.py MODEL DATA_DIR TEXT"""

import sys
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel

from cogspeech.asr.speech import Speech
from cogspeech.base.datadir import read_data_dir
from cogspeech.base.jobs import cores
from cogspeech.base.tables import write_table

model, data = WhisperModel(sys.argv[1], compute_type="int8", cpu_threads=cores()), read_data_dir(Path(sys.argv[2]))
texts = {
    turn.id: " ".join(part.text for part in model.transcribe(samples / np.float32(32768), "en", beam_size=1)[0])
    for turn, samples in Speech(data).waveforms(data.utterances)
}
write_table(Path(sys.argv[3]), texts)
