"""The recogniser's output units: characters, words or sentencepiece pieces."""

from collections.abc import Iterable, Sequence
from functools import cache
from io import BytesIO
from pathlib import Path

from cogspeech.base.datadir import UNTIMED, UNTRANSCRIBED, Utterance
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_text, replacing, write_lines
from cogspeech.base.text import UNKNOWN, is_han, tokenize, words_of

TOKEN_TYPES = ("char", "word", "bpe")
BLANK, SPACE, SOS_EOS = "<blank>", "<space>", "<sos/eos>"
_PIECE_START = "▁"


def spoken_words(words: Iterable[str], lang: str) -> list[str]:
    """The words that a recogniser learns: normalised, also after an edit by hand."""
    return words_of(tokenize(" ".join(words), lang))


def why_unusable(utterance: Utterance, words: list[str]) -> str:
    if utterance.flag in (UNTRANSCRIBED, UNTIMED):
        return utterance.flag
    return "unintelligible in part" if UNKNOWN in words else "" if words else "no words"


def _train_pieces(sentences: Sequence[Sequence[str]], size: int) -> bytes:
    import sentencepiece

    model = BytesIO()
    characters = len({character for words in sentences for word in words for character in word})
    if size < characters + 2:
        raise UserError(f"--nbpe {size} is too small for the {characters} characters of the text; raise it")
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(" ".join(words) for words in sentences),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


class Tokens:
    """Spells each word by itself, so that training targets and the decoding lexicon agree."""

    def __init__(self, kind: str, units: Sequence[str], pieces: bytes | None = None) -> None:
        self.kind, self.units, self.pieces = kind, list(units), pieces
        self.ids = {unit: number for number, unit in enumerate(units)}
        if pieces:
            import sentencepiece

            self.processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
        self.spell = cache(self._spell)

    @classmethod
    def train(cls, kind: str, sentences: Sequence[Sequence[str]], nbpe: int) -> "Tokens":
        pieces = _train_pieces(sentences, nbpe) if kind == "bpe" else None
        spell = cls(kind, [], pieces).spell
        units = {unit for words in sentences for word in words for unit in spell(word)}
        return cls(kind, [BLANK, UNKNOWN, *sorted(units), SOS_EOS], pieces)

    def save(self, directory: Path) -> None:
        if self.pieces:
            with replacing(directory / "bpe.model") as scratch:
                scratch.write_bytes(self.pieces)
        write_lines(directory / "tokens.txt", self.units)

    @classmethod
    def load(cls, kind: str, directory: Path) -> "Tokens":
        pieces = (directory / "bpe.model").read_bytes() if kind == "bpe" else None
        return cls(kind, read_text(directory / "tokens.txt").split(), pieces)

    def _spell(self, word: str) -> list[str]:
        if self.kind == "bpe":
            return self.processor.encode(word, out_type=str)
        if self.kind == "word" or is_han(word):
            return [word]
        return [SPACE, *word] if self.kind == "char" else [*word, SPACE]  # the latter as in wav2vec2

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.ids.get(unit, self.ids[UNKNOWN]) for word in words for unit in self.spell(word)]

    def can_spell(self, word: str) -> bool:
        return all(unit in self.ids and unit not in (BLANK, UNKNOWN, SOS_EOS) for unit in self.spell(word))

    def decode(self, ids: Sequence[int]) -> list[tuple[str, list[int]]]:
        """The words, each with the positions in `ids` of the units that spell it."""
        words: list[tuple[str, list[int]]] = []
        inside_word = False
        for position, unit in enumerate(self.units[number] for number in ids):
            text = "" if unit in (BLANK, UNKNOWN, SPACE, SOS_EOS) else unit.lstrip(_PIECE_START)
            alone = self.kind == "word" or is_han(text)
            if text and inside_word and not alone and not unit.startswith(_PIECE_START):
                words[-1] = words[-1][0] + text, [*words[-1][1], position]
            elif text:
                words.append((text, [position]))
            inside_word = bool(text) and not alone
        return words
