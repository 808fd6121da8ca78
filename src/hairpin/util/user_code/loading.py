"""Running a user's Python file, and finding the line that is at fault."""

import ast
import importlib
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from hairpin.util.errors import InputError
from hairpin.util.files.read_write import read_text, text_if_readable
from hairpin.util.user_code.hints import Cause, find_cause, refuse_xor_as_power

MAX_BYTES = 1_000_000
_LONGEST_MESSAGE = 400
_LONGEST_SOURCE = 120
_MODULE = "hairpin_script"


class Fault(NamedTuple):
    """What is wrong with a file of the user's, and where."""

    path: Path
    line: int | None
    message: str
    source: str = ""  # that line's text
    hint: str = ""  # how to mend it

    @classmethod
    def at(cls, path: Path, line: int | None, message: str, hint: str = "") -> "Fault":
        source = ""
        with suppress(IndexError):
            source = (
                (text_if_readable(path, MAX_BYTES) or "").split("\n")[line - 1].strip()
                if line
                else ""
            )
        return cls(path, line, message[:_LONGEST_MESSAGE], source[:_LONGEST_SOURCE], hint)

    @property
    def place(self) -> str:
        return f"{self.path.name}, line {self.line}" if self.line else self.path.name

    def __str__(self) -> str:
        told = f"{self.place}: {self.message}"
        return f"{told.rstrip('.')}. Hint: {self.hint}" if self.hint else told


def showable(text: str) -> str:
    """Half a surrogate pair is legal in a string, but a window can't draw it."""
    return text.encode(errors="replace").decode()


def fault_of(path: Path, error: BaseException, line: int | None = None) -> Fault:
    """Blame the last line of the script that the error passed through, or else `line`.

    If the error there came from a mistyped constant, blame that constant's line.
    """
    names: dict[str, Any] = {}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == str(path):
            line, names = number, frame.f_globals
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line, message = error.lineno, f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        message = "a script can't exit the game: to end a run, call game.stop()"
    elif isinstance(error, InputError):
        message = str(error).removeprefix(f"{path}: ")
    else:
        report = traceback.TracebackException.from_exception(error, lookup_lines=False)
        message = " ".join(part.strip() for part in report.format_exception_only())
    cause = find_cause(error, Cause(line, message), text_if_readable(path, MAX_BYTES) or "", names)
    return Fault.at(path, cause.line, showable(cause.message), cause.hint)


def run_file(path: Path) -> tuple[dict[str, Any], ast.Module]:
    """Its names and its syntax. It is compiled afresh, so no stale bytecode can stand in for it."""
    module = ModuleType(_MODULE)
    module.__file__ = str(path)
    tree = ast.parse(read_text(path, max_bytes=MAX_BYTES), str(path))
    refuse_xor_as_power(tree, str(path))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* not callable")  # of `2(5)`, which gets a better hint
        # Even under `python -O`, a script's asserts check its constants.
        code = compile(tree, str(path), "exec", dont_inherit=True, optimize=0)
    with _as_a_module(module, path.parent):
        exec(code, vars(module))
    return vars(module), tree


@contextmanager
def _as_a_module(module: ModuleType, folder: Path) -> Iterator[None]:
    """Let it import its neighbours, as `python` would. Dataclasses look for it in `sys.modules`."""
    sys.modules[_MODULE] = module
    sys.path.append(str(folder))
    importlib.invalidate_caches()  # a neighbour may be new
    known = set(sys.modules)
    try:
        yield
    finally:
        # Forget the neighbours, so that a reload reads them again, and another script its own.
        for name in sys.modules.keys() - known:
            if getattr(sys.modules[name], "__file__", None) == str(folder / f"{name}.py"):
                del sys.modules[name]
        if str(folder) in sys.path:
            sys.path.remove(str(folder))
