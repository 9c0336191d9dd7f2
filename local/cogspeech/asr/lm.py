"""Stage 3: the language model of one split."""

import gzip
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cogspeech.asr.ngram import BOS, EOS, SMOOTHINGS, Ngram, all_ngrams
from cogspeech.asr.tokens import spoken_words
from cogspeech.base.config import check_choice
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text, replacing, write_lines, write_rows
from cogspeech.base.privacy import MIN_PEOPLE, shared_terms
from cogspeech.base.progress import notice
from cogspeech.base.study import Portion, Split, Study, utterances_in
from cogspeech.base.text import UNKNOWN

ARPA = "lm.arpa"


@dataclass
class LmConf:
    orders: Sequence[int] = (3, 4)
    smoothing: Sequence[str] = ("kneser_ney", "good_turing")
    text: Sequence[str] = ()  # further text files, a sentence a line
    min_people: int = MIN_PEOPLE
    arpa: str = ""  # a finished model, used in place of all the above

    def __post_init__(self) -> None:
        for name in self.smoothing:
            check_choice("smoothing", name, SMOOTHINGS)
        if not self.orders or not self.smoothing or not all(order in range(1, 7) for order in self.orders):
            raise UserError("give at least one smoothing, and 'orders' from 1 to 6")
        for name in [*self.text, *filter(None, [self.arpa])]:
            if not Path(name).is_file():
                raise UserError(f"no such file: {name}")


def _sentences(lines: Sequence[Sequence[str]], lang: str) -> list[list[str]]:
    sentences = ([word for word in spoken_words(line, lang) if word != UNKNOWN] for line in lines)
    return [words for words in sentences if words]


def _transcripts(portion: Portion, lang: str) -> list[list[str]]:
    return _sentences([utterance.words for utterance in utterances_in(portion)], lang)


def arpa_vocabulary(arpa: Path) -> list[str]:
    words, inside = [], False
    with arpa.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if line.startswith("\\"):
                if inside:
                    break
                inside = line.strip() == "\\1-grams:"
            elif inside and len(fields := line.split()) > 1:
                words.append(fields[1])
    return words


def _adopt(source: Path, target: Path) -> None:
    """Copy a user's ARPA file, once it is known to be whole: the FST compiler aborts on one that is not."""
    content = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
    with replacing(target) as scratch:
        scratch.write_bytes(content.replace(b"\r\n", b"\n").removeprefix(b"\xef\xbb\xbf"))
        whole = b"\\data\\" in content and re.search(rb"\\end\\\s*$", content[-200:])
        if not whole or not {BOS, EOS} <= set(arpa_vocabulary(scratch)):
            raise UserError(f"{source}: not a whole ARPA model with {BOS} and {EOS}; export it again")


def _shareable(split: Split, outside: list[list[str]], order: int, lang: str, min_people: int) -> set[Ngram]:
    spoken = [(u.speaker, words) for u in utterances_in(split.train) for words in _sentences([u.words], lang)]
    shared = shared_terms((who for who, _ in spoken), (all_ngrams(words, order) for _, words in spoken), min_people)
    shared.update(ngram for words in outside for ngram in all_ngrams(words, order))
    if not any(ngram != (EOS,) for ngram in shared):
        raise UserError(
            f"{split.name}: no word was used by {min_people} training people; add people, or lower min_people"
        )
    return shared | {(EOS,)}


def train_lm(conf: LmConf, split: Split, study: Study, directory: Path) -> None:
    """Write the candidate with the lowest dev perplexity."""
    if conf.arpa:
        _adopt(Path(conf.arpa), directory / ARPA)
        return
    lang, min_people = study.lang, study.min_people(conf.min_people)
    outside = _sentences([[line] for name in conf.text for line in read_text(Path(name)).splitlines()], lang)
    train, dev = _transcripts(split.train, lang) + outside, _transcripts(split.dev, lang)
    if not train:
        raise UserError(f"{split.name}: no transcripts to train a language model on; add some with --asr_data")
    keep = _shareable(split, outside, max(conf.orders), lang, min_people) if min_people > 1 else None
    rows, best = [], None
    for order in conf.orders:
        for smoothing in conf.smoothing:
            model = SMOOTHINGS[smoothing](train, order)
            model = model.pruned(keep) if keep else model
            perplexity, unknown = model.perplexity(dev)
            rows.append({"order": order, "smoothing": smoothing, "perplexity": f"{perplexity:.2f}", "oov": unknown})
            if best is None or perplexity < best[0]:
                best = perplexity, model, smoothing
    assert best
    write_rows(directory / "perplexity.tsv", list(rows[0]), rows)
    write_lines(directory / ARPA, best[1].arpa_lines())
    notice(f"{split.name}: {best[1].order}-gram with {best[2]} smoothing, dev perplexity {best[0]:.1f}")
