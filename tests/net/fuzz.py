"""Fuzz one of the network's decoders, guided by coverage. It needs `pip install atheris`.

    python tests/net/fuzz.py TARGET FOLDER [-max_total_time=60 and libFuzzer's other flags]

FOLDER keeps the inputs that reached new code, and the first of each kind of fault, as `fault-*`.
Add what it finds to test_fuzzed.py.
"""

import sys
import traceback
import warnings
from pathlib import Path

import atheris

sys.path[0] = str(Path(__file__).parents[1])

# Only plain Python is traced: Numba can't compile a function that has been.
with atheris.instrument_imports(include=["hairpin.net"], enable_loader_override=False):
    from net.fuzz_targets import TARGETS

LIMITS = "-rss_limit_mb=1500", "-malloc_limit_mb=500", "-timeout=20", "-max_len=8192"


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

    atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", *LIMITS, *flags], feed)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
