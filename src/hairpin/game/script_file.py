"""Loading a script's file: its hooks, and its choices such as `TRACK` and `CAR`."""

import ast
import inspect
import os
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from hairpin.api.race.rules import MAX_RACE_CARS
from hairpin.content.cars.loading import load_car, preset_names
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.content.track.load import built_in_tracks, load_track
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.overlay.overlays import read_names
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.limits import MAX_HZ, MIN_HZ
from hairpin.util.user_code.loading import Fault, fault_of, run_file

PANELS = ("tyres", "engine", "drag", "plots", "tuning")


class ChosenCar(NamedTuple):
    spec: CarSpec
    path: Path | None  # of its file, if it has one


class Choices(NamedTuple):
    """None where the script leaves it open."""

    track: Level | None = None
    car: ChosenCar | None = None
    rivals: int | None = None
    laps: int | None = None
    hz: float | None = None
    overlays: tuple[str, ...] | None = None
    panel: str | None = None
    restart: bool | None = None


def _name_or_path(what: str, value: object, folder: Path, built_in: list[str]) -> str | Path:
    if not isinstance(value, str | os.PathLike):
        kind = f"hp.load_{what.lower()}()"
        raise InputError(f"{what} must be a name, a path or from {kind}, not {brief(value)}")
    if isinstance(value, str) and value in built_in:
        return value
    path = folder / Path(value).expanduser()
    if not path.suffix and not path.is_file():
        raise InputError(f"there is no {what} {brief(value)}: {suggest(value, built_in)}")
    return path


def choose_track(value: object, folder: Path) -> Level:
    if isinstance(value, Level):
        return value
    return load_track(_name_or_path("TRACK", value, folder, built_in_tracks()))


def choose_car(value: object, folder: Path) -> ChosenCar:
    if isinstance(value, CarSpec):
        return ChosenCar(value, None)
    source = _name_or_path("CAR", value, folder, preset_names())
    return ChosenCar(load_car(source), source if isinstance(source, Path) else None)


def _overlays(value: object, folder: Path) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple | set) or not all(isinstance(n, str) for n in names):
        raise InputError(f"OVERLAYS must be a list of names, not {brief(value)}")
    return read_names(names)


def _panel(value: object, folder: Path) -> str:
    if not isinstance(value, str) or value not in PANELS:
        raise InputError(f"there is no PANEL {brief(value)}: {suggest(value, PANELS)}")
    return value


def _restart(value: object, folder: Path) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"RESTART must be True or False, not {brief(value)}")
    return value


# Each is given the constant, and the folder that its paths start from.
CHECKS: dict[str, Callable[[object, Path], object]] = {
    "TRACK": choose_track,
    "CAR": choose_car,
    "RIVALS": lambda value, _: checks.whole("RIVALS", value, 0, MAX_RACE_CARS - 1),
    "LAPS": lambda value, _: checks.whole("LAPS", value, 1, MAX_LAPS),
    "HZ": lambda value, _: checks.number("HZ", value, MIN_HZ, MAX_HZ),
    "OVERLAYS": _overlays,
    "PANEL": _panel,
    "RESTART": _restart,
}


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
