"""What class names and score columns mean."""

from collections.abc import Iterable

SCORE_RANGES = {"mmse": (0, 30), "moca": (0, 30), "cdr": (0, 3), "cdr_sob": (0, 18)}
YEAR_RANGES = {"age": (1, 120), "education": (0, 40)}
SCORES = (*SCORE_RANGES, "fluency")
CONTROL_NAMES = frozenset(
    {"control", "controls", "hc", "cn", "nc", "cc", "ctrl", "healthy", "healthy control", "normal", "td"}
    | {"non-dementia", "non-ad", "negative", "no", "false", "0", "正常", "对照", "對照"}
    | {"nondemented", "non-demented", "no dementia", "unimpaired", "cognitively unimpaired", "cu"}
    | {"healthy controls", "cognitively normal", "normal cognition", "健康", "对照组", "對照組", "正常对照", "正常對照"}
)


def control_class(classes: Iterable[str]) -> str | None:
    """The negative class, where its name shows it."""
    return next((name for name in classes if name in CONTROL_NAMES), None)
