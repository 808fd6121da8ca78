"""The public interface is the list in public_names.txt, and the table of readings.

Programs rely on each line of that list, so a line is never removed. To make a member public, add
its line: the reference then shows it. `UPDATE_NAMES=1` adds new exports, arguments and flags.
"""

import dataclasses
import inspect
import os
import re
import runpy
from pathlib import Path

import griffe
import pytest
import typer

import hairpin as hp
import hairpin.gym
from hairpin.cli.app import app

ROOT = Path(__file__).resolve().parents[1]
LIST = Path(__file__).with_name("public_names.txt")
LISTED = set(LIST.read_text().splitlines())
EXPORTS = {f"hp.{name}": getattr(hp, name) for name in hp.__all__}
EXPORTS |= {f"hp.gym.{name}": getattr(hairpin.gym, name) for name in hairpin.gym.__all__}
HOOKS = runpy.run_path(str(ROOT / "docs/hooks.py"))


@pytest.fixture(scope="module")
def source():
    """The package as the reference sees it, with the attributes that `__init__` sets."""
    extensions = griffe.load_extensions(HOOKS["RuntimeDocstrings"])
    return griffe.load("hairpin", extensions=extensions)


def arguments(name, function):
    """One that may be given by position is listed with its place, which must not change."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name}({place}: {parameter.name})"
        elif parameter.kind is parameter.KEYWORD_ONLY:
            yield f"{name}({parameter.name})"


def listed_members(name, kind, declared):
    """Those of a class's listed members that it still has, with all their arguments."""
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    for member in {*declared, *dir(kind), *(field.name for field in fields)}:
        if f"{name}.{member}" in LISTED:
            yield f"{name}.{member}"
            value = getattr(kind, member, None)
            if inspect.isfunction(value) or inspect.ismethod(value):
                yield from arguments(f"{name}.{member}", value)
    if any(line.startswith(f"{name}(") for line in LISTED):
        yield from arguments(name, kind.__init__)


def python_names(source):
    for name, value in EXPORTS.items():
        yield name
        if inspect.isclass(value):
            yield from listed_members(name, value, source[name.removeprefix("hp.")].all_members)
        elif inspect.isfunction(value):
            yield from arguments(name, value)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"hairpin {name}"
        for parameter in command.params:
            for flag in (*parameter.opts, *parameter.secondary_opts):
                if flag.startswith("-"):
                    yield f"hairpin {name} {flag}"


def test_no_public_name_has_gone_and_each_new_one_is_listed(source):
    present = {*python_names(source), *flags()}
    assert not sorted(LISTED - present), "programs rely on these"
    if os.environ.get("UPDATE_NAMES"):
        LIST.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert not sorted(present - LISTED), "run with UPDATE_NAMES=1"


def test_every_name_that_the_manual_spells_out_is_listed():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    pages.remove(ROOT / "docs/adding-a-part.md")  # it shows a name that its reader adds
    text = " ".join(page.read_text("utf-8") for page in pages)
    assert not sorted(set(re.findall(r"\bhp\.\w+(?:\.\w+)?", text)) - LISTED)


def test_the_reference_has_every_export_once():
    pages = (ROOT / "docs/reference").glob("*.md")
    shown = [path for page in pages for path in HOOKS["DIRECTIVE"].findall(page.read_text("utf-8"))]
    assert sorted(shown) == sorted(name.replace("hp.", "hairpin.") for name in EXPORTS)


def test_every_public_member_has_a_docstring(source):
    missing = []
    for name in (name.removeprefix("hp.") for name in EXPORTS):
        export = source[name]
        missing += [] if export.docstring else [name]
        for member in HOOKS["public_members"](f"hairpin.{name}"):
            if not getattr(export.all_members.get(member), "docstring", None):
                missing.append(f"{name}.{member}")
    assert not missing, " ".join(missing)
