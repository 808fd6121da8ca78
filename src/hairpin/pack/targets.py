"""The systems that the core is built for, and the processors that each build holds code for."""

from typing import NamedTuple

from hairpin.util.errors import InputError, brief, suggest

_X86, _ARM, _WASM = "x86_64-linux-gnu", "aarch64-linux-gnu", "wasm32-unknown-emscripten"
# LLVM's triple, processor and features. The x86 levels are those that native/entries.c tests for.
VARIANTS = {
    "sse2": (_X86, "x86-64", ""),
    "avx2": (_X86, "x86-64-v3", ""),
    "avx512": (_X86, "x86-64-v4", "-prefer-256-bit"),
    "neon": (_ARM, "generic", ""),
    "simd128": (_WASM, "generic", "+simd128,+bulk-memory,+nontrapping-fptoint"),
}
_X86_LEVELS = "sse2", "avx2", "avx512"


class Target(NamedTuple):
    name: str
    triple: str  # LLVM's name for the system
    zig: str  # and the linker's
    variants: tuple[str, ...]
    suffix: str  # of a shared library
    wheel_tag: str


TARGETS = {
    target.name: target
    for target in (
        Target("linux-x86_64", _X86, "x86_64-linux-none", _X86_LEVELS, ".so",
               "manylinux2014_x86_64.musllinux_1_1_x86_64"),
        Target("linux-arm64", _ARM, "aarch64-linux-none", ("neon",), ".so",
               "manylinux2014_aarch64.musllinux_1_1_aarch64"),
        Target("windows-x86_64", "x86_64-w64-windows-gnu", "x86_64-windows-gnu", _X86_LEVELS,
               ".dll", "win_amd64"),
        Target("macos-arm64", "arm64-apple-macosx11", "aarch64-macos.11.0", ("neon",), ".dylib",
               "macosx_11_0_arm64"),
        Target("macos-x86_64", "x86_64-apple-macosx10.15", "x86_64-macos.10.15", _X86_LEVELS,
               ".dylib", "macosx_10_15_x86_64"),
        Target("wasm", _WASM, "wasm32-freestanding", ("simd128",), ".wasm",
               "pyemscripten_2026_0_wasm32"),
    )
}  # fmt: skip


def find_target(name: str) -> Target:
    if name not in TARGETS:
        raise InputError(f"the core isn't built for {brief(name)}: {suggest(name, TARGETS)}")
    return TARGETS[name]
