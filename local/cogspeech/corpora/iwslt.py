"""The IWSLT punctuation benchmark: a word and its mark on each line. With --lang zh, its Mandarin text."""

from collections.abc import Iterator
from pathlib import Path

from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text
from cogspeech.base.study import DEV, TEST, TRAIN
from cogspeech.base.text import sentences_of, tokenize
from cogspeech.corpora.corpus import Corpus, ReadOptions, Recording, Turn

_MARKS = {"O": [], "COMMA": [","], "PERIOD": ["."], "QUESTION": ["?"]}
_DEV_SHARE = 0.05


def recognises(path: Path) -> bool:
    return (path / "dev2012.tsv").is_file() and (path / "test2011.tsv").is_file()


def _labelled_tokens(path: Path, corpus: Corpus) -> Iterator[str]:
    """The benchmark's own tokens, not normalised, so that scores compare with published ones."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        *word, mark = line.split() or ["O"]
        if mark not in _MARKS or len(word) > 1:
            raise UserError(f"{path}:{number}: expected a word, a tab and one of {', '.join(_MARKS)}")
        if word:
            yield from (*word, *_MARKS[mark])
        elif line.strip():
            corpus.leave_out(f"{path.name}:{number}", "a mark with no word")


def read(path: Path, options: ReadOptions) -> Corpus:
    corpus = Corpus(speech_only=True)
    if options.lang == "zh":
        corpus.sources = [path / f"iwslt{name}_zh.txt" for name in ("2010_dev", "2012_test", "2011_test")]
        texts = [tokenize(read_text(source), "zh") for source in corpus.sources]
    else:
        corpus.sources = [path / "dev2012.tsv", path / "test2011.tsv"]
        texts = [list(_labelled_tokens(source, corpus)) for source in corpus.sources]
    training = [sentence for tokens in texts[:-1] for sentence in sentences_of(tokens)]
    cut = round(len(training) * (1 - _DEV_SHARE))
    for part, sentences in ((TRAIN, training[:cut]), (DEV, training[cut:]), (TEST, sentences_of(texts[-1]))):
        corpus.recordings.append(Recording(part, part, [Turn(tokens) for tokens in sentences], fold=part))
    return corpus
