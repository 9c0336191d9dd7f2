"""Numbers, money, decades, clock times and fractions, as people say them."""

import re

NUMBER = re.compile(
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?![\d:])"
    r"|(?<![\d/])(?P<over>[1-9])[/⁄](?P<under>[2-9]|10)(?![\d/])"
    r"|(?P<decade>(?:1\d|20)?\d0)'?s\b"
    r"|(?!(?<=<pause)[123]>)(?:(?P<currency>[$£€¥]) ?)?(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<decimals>\d+))?"
    r"(?P<ordinal>st\b|nd\b|rd\b|th\b)?(?P<percent> ?%(?![a-z]))?(?(currency)(?P<scale> (?:thousand|[mb]illion)\b)?)"
)
_CURRENCIES = {  # the unit, its hundredths, and the unit in Chinese
    "$": ("dollar", "cents", "美元"),
    "£": ("pound", "pence", "英镑"),
    "€": ("euro", "cents", "欧元"),
    "¥": ("yuan", "fen", "元"),
}
_MOST_DIGITS = 12


def _say(number: int, chinese: bool, form: str = "cardinal") -> str:
    if chinese:
        from cn2an import an2cn

        return an2cn(number)
    from num2words import num2words

    return num2words(number, to=form).replace(",", "").replace(" and ", " ")


def _digit_by_digit(digits: str, chinese: bool) -> str:
    return " ".join(_say(int(digit), chinese) for digit in digits)


def _clock(hour: int, minute: int, chinese: bool) -> list[str]:
    hours = [_say(each, chinese) for each in dict.fromkeys([hour, hour % 12 or 12])]
    if chinese:
        minutes = ("零" if minute < 10 else "") + _say(minute, True)
        endings = [f"{minutes}分", minutes, *(["半"] if minute == 30 else [])] if minute else [""]
        return [f"{said}点{ending}" for said in hours for ending in endings]
    endings = [("oh " if minute < 10 else "") + _say(minute, False)] if minute else ["o'clock", ""]
    return [f"{said} {ending}" for said in hours for ending in endings]


def _fraction(over: int, under: int, chinese: bool) -> list[str]:
    if chinese:
        return [f"{_say(under, True)}分之{_say(over, True)}"]
    apart = f"{_say(over, False)} {_say(under, False)}"
    if over >= under:  # a date, or a score
        return [apart]
    part = {2: "half", 4: "quarter"}.get(under) or _say(under, False, "ordinal")
    if over == 1:
        return [f"one {part}", f"a {part}", part, apart]
    return [f"{_say(over, False)} {part}s", apart]


def _decade(digits: str) -> list[str]:
    said = _say(int(digits), False, "year" if len(digits) == 4 else "cardinal")
    return [said[:-1] + "ies" if said.endswith("y") else said + "s"]


def _whole(match: re.Match[str], chinese: bool) -> list[str]:
    digits = match["whole"].replace(",", "")
    if len(digits) > _MOST_DIGITS:
        return [_digit_by_digit(digits, chinese)]
    number, spelled = int(digits), _digit_by_digit(digits, chinese)
    if match["ordinal"]:
        return [_say(number, chinese, "ordinal")]
    one_by_one, cardinal = [spelled, spelled.replace("zero", "oh")], _say(number, chinese)
    is_chinese_year = len(digits) == 4 and match.string[match.end() : match.end() + 2].lstrip().startswith("年")
    if (digits[0] == "0" and len(digits) > 1) or is_chinese_year:
        return [*one_by_one, cardinal]
    if chinese or not 100 < number < 10_000:
        return [cardinal, *one_by_one]
    hundreds, rest = divmod(number, 100)
    in_pairs = f"{_say(hundreds, False)} " + (("oh " if rest < 10 else "") + _say(rest, False) if rest else "hundred")
    with_and = re.sub(r"^(.*(?:hundred|thousand)) (?!.*hundred)", r"\1 and ", cardinal)
    is_year = len(match[0]) == 4 and 1100 <= number < 2100
    return [_say(number, False, "year") if is_year else cardinal, cardinal, with_and, in_pairs, *one_by_one]


def _money(match: re.Match[str], amount: str, decimals: str, chinese: bool) -> list[str]:
    unit, hundredths, in_chinese = _CURRENCIES[match["currency"]]
    if chinese:
        return [f"{amount}{decimals}{in_chinese}", f"{amount}{decimals}块"]
    if unit != "yuan" and (amount != "one" or match["scale"]):
        unit += "s"
    if match["scale"] or len(match["decimals"] or "") != 2:
        return [f"{amount}{decimals}{match['scale'] or ''} {unit}"]
    if not int(match["decimals"]):
        return [f"{amount} {unit}"]
    small = _say(int(match["decimals"]), False)
    if amount == "zero":
        return [f"{small} {hundredths}"]
    return [f"{amount} {unit} {small}", f"{amount} {unit} and {small} {hundredths}", f"{amount} {small}"]


def ways_to_say(match: re.Match[str], chinese: bool) -> list[str]:
    """For a match of `NUMBER`; the usual way comes first."""
    if match["hour"]:
        return _clock(int(match["hour"]), int(match["minute"]), chinese)
    if match["over"]:
        return _fraction(int(match["over"]), int(match["under"]), chinese)
    if match["decade"]:
        return _decade(match["decade"])
    wholes, decimals = _whole(match, chinese), ""
    if match["decimals"]:
        decimals = f" {'点' if chinese else 'point'} {_digit_by_digit(match['decimals'], chinese)}"
    if match["currency"]:
        return [said for amount in wholes for said in _money(match, amount, decimals, chinese)]
    if match["percent"]:
        return [f"百分之{whole}{decimals}" if chinese else f"{whole}{decimals} percent" for whole in wholes]
    halves = [f"{wholes[0]} and a half"] if match["decimals"] == "5" and not chinese else []
    return [whole + decimals for whole in wholes] + halves
