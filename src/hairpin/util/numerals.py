"""Numbers as people write them: with either decimal mark, and with thousands grouped."""

import re
from collections.abc import Collection

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPINGS = {".": "[,'’ \u00a0\u202f]", ",": "[.'’ \u00a0\u202f]"}


def read_number(text: str, mark: str = ".") -> float | None:
    """Read a number whose decimal mark is `mark`, or return None if it isn't one.

    >>> read_number("1,250.5"), read_number("1.250,5", ","), read_number("1,25")
    (1250.5, 1250.5, None)
    """
    if mark == "." and _NUMBER.fullmatch(text):
        return float(text)
    text, grouping = text.replace("−", "-").replace("–", "-"), _GROUPINGS[mark]
    if re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{mark}]\d*)?", text):
        text = re.sub(grouping, "", text)
    if mark == "," and "." in text:
        return None
    text = text.replace(mark, ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def decimal_mark(texts: Collection[str]) -> str | None:
    """The mark under which more of these are numbers, or None if they read either way.

    >>> decimal_mark(["1,250", "7,5"]), decimal_mark(["1,250", "7.5"]), decimal_mark(["1,250"])
    (',', '.', None)
    """
    if not any("," in text for text in texts):
        return "."
    point, comma = (sum(read_number(text, mark) is not None for text in texts) for mark in ".,")
    return None if point == comma else "." if point > comma else ","
