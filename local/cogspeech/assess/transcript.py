"""A transcript as timed sentences, and in the formats that other tools read."""

from collections.abc import Iterator, Sequence

from cogspeech.assess.assessment import Sentence
from cogspeech.base.ctm import TimedWord
from cogspeech.base.datadir import Utterance
from cogspeech.base.text import FILLERS, MARKS, PAUSES, SENTENCE_ENDS, UNKNOWN, is_word, words_of, written

PAUSE_MARKS = dict(zip(PAUSES, ("(.)", "(..)", "(...)"), strict=True))
_CHAT_LANGUAGES = {"en": "eng", "zh": "zho"}


def sentences_with_times(
    tokens: Sequence[str], weights: Sequence[float] | None, words: Sequence[TimedWord], turns: Sequence[Utterance]
) -> list[Sentence]:
    """Recognised words have their own times; transcribed ones have their turn's."""
    timed: Sequence[TimedWord | Utterance] = words or [turn for turn in turns for _ in turn.words]
    ends = [at + 1 for at, token in enumerate(tokens) if token in SENTENCE_ENDS or at + 1 == len(tokens)]
    sentences, first_word = [], 0
    for start, end in zip([0, *ends], ends, strict=False):
        own = list(tokens[start:end])
        if count := len(words_of(own)):
            times, first_word = slice(first_word, first_word + count), first_word + count
            began, ended = (timed[times][0].start, timed[times][-1].end) if timed[times] else (None, None)
            shares = [round(weight, 5) for weight in weights[start:end]] if weights else [0.0] * len(own)
            text = written([token for token in own if token not in PAUSES])
            sentences.append(Sentence(text, began, ended, own, shares, list(words[times])))
    return sentences


def chat_lines(name: str, lang: str, sentences: Sequence[Sentence]) -> Iterator[str]:
    language = _CHAT_LANGUAGES[lang]
    yield from ("@UTF8", "@Begin", f"@Languages:\t{language}", "@Participants:\tPAR Participant")
    yield from (f"@ID:\t{language}|cogspeech|PAR|||||Participant|||", f"@Media:\t{name}, audio")
    yield "@Comment:\tTranscribed by a speech recogniser; not checked"
    for sentence in sentences:
        items = [
            f"&-{token}" if token in FILLERS else f"&+{token[:-1]}" if is_word(token) and token[-1] == "-" else token
            for token in sentence.tokens
        ]
        items = [{**PAUSE_MARKS, UNKNOWN: "xxx"}.get(item, item) for item in items]
        while items[-1] in (",", *PAUSE_MARKS.values()):
            items.pop()
        times = "_".join(str(round(1000 * (time or 0))) for time in (sentence.start, sentence.end))
        yield f"*PAR:\t{' '.join(items if items[-1] in MARKS else [*items, '.'])} \x15{times}\x15"
    yield "@End"
