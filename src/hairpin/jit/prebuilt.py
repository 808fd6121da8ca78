"""The back end that loads every entry from one library, so that nothing is compiled.

The library lies in `hairpin/prebuilt/`, or in the folder `$HAIRPIN_CORE`, beside a manifest of its
entries' types. `pack/native/python.c` is the other half of this file: it checks a call's arguments
against those types, and turns them into words.
"""

import ctypes
import json
import os
import platform
import struct
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hairpin.jit.interpreted import Code, Interpreter
from hairpin.jit.sources import PACKAGE, core_digest, has_sources
from hairpin.jit.words import Kept
from hairpin.util.errors import InputError

MANIFEST = "core.json"
FLOAT, INTEGER, BOOLEAN, TUPLE, ARRAY = range(5)  # the codes of a type, as in python.c
_PYTHON_FUNCTIONS = (
    "PyBytes_AsString", "PyTuple_Size", "PyTuple_GetItem", "PyTuple_New", "PyTuple_SetItem",
    "PyFloat_AsDouble", "PyFloat_FromDouble", "PyLong_AsLongLong", "PyLong_FromLongLong",
    "PyObject_IsTrue", "PyObject_IsInstance", "PyBool_FromLong", "Py_IncRef",
    "PyErr_Occurred", "PyErr_SetString", "PyEval_SaveThread", "PyEval_RestoreThread",
)  # fmt: skip
_PROCESSORS = {"amd64": "x86_64", "aarch64": "arm64"}
_SYSTEMS = {"win32": "windows", "darwin": "macos"}


def this_target() -> str:
    """This machine, as a build names it: "linux-x86_64", "macos-arm64" or "wasm"."""
    processor = platform.machine().lower()
    system = _SYSTEMS.get(sys.platform, sys.platform)
    return "wasm" if system == "emscripten" else f"{system}-{_PROCESSORS.get(processor, processor)}"


def entry_name(function: Any) -> str:
    return f"{function.__module__}.{function.__name__}"


def symbol_of(entry: str) -> str:
    """An entry's name in C."""
    return entry.removeprefix("hairpin.").replace("._", ".").replace(".", "_")


class _Entry(NamedTuple):
    call: int  # the address of the form that takes words
    code: int  # the address of the form that other entries call
    arguments: list[list[int]]  # the codes of each one's type
    result: list[int]


class Prebuilt(Interpreter):
    """Formulas and stages stay plain Python, and each entry is a function of the library."""

    name = "prebuilt"

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.folder = folder
        self._library = library = ctypes.PyDLL(str(folder / manifest["library"]))
        pointer = ctypes.c_void_p
        functions = [ctypes.cast(ctypes.pythonapi[name], pointer) for name in _PYTHON_FUNCTIONS]
        objects = id(None), id(TypeError), id(np.ndarray), object.__basicsize__
        library.hp_connect.restype = library.hp_entries.restype = pointer
        self._method = library.hp_connect((pointer * (len(functions) + 4))(*functions, *objects))
        addresses = ctypes.cast(library.hp_entries(), ctypes.POINTER(pointer))
        self._entries = {
            name: _Entry(addresses[2 * n], addresses[2 * n + 1], **types)
            for n, (name, types) in enumerate(manifest["entries"].items())
        }
        make = ctypes.PYFUNCTYPE(ctypes.py_object, pointer, ctypes.py_object, pointer)
        self._new_function = make(("PyCFunction_NewEx", ctypes.pythonapi))
        self._entry_of: dict[Code, _Entry] = {}

    def formula(self, function: Code) -> Code:
        return function

    def entry(self, function: Code, purpose: str, by_address: bool) -> Code:
        if (entry := self._entries.get(entry_name(function))) is None:
            raise InputError(
                f"{entry_name(function)} is not in the prebuilt core: set HAIRPIN_CORE=numba"
            )
        code = self._function(entry.call, entry.arguments, entry.result)
        self._entry_of[code] = entry
        return code

    def address_of(self, entry: Any, arguments: tuple[Any, ...]) -> int:
        found = self._entry_of[entry]
        self._function(0, found.arguments, [])(*arguments)
        return found.code

    def bind(self, entry: Any, first: Kept, rest: tuple[Any, ...]) -> Code:
        found, count = self._entry_of[entry], len(first.arguments)
        self._function(0, found.arguments[:count], [])(*first.arguments)
        return self._function(
            found.call, [tuple_codes(found.arguments[count:])], found.result, first
        )

    def _function(
        self, call: int, arguments: list[list[int]], result: list[int], first: Kept | None = None
    ) -> Code:
        """A built-in function that runs `call`. If that is 0, it only checks its arguments."""
        kept = (first.address, first.size) if first else (0, 0)
        numbers = call, *kept, *tuple_codes(arguments), *tuple_codes([result] if result else [])
        plan = struct.pack(f"{len(numbers)}q", *numbers)
        function: Code = self._new_function(self._method, plan, None)
        return function


def tuple_codes(types: list[list[int]]) -> list[int]:
    return [TUPLE, len(types), *(code for one in types for code in one)]


def load_prebuilt(unless_compiling: bool) -> Prebuilt | None:
    """None if there is no library for this machine that was built from these very sources."""
    chosen = os.environ.get("HAIRPIN_CORE", "") if has_sources() else ""
    folder = Path(chosen).absolute() if chosen else PACKAGE / "prebuilt"
    if chosen == "numba" or (unless_compiling and has_sources()):
        return None
    if not (folder / MANIFEST).is_file():
        if chosen or not has_sources():
            raise InputError(f"{folder}: there is no prebuilt core here")
        return None
    manifest = json.loads((folder / MANIFEST).read_bytes())
    is_current = not has_sources() or manifest["sources"] == core_digest()
    return (
        Prebuilt(folder, manifest) if is_current and manifest["target"] == this_target() else None
    )
