"""CTC decoding with a lexicon and an n-gram: a WFST built by kaldifst and searched by Kaldi's FasterDecoder."""

from collections import Counter
from pathlib import Path

import kaldi_decoder
import kaldifst
import kaldilm
import numpy as np

from cogspeech.asr.lm import arpa_vocabulary
from cogspeech.asr.ngram import BOS, EOS
from cogspeech.asr.tokens import Tokens, spoken_words
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text, replacing, write_lines

_BACKOFF = "#0"


def _fst(arcs: list[tuple[int, int, int, int]], cost: float = 0.0) -> kaldifst.StdVectorFst:
    """From (source, target, input, output) arcs. State 0 is the start and the end."""
    return kaldifst.compile("".join(f"{a} {b} {i} {o} {cost}\n" for a, b, i, o in arcs) + "0\n")


def _lexicon(
    spellings: dict[int, list[int]], first_marker: int, backoff_word: int
) -> tuple[kaldifst.StdVectorFst, int]:
    """Units to words, and the number of markers. Each spelling ends in a marker, so that LG can be determinised."""
    arcs, states, homophones = [(0, 0, first_marker, backoff_word)], 0, Counter[tuple[int, ...]]()
    for word, units in spellings.items():
        homophones[tuple(units)] += 1
        for position, unit in enumerate(units):
            arcs.append((states if position else 0, states + 1, unit, 0 if position else word))
            states += 1
        arcs.append((states, 0, first_marker + homophones[tuple(units)], 0))
    return _fst(arcs), max(homophones.values()) + 1


def _ctc_topology(units: int, markers: int) -> kaldifst.StdVectorFst:
    """Frames to units, in a size linear in the units. An input label is a CTC output plus one; 0 is epsilon."""
    arcs = [(0, 0, 1, 0), *((0, 0, 0, units + marker) for marker in range(markers))]
    for unit in range(1, units):
        arcs += [(0, unit, unit + 1, unit), (unit, unit, unit + 1, 0), (unit, 0, 0, 0)]
    return _fst(arcs)


def _compose(left: kaldifst.StdVectorFst, right: kaldifst.StdVectorFst) -> kaldifst.StdVectorFst:
    kaldifst.arcsort(left, sort_type="olabel")
    kaldifst.arcsort(right, sort_type="ilabel")
    return kaldifst.compose(left, right)


def build_graph(arpa: Path, tokens: Tokens, lang: str, directory: Path) -> int:
    """Write TLG.fst and words.txt. Returns the number of the model's words that the units cannot spell."""
    vocabulary = [word for word in arpa_vocabulary(arpa) if word not in (BOS, EOS)]
    spoken = {word: spoken_words([word], lang) for word in vocabulary}
    words = [word for word, parts in spoken.items() if parts and all(map(tokens.can_spell, parts))]
    if not words:
        raise UserError(f"{arpa}: the recogniser's tokens spell none of its words; use a model of the same language")
    symbols = ["<eps>", *words, _BACKOFF, BOS, EOS]
    write_lines(directory / "words.txt", (f"{symbol} {number}" for number, symbol in enumerate(symbols)))
    with replacing(directory / "G.fst") as scratch:
        kaldilm.arpa2fst(
            str(arpa), str(scratch), disambig_symbol=_BACKOFF, read_symbol_table=str(directory / "words.txt")
        )
    spellings = {number: tokens.encode(spoken[word]) for number, word in enumerate(words, 1)}
    lexicon, markers = _lexicon(spellings, len(tokens.units), len(words) + 1)
    graph = _compose(lexicon, kaldifst.StdVectorFst.read(str(directory / "G.fst")))
    kaldifst.determinize_star(graph, use_log=True)
    kaldifst.minimize_encoded(graph)
    with replacing(directory / "TLG.fst") as scratch:
        if not _compose(_ctc_topology(len(tokens.units), markers), graph).write(str(scratch)):
            raise UserError(f"{directory}: could not write the decoding graph; is the disk full?")
    return len(vocabulary) - len(words)


class GraphSearch:
    def __init__(self, directory: Path, beam: float, max_active: int) -> None:
        self.words = [line.split()[0] for line in read_text(directory / "words.txt").splitlines()]
        self.plain_graph = kaldifst.StdVectorFst.read(str(directory / "TLG.fst"))
        self.beam, self.max_active = beam, max_active
        self.graph, self.lm_weight, self.word_cost = self.plain_graph, 1.0, 0.0

    def set_weights(self, lm_weight: float, word_cost: float) -> None:
        """Paths score `acoustic - lm_weight * (LM cost + word_cost * words)`."""
        if word_cost != self.word_cost:
            each_word = _fst([(0, 0, word, word) for word in range(1, len(self.words))], word_cost)
            self.graph = _compose(self.plain_graph, each_word)
        self.lm_weight, self.word_cost = lm_weight, word_cost

    def __call__(self, log_probabilities: np.ndarray) -> list[str]:
        options = kaldi_decoder.FasterDecoderOptions(beam=self.beam / self.lm_weight, max_active=self.max_active)
        decoder = kaldi_decoder.FasterDecoder(self.graph, options)
        scaled = np.ascontiguousarray(log_probabilities / np.float32(self.lm_weight))
        decoder.decode(kaldi_decoder.DecodableCtc(scaled))
        found, path = decoder.get_best_path()
        return [self.words[word] for word in kaldifst.get_linear_symbol_sequence(path)[2]] if found else []
