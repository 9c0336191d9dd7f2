"""What a speaker label says by itself about who speaks."""

import difflib
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from cogspeech.corpora.sheet import plain_text

PARTICIPANT, EXAMINER, OTHER = "participant", "examiner", "other"
SHORT = "short"  # the participant's abbreviation or misspelling, unless the file shows otherwise
DOUBTFUL = "doubtful"  # may be the participant or anybody else

_WORDS = {
    PARTICIPANT: "participant par patient subject target_child target_adult interviewee client respondent informant "
    "examinee testee proband probandin patientin participante paciente 患者 病人 病患 被试 被試 受试者 受試者 受测者 "
    "受測者 被试者 被試者 受访者 受訪者 被访者 被訪者 参与者 參與者 个案 個案",
    EXAMINER: "examiner investigator inv interviewer int clinician doctor dr doc physician therapist exp exa "
    "researcher experimenter tester assessor administrator moderator facilitator psychologist neuropsychologist "
    "neurologist slp 医生 醫生 医师 醫師 大夫 主试 主試 施测者 施測者 测试者 測試者 检查者 檢查者 评估者 評估者 研究员 "
    "研究員 研究者 访谈者 訪談者 访员 訪員 采访者 採訪者 治疗师 治療師 心理师 心理師",
    OTHER: "other caregiver carer spouse relative nurse wife husband daughter son mother father sister brother partner "
    "friend companion family interpreter mot fat 家属 家屬 家人 护士 護士 护理师 護理師 照护者 照護者 照顾者 照顧者 "
    "女儿 女兒 儿子 兒子 妻子 丈夫",
}
_ROLE_OF = {word: role for role, words in _WORDS.items() for word in words.split()}
_LETTERS = {
    **dict.fromkeys(("p", "pt", "pp", "ptp", "ppt", "subj", "患"), SHORT),
    **dict.fromkeys(("i", "e", "q", "ex", "iv", "ra", "问", "問", "医", "醫"), EXAMINER),
    **dict.fromkeys(("pat", "child", "chi"), DOUBTFUL),
}
_LONG_NAMES = [word for word, role in _ROLE_OF.items() if role != OTHER and len(word) >= 7]
_ASIDE = re.compile(r"\((?:\w+/[\w/]+|cont\S*)\)")  # (she/her), (cont'd)
_NUMBERED = re.compile(
    r"(?:(?:speaker|spk|talker|person|voice|说话人|說話人|发言人|發言人|讲话人)_?(?:\d+|[a-z])|[a-z]\d+)"
)


def plain_name(label: str) -> str:
    """A label however it was typed, with underscores between its words."""
    return re.sub(r"[\W_]+", "_", _ASIDE.sub("", plain_text(label))).strip("_")


@lru_cache(maxsize=10_000)
def role_of(label: str) -> str:
    """One of the five above, or '' for a label that says nothing, such as a name."""
    name = re.sub(r"_?\d+$", "", plain_name(label))
    if role := _ROLE_OF.get(name) or _LETTERS.get(name):
        return role
    roles = {_ROLE_OF.get(word) for word in re.split(r"[_\d]+", name)} - {None}
    roles |= {role for word, role in _ROLE_OF.items() if not word.isascii() and word in name}
    if OTHER in roles:  # "patient's wife"
        return OTHER
    if len(roles) == 1:
        return roles.pop() or ""
    if not roles and (meant := difflib.get_close_matches(name, _LONG_NAMES, 2, 0.85)):
        if len(misspelt := {_ROLE_OF[word] for word in meant}) > 1 and name.startswith("interv"):
            return DOUBTFUL  # interviewer or interviewee
        return SHORT if PARTICIPANT in misspelt else EXAMINER
    return DOUBTFUL if roles else ""


def qualifier(label: str) -> str:
    """What tells two of one role apart: the 2 of P2, or the B of Patient B; not a remark such as (laughing)."""
    words = re.findall(r"\d+|[^\W\d_]+", plain_name(re.sub(r"\([a-z ]{4,}\)|\bcont['’]?\w*", "", label)))
    return "_".join(word.lstrip("0") for word in words if word not in ("target", "adult") and not role_of(word))


def _told(labels: str) -> frozenset[str]:
    """Commas stand between labels, and also within one such as 'Quill, Ada'."""
    parts = labels.split(",")
    return frozenset(map(plain_name, [*parts, *map(" ".join, pairwise(parts))])) - {""}


@dataclass(frozen=True)
class Cast:
    """The labels that the user has explained, as plain names."""

    participant: frozenset[str]
    examiner: frozenset[str]
    own_id: str  # the id of the person assessed

    @classmethod
    def of(cls, participant: str, examiner: str, own_id: str) -> "Cast":
        return cls(_told(participant), _told(examiner), plain_name(own_id))

    def role(self, label: str) -> str:
        name = plain_name(label)
        if name in self.examiner:
            return EXAMINER
        if name in self.participant:
            return PARTICIPANT
        # An id such as 1 or S2 may only happen to be a diariser's label.
        is_own = name and name == self.own_id and not name.isdigit()
        return PARTICIPANT if is_own and role_of(label) != EXAMINER else role_of(label)

    def is_speaker(self, label: str) -> bool:
        """Whether this can only be a speaker's label, wherever it stands."""
        return bool(self.role(label) or _NUMBERED.fullmatch(plain_name(label)))
