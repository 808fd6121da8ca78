"""What a level's file marks by name: its route, its start, its triggers and its props."""

import math
import re
from typing import Any

import numpy as np

from hairpin.content.level import LevelTrigger
from hairpin.content.model import Marker, Model
from hairpin.content.track.spec import MAX_FEATURES
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest

_COPY = re.compile(r"\.\d+$")  # Blender's number for a copy
_START = re.compile(r"start([\W_]*(line|finish|grid))?", re.IGNORECASE)
_TRIGGER = re.compile(r"trigger(?:[\W_]+(.*))?", re.IGNORECASE | re.DOTALL)
_PROP = re.compile(r"(?:prop[\W_]+)?(cone|box)", re.IGNORECASE)
_GANTRY = re.compile(r"(?<![a-z])(start|finish)(?![a-z])", re.IGNORECASE)
_SMALLEST, _LARGEST = 0.01, 1000.0  # m, of a trigger
_EVEN = 1.001  # the most that a sphere's three scales differ


def plain_name(name: str) -> str:
    return _COPY.sub("", name.strip())


def find_curve(model: Model, name: str) -> Floats | None:
    """By its exact name, or else whatever its case or its number."""
    alike = [key for key in model.curves if plain_name(key).casefold() == name.casefold()]
    return model.curves.get(name, model.curves[alike[0]] if alike else None)


def need_curve(model: Model, name: str) -> Floats:
    if (curve := find_curve(model, name)) is not None:
        return curve
    advice = "convert it to a mesh, and export with Loose Edges on"
    known = suggest(name, model.curves) if model.curves else f"in Blender, {advice}"
    raise InputError(f"it has no curve called {brief(name)}: {known}")


def find_start(model: Model) -> Marker | None:
    return next((one for one in model.markers if _START.fullmatch(plain_name(one.name))), None)


def find_gantry(model: Model) -> Floats | None:
    """The middle of the foot of an object with "start" or "finish" in its name, as a tile has."""
    for part in model.parts:
        if any(_GANTRY.search(name) for name in (part.name, *part.parents[-1:])):
            low, high = part.vertices.min(axis=0), part.vertices.max(axis=0)
            return np.append((low + high)[:2] / 2, low[2])
    return None


def find_triggers(model: Model) -> tuple[LevelTrigger, ...]:
    named = ((one, _TRIGGER.fullmatch(plain_name(one.name))) for one in model.markers)
    triggers = tuple(_trigger(one, found[1] or "trigger") for one, found in named if found)
    if len(triggers) > MAX_FEATURES:
        raise InputError(f"it has {len(triggers):,} triggers, and the most is {MAX_FEATURES:,}")
    return triggers


def find_props(model: Model, usual_sizes: dict[str, tuple[float, ...]]) -> list[dict[str, Any]]:
    """Their settings, as a track has them. An empty that only holds meshes together is no prop."""
    groups, props = {name for part in model.parts for name in part.parents}, []
    for marker in model.markers:
        if (found := _PROP.fullmatch(plain_name(marker.name))) and marker.name not in groups:
            kind, prop = found[1].lower(), dict(zip("xyz", marker.position.tolist(), strict=True))
            for n, side in enumerate(("length", "width", "height")):
                size = round(usual_sizes[kind][n] * marker.scale[n], 4)
                prop[side] = checks.number(f"the {side} of {brief(marker.name)}", size, 0.05, 20)
            if "mass" in marker.extras:
                prop["mass"] = _property(marker, "mass", None, 0.1, 1e5)
            props.append({"kind": kind, "heading_deg": math.degrees(marker.heading), **prop})
    return props


def _trigger(marker: Marker, name: str) -> LevelTrigger:
    scale, radius, size = marker.scale.round(6), None, None
    shape = marker.extras.get("shape", "sphere" if scale.max() <= _EVEN * scale.min() else "box")
    if shape not in ("sphere", "box"):
        raise InputError(
            f"the shape of {brief(marker.name)} must be sphere or box, not {brief(shape)}"
        )
    if shape == "sphere" or "radius" in marker.extras:
        radius = _property(marker, "radius", scale.max(), _SMALLEST, _LARGEST)
    else:
        label = f"the size of {brief(marker.name)}"
        length, width, height = (checks.number(label, 2 * s, _SMALLEST, _LARGEST) for s in scale)
        size = length, width, height
    x, y, z = marker.position.tolist()
    appeal = _property(marker, "appeal", 0.0, -1, 1)
    return LevelTrigger(name, (x, y, z), radius, size, marker.heading, appeal)


def _property(marker: Marker, name: str, default: object, low: float, high: float) -> float:
    value = marker.extras.get(name, default)
    return checks.number(f"the {name} of {brief(marker.name)}", value, low, high)
