"""Stock `espnet2.bin.asr_inference`, told the names of this recipe's encoders, and timing its own search."""

import time

from espnet2.bin import asr_inference
from espnet2.legacy.nets.beam_search import BeamSearch
from espnet2.tasks import asr

from cogspeech.asr.network import ENCODERS
from cogspeech.asr.specaug import DeltaSpecAug

asr.encoder_choices.classes |= ENCODERS
asr.specaug_choices.classes["delta_specaug"] = DeltaSpecAug
search, seconds = BeamSearch.forward, []


def timed_search(*args, **kwargs):
    started = time.perf_counter()
    found = search(*args, **kwargs)
    seconds.append(time.perf_counter() - started)
    return found


BeamSearch.forward = timed_search
asr_inference.main()
print(f"search took {sum(seconds):.3f} s")
