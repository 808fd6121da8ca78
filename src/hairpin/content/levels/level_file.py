"""A level's own file: the name of its model, and the options that it is loaded with."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from hairpin.content.axes import Axes
from hairpin.content.themes import ThemeName
from hairpin.content.track.spec import (
    MAX_COORDINATE,
    MAX_FEATURES,
    MAX_NAME,
    MAX_POINTS,
    MAX_WIDTH,
    TrackSpec,
)
from hairpin.core.ground.surface import Surface
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.settings.fields import Settings, option, quantity
from hairpin.util.settings.toml_file import (
    comments_in,
    holding,
    parse_toml,
    respelt,
    save_toml,
    with_comments,
)

FORMAT = 1
LEFT_OUT = "none"  # TOML has no None
NARROWEST = 1.0  # m
_NAMES_A_MODEL = re.compile(r"""^[^\S\n]*["']?model["']?[^\S\n]*=""", re.MULTILINE | re.IGNORECASE)

_Coordinate: TypeAlias = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
_Row: TypeAlias = Annotated[tuple[_Coordinate, ...], Field(min_length=2, max_length=3)]


class LevelSpec(Settings):
    """A level, as its file holds it."""

    model: str = Field(min_length=1, description="A .glb, .gltf or .obj file")
    name: str | None = Field(default=None, max_length=MAX_NAME, description="Else the file's")
    closed: bool = option(True, "A lap, or else a stage from one end to the other")
    reverse: bool = option(False, "Drive the other way")
    width: float | None = quantity(None, NARROWEST, MAX_WIDTH, "m", "Else the road's own")
    smooth: bool = option(False, "Blend the mesh's normals, so that wheels don't feel its facets")
    axes: str = option("gltf", "The model's")
    units: float = quantity(1.0, 1e-9, 1e9, "", "How many of the model's units make a metre")
    origin: tuple[float, float, float] = option((0.0, 0.0, 0.0), "Of the world, in the model")
    theme: ThemeName = option("forest", "The sky and the weather that it is drawn in")
    time_of_day: float | None = quantity(None, 0, 24, "h", "Else the theme's usual time")
    curve: str | None = option(None, "The name of a curve in the model, to use as the route")
    route: tuple[_Row, ...] = Field(
        default=(), max_length=MAX_POINTS, description="Rows of x, y and maybe z"
    )
    surfaces: dict[str, str | Surface] = Field(
        default_factory=dict, max_length=MAX_FEATURES, description="By material or object"
    )
    track: TrackSpec | None = option(None, "A track whose road is the route")

    @model_validator(mode="after")
    def _has_one_route(self) -> Self:
        if (self.curve is not None) + bool(self.route) + (self.track is not None) > 1:
            raise ValueError("give only one of curve, route and track")
        if len({len(row) for row in self.route}) > 1:
            raise ValueError("give a z for all of the route's points, or for none")
        return self

    @property
    def model_axes(self) -> Axes:
        return Axes(self.axes, scale=self.units, origin=self.origin)

    @property
    def choices(self) -> Mapping[str, str | Surface | None]:
        return {key: None if one == LEFT_OUT else one for key, one in self.surfaces.items()}

    def changed(self, **changes: Any) -> "LevelSpec":
        return LevelSpec.from_data({**dict(self), **changes})


LEVEL_FILE = Kind("a level's file", holding(LevelSpec.model_fields, FORMAT, needed="model"))


def axes_settings(axes: Axes | str) -> dict[str, Any]:
    """The settings that stand for some axes."""
    axes = axes if isinstance(axes, Axes) else Axes(axes)
    turn = axes.direction(np.eye(3)).T
    spelt = ", ".join("-" * int(row.sum() < 0) + "xyz"[np.abs(row).argmax()] for row in turn)
    is_usual = (turn == Axes("gltf").direction(np.eye(3)).T).all()
    return {
        "axes": "gltf" if is_usual else spelt,
        "units": float(np.abs(axes.vector((1, 0, 0))).max()),
        "origin": tuple(axes.position((0, 0, 0)).tolist()),
    }


def is_level_text(text: str) -> bool:
    """A track's file is TOML too, but names no model."""
    return bool(_NAMES_A_MODEL.search(text))


def read_level_file(text: str, path: PathLike) -> LevelSpec:
    """Its model's path is made absolute."""
    data = parse_toml(text, str(path), kind="level", newest=FORMAT)
    try:
        spec = LevelSpec.from_data(respelt(LevelSpec, _with_curve(data)) | _own_names(data))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return spec.changed(model=str(as_path(path).absolute().parent / spec.model.replace("\\", "/")))


def _with_curve(data: dict[str, Any]) -> dict[str, Any]:
    """Take `route = "name"`, as `load_level` does."""
    return {
        "curve" if key.lower() == "route" and isinstance(value, str) else key: value
        for key, value in data.items()
        if key.lower() != "surfaces"
    }


def _own_names(data: dict[str, Any]) -> dict[str, Any]:
    """Materials' names are the artist's, and are not respelt."""
    return {key.lower(): value for key, value in data.items() if key.lower() == "surfaces"}


def save_level_file(spec: LevelSpec, path: PathLike) -> None:
    """The model is named from the file's folder, so that the two can be moved together."""
    model = Path(spec.model)
    with suppress(ValueError):  # on another drive, it stays absolute
        model = Path(
            os.path.relpath(model.parent.resolve() / model.name, as_path(path).parent.resolve())
        )
    text = _as_toml(spec.changed(model=model.as_posix()))
    save_toml(path, LEVEL_FILE, lambda old: with_comments(text, comments_in(old)))


def _as_toml(spec: LevelSpec) -> str:
    import tomlkit  # here, since most programs never save

    data = spec.model_dump(mode="json", exclude_defaults=True)
    tables: dict[str, Any] = {key: data.pop(key) for key in ("surfaces", "track") if key in data}
    rows = "".join(f"    {row!r},\n" for row in data.pop("route", ()))
    head = tomlkit.dumps({"format": FORMAT, **data}) + (f"route = [\n{rows}]\n" if rows else "")
    return f"{head}\n{tomlkit.dumps(tables)}".rstrip() + "\n"
