"""Every public name, argument and flag, against the list in public_names.txt.

Programs rely on each line of that list, so a line is never removed. `UPDATE_NAMES=1` adds new ones.
"""

import dataclasses
import inspect
import os
from pathlib import Path

import typer
from pydantic import BaseModel

import hairpin as hp
from hairpin.cli.app import app

LISTED = Path(__file__).with_name("public_names.txt")


def arguments(name, function):
    """One that may be given by position is listed with its place, which must not change."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name}({place}: {parameter.name})"
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name})"


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("hairpin")]
    found = {member for base in ours for member in (*vars(base), *inspect.get_annotations(base))}
    if dataclasses.is_dataclass(kind):
        found |= {field.name for field in dataclasses.fields(kind)}
    for member in found:
        if not member.startswith(("_", "model_")):
            yield f"{name}.{member}"
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from arguments(f"{name}.{member}", value)
    if "__init__" in found and not issubclass(kind, BaseModel):
        yield from arguments(name, kind.__init__)


def python_names():
    for name in hp.__all__:
        value = getattr(hp, name)
        yield f"hp.{name}"
        if inspect.isclass(value):
            yield from members(f"hp.{name}", value)
        elif inspect.isfunction(value):
            yield from arguments(f"hp.{name}", value)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"hairpin {name}"
        for parameter in command.params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                if flag.startswith("-"):
                    yield f"hairpin {name} {flag}"


def test_no_public_name_has_gone_and_each_new_one_is_listed():
    present, listed = {*python_names(), *flags()}, set(LISTED.read_text().splitlines())
    assert not sorted(listed - present), "programs rely on these"
    if os.environ.get("UPDATE_NAMES"):
        LISTED.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert not sorted(present - listed), "make these private, or run with UPDATE_NAMES=1"
