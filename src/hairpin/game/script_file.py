"""Running a script's file, to find its hooks and its choices, or the line that is at fault."""

import ast
import inspect
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from hairpin.game.script_choices import CHECKS, Choices
from hairpin.util.errors import InputError, brief
from hairpin.util.user_code.loading import Fault, fault_of, run_file

HOOKS = {
    "on_setup": ("game",),
    "on_step": ("game", "dt"),
    "on_input": ("car", "controls"),
    "on_draw": ("game", "draw"),
    "on_plot": ("game",),
    "on_event": ("game", "event"),
}


class Hook(NamedTuple):
    function: Callable[..., object]
    takes: int  # how many of its arguments it wants
    line: int | None


class Program(NamedTuple):
    hooks: dict[str, Hook]
    choices: Choices
    faults: list[Fault]  # of the hooks and choices that were left out


def load_program(path: Path) -> Program | Fault:
    try:
        names, tree = run_file(path)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return fault_of(path, error)

    lines = _lines_of_names(tree)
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
