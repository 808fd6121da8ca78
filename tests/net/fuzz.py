"""Fuzz one of the network's decoders, guided by coverage. It needs `pip install atheris`.

    python tests/net/fuzz.py TARGET FOLDER [-max_total_time=60 and libFuzzer's other flags]

FOLDER keeps the inputs that reached new code, and the first of each kind of fault, as `fault-*`.
Add what it finds to test_fuzzed.py.
"""

import json
import random
import struct
import sys
import traceback
import warnings
from pathlib import Path

import atheris
from msgspec import DecodeError, msgpack

sys.path[0] = str(Path(__file__).parents[1])

SOURCE = Path(__file__).parents[2] / "src"
COMPILED = [  # Numba can't compile a function that is being traced
    ".".join(file.relative_to(SOURCE).with_suffix("").parts)
    for file in SOURCE.rglob("*.py")
    if "hairpin.base.compiler" in file.read_text(encoding="utf-8")
]
with atheris.instrument_imports(include=["hairpin"], exclude=COMPILED):
    from net.fuzz_targets import TARGETS

LIMITS = "-rss_limit_mb=1500", "-malloc_limit_mb=500", "-timeout=20", "-max_len=8192"
NUMBERS = 0, 1, -1, 2, 7, 31, 199, 1e-30, 1e-3, 0.1, 0.5, 1e3, 9e4, 1e7, -1e8, 1e12, 2**40, 1e38
ODDITIES = *NUMBERS, float("nan"), float("inf"), None, True, "", "%s\x1b", "lap", "car", [], {}


def mutate(data, max_size, seed):
    """Changing bytes mostly breaks the format, so half the time change a value within it."""
    dice = random.Random(seed)
    return atheris.Mutate(data, max_size) if seed % 2 else altered(data, dice)[:max_size]


def altered(value, dice):
    if isinstance(value, bytes):
        return altered_bytes(value, dice)
    if not (value and isinstance(value, list | dict)) or dice.random() < 0.05:
        return dice.choice(NUMBERS if dice.random() < 0.7 else ODDITIES)
    key = dice.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if (chance := dice.random()) < 0.05:
        del value[key]
    elif chance < 0.1 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = altered(value[key], dice)
    return value


def altered_bytes(data, dice):
    try:
        if 0 <= (start := data.find(b'{"')) <= 1:
            return data[:start] + json.dumps(altered(json.loads(data[start:]), dice)).encode()
        return msgpack.encode(altered(msgpack.decode(data), dice))
    except (ValueError, TypeError, DecodeError, RecursionError):
        at = dice.randrange(len(data) + 1)
        return data[:at] + struct.pack("<f", dice.choice(NUMBERS)) + data[at + 4 :]


def main(name, folder, *flags):
    target, folder, faults = TARGETS[name](), Path(folder), set()
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    for n, seed in enumerate(target.seeds()):
        target.feed(seed)  # whatever must be compiled is, before the clock starts
        (corpus / f"seed-{n}").write_bytes(seed)
    warnings.simplefilter("error")

    def feed(data):
        try:
            target.feed(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__}-{place.name}-{place.lineno}") not in faults:
                faults.add(kind)
                (folder / f"fault-{kind.replace('<', '').replace('>', '')}").write_bytes(data)
                traceback.print_exc()

    arguments = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", *LIMITS, *flags]
    atheris.Setup(arguments, feed, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
