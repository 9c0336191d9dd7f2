"""The mean top layer of a speech encoder, by transformers in float32. Usage: plain_embeddings.py MODEL DATA_DIR NPY"""

import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoModel

from cogspeech.asr.speech import Speech
from cogspeech.base.datadir import read_data_dir

model, extractor = AutoModel.from_pretrained(sys.argv[1]), AutoFeatureExtractor.from_pretrained(sys.argv[1])
data, vectors = read_data_dir(Path(sys.argv[2])), []
with torch.inference_mode():
    for turns in data.by_recording().values():
        wave = np.concatenate([samples for _, samples in Speech(data).waveforms(turns)]) / np.float32(32768)
        inputs = (
            extractor(part, sampling_rate=16000, return_tensors="pt")
            for part in np.array_split(wave, -(-len(wave) // 240_000))
        )
        vectors.append(torch.cat([model(**each).last_hidden_state[0] for each in inputs]).mean(dim=0).numpy())
np.save(sys.argv[3], vectors)
