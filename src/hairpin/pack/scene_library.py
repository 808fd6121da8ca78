"""The C library that runs a scene, for any target, and the headers that come from our tables."""

import inspect
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.cars.handle import EFFECT_RANGES
from hairpin.api.scene import image
from hairpin.api.scene.calls import ENTRIES
from hairpin.api.scene.save import Roots, scene_build
from hairpin.api.scene.tables import QUANTITIES, event_values
from hairpin.api.triggers.table import MAX_SIZE
from hairpin.api.triggers.trigger import LEAST_SIZE
from hairpin.api.world.queries import MAX_REACH
from hairpin.core import events, tick, triggers
from hairpin.core.readings import OF_CARS, READINGS
from hairpin.core.rules.state import RACE, TIMING
from hairpin.core.scene import records
from hairpin.jit.sources import PACKAGE
from hairpin.pack.build import NATIVE, Build, entry_list
from hairpin.pack.targets import Target
from hairpin.util.files.read_write import write_file
from hairpin.util.limits import MAX_COORDINATE, MAX_SPEED

SOURCES = sorted((NATIVE / "scene").glob("*.c"))
# A wheel holds them in the package, and a clone beside `src/`.
BINDINGS = (
    PACKAGE / "bindings" if (PACKAGE / "bindings").is_dir() else PACKAGE.parents[1] / "bindings"
)

_ENTRIES = [f"{module}.{name}" for name, module in ENTRIES.items()]
_NAMES = {
    ".so": "libhairpin.so",
    ".dylib": "libhairpin.dylib",
    ".dll": "hairpin.dll",
    ".wasm": "hairpin.wasm",
}
_FLAGS = {
    ".so": ["-dynamic", "-fPIC", "-z", "defs", "-fsoname=libhairpin.so"],
    ".dylib": ["-dynamic", "-fPIC", "-install_name", "@rpath/libhairpin.dylib"],
    ".dll": ["-dynamic", "-fPIC"],
    ".wasm": ["-fno-entry", "-rdynamic", "--export=__heap_base", "-mcpu=generic+bulk_memory"],
}
_RECORDS = {
    "scene_state": records.SCENE,
    "race_header": RACE,
    "timing_header": TIMING,
    "trigger_header": triggers.HEADER,
    "event_header": events.make_buffer(0).header.dtype,
}
_STRUCTS = "info kind car start controls pose prop standing event trigger ray hit"
_SHARED = "MAX_WHEELS EVENT_VALUES EVENTS_LOST STEER_BY_ANGLE HOLD_GEAR AUTOMATIC_GEAR SLAB"
_TICK_FLAGS = "LINE_UP RESCUE MONITOR RULES WHOLE_TICK STOP_AT_END"


class ReadingRow(NamedTuple):
    name: str
    width: int
    unit: str
    doc: str


class SceneTables(NamedTuple):
    """A reading's or an event's number is its place here."""

    readings: list[ReadingRow]
    events: dict[str, list[str]]  # the names of each kind's values


def scene_library(target: Target) -> Path:
    """A shared library; or for WebAssembly, a module that imports nothing."""
    name, flags = _NAMES[target.suffix], _FLAGS[target.suffix]
    return Build().link(target, name, SOURCES, _ENTRIES, flags, _headers())


def write_headers(folder: Path) -> None:
    """Write all that the sources include but don't lie beside, for a tool that checks them."""
    for name, text in (entry_list(_ENTRIES) | _headers()).items():
        write_file(folder / name, text)


def scene_tables() -> SceneTables:
    readings = [
        ReadingRow(name, one.width, one.channel.unit, inspect.getdoc(one.function) or "")
        for name, one in READINGS.items()
    ]
    values = {kind: [value.name for value in event_values(kind)] for kind in events.KINDS}
    return SceneTables(readings, values)


def c_tables() -> str:
    """The text of `hairpin_tables.h`."""
    readings, kinds = scene_tables()
    lines = [f"/* The readings and the kinds of event in the build {scene_build()}. */"]
    lines += ["#ifndef HAIRPIN_TABLES_H", "#define HAIRPIN_TABLES_H", "", "enum hairpin_reading {"]
    for name, width, unit, doc in readings:
        notes = [doc.splitlines()[0], f"In {unit}." * bool(unit), f"{width} numbers." * (width > 1)]
        constant = name.replace(".", "_").upper()
        lines.append(f"    HAIRPIN_READING_{constant}, /* {' '.join(filter(None, notes))} */")
    lines += ["    HAIRPIN_READING_COUNT", "};", "", "enum hairpin_event_kind {"]
    for kind, values in kinds.items():
        lines.append(
            f"    HAIRPIN_EVENT_{kind.upper()}," + f" /* {', '.join(values)} */" * bool(values)
        )
    return "\n".join([*lines, "    HAIRPIN_EVENT_COUNT", "};", "", "#endif", ""])


def _headers() -> dict[str, str]:
    constants = {
        "SCENE_BUILD": f'"{scene_build()}"',
        "SCENE_MAGIC": f'"{image.MAGIC[:-1].decode()}"',
        "ALIGNMENT": image.ALIGNMENT,
        "MAX_IMAGE_BYTES": image.MAX_BYTES,
        "MAX_COORDINATE": MAX_COORDINATE,
        "MAX_SPEED": MAX_SPEED,
        "MAX_REACH": MAX_REACH,
        "LEAST_TRIGGER": LEAST_SIZE,
        "MAX_TRIGGER": MAX_SIZE,
        "EFFECT_RANGES": _braced(*(_braced(low, high) for _, low, high in EFFECT_RANGES)),
        "READING_WIDTHS": _braced(*(one.width for one in READINGS.values())),
        "FIRST_WHEEL_READING": len(OF_CARS),
        "QUANTITY_WIDTHS": _braced(*QUANTITIES.values()),
        **{f"TICK_{name}": getattr(tick, name) for name in _TICK_FLAGS.split()},
    }
    lines = [f"#define {name} {value}" for name, value in constants.items()]
    lines.append(f"enum {_braced(*map(str.upper, ENTRIES))};")
    lines.append(f"typedef struct {{ array {', '.join(Roots._fields)}; }} scene_roots;")
    lines += [_struct(name, dtype) for name, dtype in _RECORDS.items()]
    facts = [f"HAIRPIN_{name} == {getattr(records, name)}" for name in _SHARED.split()]
    facts += [fact for name in _STRUCTS.split() for fact in _layout_facts(name)]
    lines += [f'_Static_assert({fact}, "as in core/scene/records.py");' for fact in facts]
    public = (BINDINGS / "c" / "hairpin.h").read_text(encoding="utf-8")
    return {"hairpin.h": public, "scene_layout.h": "\n".join([*lines, ""])}


def _braced(*values: object) -> str:
    return f"{{{', '.join(map(str, values))}}}"


def _struct(name: str, dtype: np.dtype[Any]) -> str:
    """A record of floats and integers, as C declares it."""
    members = [
        f"{'double' if dtype[field].base.kind == 'f' else 'int64_t'} {field}"
        + "".join(f"[{length}]" for length in dtype[field].shape)
        for field in dtype.names or ()
    ]
    return f"typedef struct {{ {'; '.join(members)}; }} {name};"


def _layout_facts(name: str) -> list[str]:
    """So that a build fails if a struct of hairpin.h and its record come to differ."""
    dtype, struct = getattr(records, name.upper()), f"hairpin_{name}"
    facts = [f"sizeof({struct}) == {dtype.itemsize}"]
    for field, (_, offset) in dtype.fields.items():
        member = (
            f"pose.{field}" if name == "prop" and field in (records.POSE.names or ()) else field
        )
        facts.append(f"offsetof({struct}, {member}) == {offset}")
    return facts
