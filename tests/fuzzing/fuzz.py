"""Fuzz readers and decoders, guided by coverage. It needs `pip install atheris`.

    python tests/fuzzing/fuzz.py FOLDER [TARGET...] [-max_total_time=60 and libFuzzer's other flags]

With no target, it runs each in turn. FOLDER/TARGET keeps the inputs that reached new code, the
first of each kind of fault as `fault-*`, and any `timeout-*`, `oom-*` or `crash-*`.
"""

import multiprocessing
import random
import sys
import traceback
import warnings
from pathlib import Path

import atheris

sys.path[0] = str(Path(__file__).parents[1])

SOURCE = Path(__file__).parents[2] / "src"
COMPILED = [  # Numba can't compile a function that is being traced
    ".".join(file.relative_to(SOURCE).with_suffix("").parts)
    for file in SOURCE.rglob("*.py")
    if "hairpin.jit.decorators" in file.read_text(encoding="utf-8")
]
LIMITS = (
    "-max_total_time=60", "-timeout=20", "-rss_limit_mb=1500", "-malloc_limit_mb=500",
    "-max_len=32768", "-len_control=0",
)  # fmt: skip


def main(folder, *arguments):
    flags = [one for one in arguments if one.startswith("-")]
    # Readers import what they need as they go, so the seeds are fed while imports are traced.
    with atheris.instrument_imports(include=["hairpin"], exclude=COMPILED):
        from fuzzing import files, stores
        from net import fuzz_targets

        known = files.TARGETS | stores.TARGETS | fuzz_targets.TARGETS
        names = [one for one in arguments if one not in flags] or known
        if unknown := set(names) - set(known):
            sys.exit(f"no such target: {', '.join(unknown)}; choose from {', '.join(known)}")
        targets = {Path(folder, name): known[name]() for name in names}
        for place, target in targets.items():
            sow(target, place / "corpus")
    for place, target in targets.items():
        print(f"== {place.name}", file=sys.stderr, flush=True)
        # libFuzzer ends the process that it runs in.
        run = multiprocessing.get_context("fork").Process(target=fuzz, args=(target, place, flags))
        run.start()
        run.join()
    findings = [str(file) for place in targets for file in place.glob("*-*")]
    sys.exit("\n".join(findings) or 0)


def sow(target, corpus):
    corpus.mkdir(parents=True, exist_ok=True)
    for n, seed in enumerate(target.seeds()):
        target.feed(seed)  # whatever must be compiled is, before the clock starts
        (corpus / f"seed-{n}").write_bytes(seed)


def fuzz(target, folder, flags):
    from fuzzing.mutation import altered

    faults = set()
    warnings.simplefilter("error")

    def mutate(data, max_size, seed):
        """Changing bytes mostly breaks the format, so more often change a value within it."""
        if seed % 3 == 0:
            return atheris.Mutate(data, max_size)
        return altered(data, random.Random(seed))[:max_size]

    def feed(data):
        try:
            target.feed(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := f"{type(error).__name__}-{place.name}-{place.lineno}") not in faults:
                faults.add(kind)
                (folder / f"fault-{kind.replace('<', '').replace('>', '')}").write_bytes(data)
                traceback.print_exc()

    arguments = [sys.argv[0], str(folder / "corpus"), f"-artifact_prefix={folder}/"]
    atheris.Setup([*arguments, *LIMITS, *flags], feed, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
