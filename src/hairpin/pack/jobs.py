"""The slow steps of a build. Each runs in a process of its own, from one file to the next."""

import gc
import json
import sys
from pathlib import Path

from hairpin.jit.compiler import ahead_of_time
from hairpin.pack.targets import TARGETS, VARIANTS
from hairpin.util.files.read_write import write_file


def record(result: Path) -> None:
    """Write the bitcode of every entry, and beside it their types."""
    recorder = ahead_of_time.Recorder()
    from hairpin.pack.exercise import call_every_entry  # from here on, all that compiles is kept

    call_every_entry()
    bitcode, entries = recorder.finish()
    write_file(result.with_suffix(".json"), json.dumps(entries).encode())
    write_file(result, bitcode)


def optimise(result: Path, source: str, variant: str) -> None:
    processor = ahead_of_time.Processor(*VARIANTS[variant])
    write_file(result, ahead_of_time.optimise(Path(source).read_bytes(), processor, variant))


def emit(result: Path, source: str, variant: str, target: str) -> None:
    processor, triple = ahead_of_time.Processor(*VARIANTS[variant]), TARGETS[target].triple
    write_file(result, ahead_of_time.emit_object(Path(source).read_bytes(), processor, triple))


if __name__ == "__main__":
    gc.disable()  # it would search the compiler's millions of objects again and again
    job, result, *arguments = sys.argv[1:]
    globals()[job](Path(result), *arguments)
