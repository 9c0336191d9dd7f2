"""Closed classes of words, for measures and for n-grams of word classes."""

from functools import cache

from cogspeech.base.text import is_han

PRONOUNS = frozenset(
    "i me you he him she her it we us they them this that these those something somebody someone "
    "我 你 您 他 她 它 这 那".split()
)
_FUNCTION_WORDS = PRONOUNS | frozenset(
    "a an the my your his its our their some any no every each all both another other one am is are was were be "
    "been being have has had having do does did done doing will would can could shall should may might must ca wo "
    "gon na got get go going 's 'm 're 've 'd 'll n't not and but or so because then when while if as than though "
    "until after before to of in on at for with from by about into over under up down out off back there here "
    "what who which where why how very just like well oh okay yes yeah "
    "的 了 着 过 在 是 有 不 没 把 被 个 们 就 都 也 还 又 和 跟 吗 呢 吧 啊 得 地 要 会 然 后 "
    "因 为 所 以 什 么".split()
)
_IRREGULAR_PAST = frozenset(
    "ate became began bit blew bought broke brought built came caught chose drank drew drove fell felt flew "
    "forgot found gave grew heard held hid kept knew left lost made meant met paid ran rang rode said sang sat "
    "saw sent shook shot slept spoke stole stood stuck swam taught thought threw told took understood went woke "
    "won wore wrote".split()
)
_ENDINGS = ("ing", "ed", "ly", "ss", "s")


@cache
def word_class(token: str) -> str:
    """A function word, a mark or a pause is its own class."""
    if token in _FUNCTION_WORDS or not token[0].isalpha():
        return token
    if token in _IRREGULAR_PAST:
        return "<past>"
    ending = next((ending for ending in _ENDINGS if token.endswith(ending) and len(token) > len(ending) + 2), "")
    return "<word>" if ending in ("", "ss") or is_han(token) else f"<-{ending}>"
