"""Changing one value of an input, whether it is JSON, MessagePack, text or plain numbers."""

import json
import re
import struct
from contextlib import suppress

from msgspec import DecodeError, msgpack

NUMBERS = 0, 1, -1, 2, 7, 31, 199, 1e-30, 1e-3, 0.1, 0.5, 1e3, 9e4, 1e7, -1e8, 1e12, 2**40, 1e38
ODDITIES = *NUMBERS, float("nan"), float("inf"), None, True, "", "%s\x1b", "lap", "car", [], {}
WORDS = (
    "nan", "-inf", "1e308", "-1e308", "1e999", "5e-324", "9" * 400, "9" * 5000, "0x" + "f" * 4000,
    "²", "٣", "true", "null", '""', '"\\u0000"', '"\\ud800"', '"~nobody/x"', "[]", "{}", "[[]]",
    "[{}]", "[" * 2000, "0001-01-01T00:00:00+23:00", "9999-12-31", "1,5", "1:2:3",
)  # fmt: skip
_NUMBER = re.compile(r"-?\d+\.?\d*")
_VALUE = re.compile(r'"[^"\n]*"|\[[^][]*\]|[-\w.:]+')


def altered(value, dice):
    if isinstance(value, bytes):
        return _altered_bytes(value, dice)
    if value and isinstance(value, str) and dice.random() < 0.5:
        return _altered_text(value, dice)
    if not (value and isinstance(value, list | dict)) or dice.random() < 0.05:
        if dice.random() < 0.1:
            return dice.choice((1e308, -1e308, 5e-324, 10**400, "\0", "\ud800"))
        return dice.choice(NUMBERS if dice.random() < 0.7 else ODDITIES)
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := dice.random()) < 0.05:
        del value[key]
    elif chance < 0.1 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = altered(value[key], dice)
    return value


def _altered_bytes(data, dice):
    with suppress(ValueError, TypeError, OverflowError, DecodeError, RecursionError):
        if 0 <= (start := data.find(b'{"')) <= 1:
            return data[:start] + json.dumps(altered(json.loads(data[start:]), dice)).encode()
        return msgpack.encode(altered(msgpack.decode(data), dice))
    with suppress(UnicodeError):
        return _altered_text(data.decode(), dice).encode()
    at = dice.randrange(len(data) + 1)
    return data[:at] + struct.pack("<f", dice.choice(NUMBERS)) + data[at + 4 :]


def _altered_text(text, dice):
    chance = dice.random()
    found = list((_NUMBER if chance < 0.6 else _VALUE).finditer(text))
    if chance > 0.85 or not found:
        lines = text.split("\n")
        at = dice.randrange(len(lines))
        lines[at : at + dice.randrange(3)] = dice.choices(lines, k=dice.randrange(2))
        return "\n".join(lines)
    old = dice.choice(found)
    if chance < 0.2:
        new = float(old[0]) * dice.choice((-1, 0.01, 0.5, 0.999, 2, 100))
    else:
        new = dice.choice(dice.choice((NUMBERS, WORDS, [one[0] for one in found])))
    return f"{text[: old.start()]}{new}{text[old.end() :]}"
