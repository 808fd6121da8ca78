"""Running a script's file, to find its hooks and its choices, or the line that is at fault."""

import ast
import importlib
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from hairpin.base.errors import InputError, brief
from hairpin.base.files import read_text
from hairpin.race.game import showable
from hairpin.race.script_choices import CHECKS, Choices

MAX_BYTES = 1_000_000
HOOKS = {
    "on_setup": ("game",),
    "on_step": ("game", "dt"),
    "on_input": ("car", "controls"),
    "on_draw": ("game", "draw"),
    "on_plot": ("game",),
    "on_event": ("game", "event"),
}
_LONGEST_MESSAGE = 400
_LONGEST_SOURCE = 120
_MODULE = "hairpin_script"


class Fault(NamedTuple):
    """What is wrong with a file of the user's, and where."""

    path: Path
    line: int | None
    message: str
    source: str = ""  # that line's text

    @classmethod
    def at(cls, path: Path, line: int | None, message: str) -> "Fault":
        source = ""
        with suppress(InputError, IndexError):
            source = read_text(path, max_bytes=MAX_BYTES).split("\n")[line - 1] if line else ""
        return cls(path, line, message[:_LONGEST_MESSAGE], source.strip()[:_LONGEST_SOURCE])

    @property
    def place(self) -> str:
        return f"{self.path.name}, line {self.line}" if self.line else self.path.name

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class Hook(NamedTuple):
    function: Callable[..., object]
    takes: int  # how many of its arguments it wants
    line: int | None


class Program(NamedTuple):
    hooks: dict[str, Hook]
    choices: Choices
    faults: list[Fault]  # of the hooks and choices that were left out


def fault_of(path: Path, error: BaseException, line: int | None = None) -> Fault:
    """Blame the last line of the script that the error passed through, or else `line`."""
    for frame, number in traceback.walk_tb(error.__traceback__):
        line = number if frame.f_code.co_filename == str(path) else line
    if isinstance(error, SyntaxError) and error.filename == str(path):
        line, message = error.lineno, f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        message = "a script can't exit the game: to end a run, call game.stop()"
    elif isinstance(error, InputError):
        message = str(error).removeprefix(f"{path}: ")
    else:
        report = traceback.TracebackException.from_exception(error, lookup_lines=False)
        message = " ".join(part.strip() for part in report.format_exception_only())
    return Fault.at(path, line, showable(message))


def load_program(path: Path) -> Program | Fault:
    """The text is compiled afresh each time, so no stale bytecode can stand in for it."""
    module = ModuleType(_MODULE)
    module.__file__ = str(path)
    try:
        tree = ast.parse(read_text(path, max_bytes=MAX_BYTES), str(path))
        with _as_a_module(module, path.parent):
            exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return fault_of(path, error)

    names, lines = vars(module), _lines_of_names(tree)
    hooks, chosen = {}, dict[str, Any]()
    faults = [Fault.at(path, line, message) for line, message in _misspelt_hooks(tree)]
    for name in names.keys() & {*HOOKS, *CHECKS}:
        try:
            if name in HOOKS:
                hooks[name] = Hook(names[name], _count_taken(name, names[name]), lines.get(name))
            else:
                chosen[name.lower()] = CHECKS[name](names[name], path.parent)
        except InputError as error:
            faults.append(fault_of(path, error, lines.get(name)))
    return Program(hooks, Choices(**chosen), sorted(faults, key=lambda fault: fault.line or 0))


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


def _count_taken(name: str, function: Any) -> int:
    """A hook may leave out arguments from the end."""
    arguments = HOOKS[name]
    slow = inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function)
    for count in () if slow else range(len(arguments), -1, -1):
        try:
            inspect.signature(function).bind(*arguments[:count])
        except (TypeError, ValueError):
            continue
        return count
    found = "" if callable(function) else f", not {brief(function)}"
    raise InputError(f"write a plain function, `def {name}({', '.join(arguments)}):`{found}")


def _lines_of_names(tree: ast.Module) -> dict[str, int]:
    """Where each top-level name was last given a value."""
    lines = {}
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            lines[statement.name] = statement.lineno
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                lines[node.id] = node.lineno
    return lines


def _misspelt_hooks(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """A function that nothing uses, and whose name is like a hook's, was meant for one."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} | HOOKS.keys()
    verbs = [hook.removeprefix("on_") for hook in HOOKS]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name not in used:
            prefixed = node.name.lower().startswith("on_")
            verb = node.name.lower().removeprefix("on").strip("_")
            if close := get_close_matches(verb, verbs, n=1, cutoff=0.6 if prefixed else 0.8):
                yield node.lineno, f"{node.name} is not a hook: did you mean 'on_{close[0]}'?"
            elif prefixed:
                yield node.lineno, f"{node.name} is not a hook: choose from {', '.join(HOOKS)}"
