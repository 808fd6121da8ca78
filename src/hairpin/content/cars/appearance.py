"""How a car is drawn. The physics never reads it."""

import os
import re
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Literal, TypeAlias

from pydantic import ValidationInfo, field_validator

from hairpin.util.errors import brief
from hairpin.util.settings.fields import Settings, option

Style: TypeAlias = Literal[
    "automatic", "roadster", "coupe", "hatchback", "rally", "formula", "kart", "truck"
]
_LONGEST_PATH = 4096


class Appearance(Settings):
    """How the playground draws it. None of this changes how it drives, or its best laps."""

    style: Style = option("automatic", "Its shape; automatic chooses by size, mass and downforce")
    colour: str | None = option(None, 'Of its paint, as "#rrggbb"; by default each car has its own')
    model: str | None = option(
        None, "A .glb or .gltf file to draw instead, from this file's folder"
    )

    @field_validator("colour")
    @classmethod
    def _is_a_colour(cls, colour: str | None) -> str | None:
        if colour is not None and not re.fullmatch("#[0-9a-fA-F]{6}", colour):
            raise ValueError(f'a colour is written as "#rrggbb", not {brief(colour)}')
        return colour

    @field_validator("model", mode="before")
    @classmethod
    def _find_model(cls, model: object, info: ValidationInfo) -> object:
        """The user's own path becomes absolute. Of anyone else's, only the file's name is kept.

        The context's `folder` is where a relative path starts, or None for data from elsewhere.
        """
        if not isinstance(model, str | os.PathLike):
            return model
        text = str(os.fspath(model))
        name = PureWindowsPath(text).name  # which splits at either kind of slash
        fits = text.isprintable() and len(text) <= _LONGEST_PATH and ":" not in name
        if not fits or not name.lower().endswith((".glb", ".gltf")):
            raise ValueError(f"a model is the path of a .glb or .gltf file, not {brief(text)}")
        folder = (info.context or {}).get("folder", Path())
        if folder is None:
            return name
        path = os.path.expanduser(text.replace("\\", "/"))  # noqa: PTH111 (this one never raises)
        return str((folder / path).absolute().parent.resolve() / name)

    def seen_from(self, folder: Path | None) -> "Appearance":
        """With the model's path as a file in `folder` gives it, or with just its name."""
        if self.model is None or not Path(self.model).is_absolute():
            return self
        path = Path(self.model) if folder else Path(Path(self.model).name)
        if folder:
            with suppress(ValueError):  # on another drive, it stays absolute
                path = Path(os.path.relpath(path, folder.resolve()))
        return self.model_copy(update={"model": path.as_posix()})
