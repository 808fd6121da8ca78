"""Handles on a game's models, HUD items and looping sounds. Each field is checked as it is set."""

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any, ClassVar, TypeAlias

import numpy as np

from hairpin.api.bodies.handles import Prop
from hairpin.game.app import assets
from hairpin.game.app.places import Poses, check_place, moved, pose_of, turned
from hairpin.game.display import (
    ANCHORS,
    BarItem,
    ModelItem,
    PictureItem,
    SoundItem,
    TextItem,
)
from hairpin.game.front_end import MAX_PLAYERS
from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest

Check: TypeAlias = Callable[[str, Any], Any]
_MOST_PIXELS = 10_000
_ids = count(1)


class ResultError(InputError):
    """A game's function has returned, so no traceback leads to it. `place` is its file and line."""

    def __init__(self, message: str, function: object) -> None:
        super().__init__(message)
        code = getattr(function, "__code__", None)
        self.place = (code.co_filename, code.co_firstlineno) if code else ("", 0)


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


def _live(check: Check) -> Check:
    """For a field that may be a function, which is called in each frame."""

    def check_field(name: str, value: Any) -> object:
        if not callable(value):
            return check(name, value)
        return partial(_checked_result, name, assets.callback(name, value), check, value)

    return check_field


def _checked_result(name: str, call: Callable[[], object], check: Check, source: object) -> object:
    result = call()
    try:
        return check(name, result)
    except InputError as error:
        raise ResultError(str(error), source) from None


def _numbers(width: int, low: float, high: float) -> Check:
    """One number serves for all."""

    def check(name: str, value: object) -> tuple[float, ...]:
        given = checks.numbers(name, value)
        if given.shape not in ((), (width,)):
            raise InputError(f"{name} must be one number or {width}, not {brief(value)}")
        return tuple(checks.number(name, number, low, high) for number in np.resize(given, width))

    return check


def _share(name: str, value: object) -> float:
    return min(max(checks.number(name, value), 0.0), 1.0)


def _anchor(name: str, value: object) -> str:
    return assets.check_one_of(name, "centre" if value == "center" else value, tuple(ANCHORS))


class Handle:
    """`fields` is replaced and never changed, so that keeping it keeps the item as it was."""

    CHECKS: ClassVar[dict[str, Check]]
    fields: dict[str, Any]

    def __init__(self, **fields: object) -> None:
        self.fields = {name: self.CHECKS[name](name, value) for name, value in fields.items()}

    def __getattr__(self, name: str) -> Any:
        if name not in self.CHECKS:
            raise AttributeError(self._no_such(name))
        return self.fields[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "fields":
            super().__setattr__(name, value)
        elif name in self.CHECKS:
            self.fields = self.fields | {name: self.CHECKS[name](name, value)}
        else:
            raise InputError(self._no_such(name))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {brief(next(iter(self.fields.values())))}>"

    def _no_such(self, name: str) -> str:
        return f"a {type(self).__name__} has no {brief(name)}: {suggest(name, self.CHECKS)}"


class ModelHandle(Handle):
    CHECKS: ClassVar = {
        "path": assets.check_model,
        "at": check_place,
        "offset": assets.check_vector,
        "heading": checks.number,
        "scale": _numbers(3, 0, 1e6),
        "spin": partial(checks.number, low=-1e3, high=1e3),
        "colour": assets.check_colour,
        "visible": assets.check_flag,
    }

    def __init__(self, **fields: object) -> None:
        super().__init__(**fields)
        self.fields = self.fields | {"id": next(_ids)}

    def item(self, poses: Poses) -> ModelItem | None:
        fields = self.fields
        if not fields["visible"] or (pose := poses.of(fields["at"])) is None:
            return None
        position = moved(*pose, fields["offset"])
        orientation = turned(pose[1], fields["heading"] + fields["spin"] * poses.time)
        replaces = pose[0] if isinstance(fields["at"], Prop) else None
        looks = fields["scale"], fields["colour"]
        return ModelItem(fields["path"], position, orientation, *looks, replaces=replaces)


class HudHandle(Handle):
    """Its first field is what it shows. That may be a function, and None shows nothing."""

    ITEM: ClassVar[Callable[..., TextItem | PictureItem | BarItem]]
    CONTENT: ClassVar[tuple[str, Check]]
    CHECKS: ClassVar[dict[str, Check]] = {
        "anchor": _anchor,
        "offset": _numbers(2, -_MOST_PIXELS, _MOST_PIXELS),
        "size": _numbers(2, 1, _MOST_PIXELS),
        "colour": assets.check_colour,
        "player": _optional(partial(checks.whole, low=0, high=MAX_PLAYERS - 1)),
        "visible": assets.check_flag,
    }

    def __init_subclass__(cls) -> None:
        name, check = cls.CONTENT
        cls.CHECKS = HudHandle.CHECKS | cls.CHECKS | {name: _live(_optional(check))}

    def item(self) -> TextItem | PictureItem | BarItem | None:
        fields, name = dict(self.fields), self.CONTENT[0]
        if not fields.pop("visible"):
            return None
        if callable(function := fields[name]):
            fields[name] = function()
        return None if fields[name] is None else type(self).ITEM(**fields)


class TextHandle(HudHandle):
    ITEM, CONTENT = TextItem, ("text", assets.check_text)
    CHECKS: ClassVar = {"size": partial(checks.number, low=4, high=720)}


class PictureHandle(HudHandle):
    ITEM, CONTENT = PictureItem, ("path", assets.check_picture)


class BarHandle(HudHandle):
    ITEM, CONTENT = BarItem, ("value", _share)
    CHECKS: ClassVar = {"background": assets.check_colour}


class SoundHandle(Handle):
    CHECKS: ClassVar = {
        "path": assets.check_sound,
        "at": _optional(check_place),
        "volume": partial(checks.number, low=0, high=4),
        "pitch": partial(checks.number, low=0.1, high=10),
    }

    def __init__(self, **fields: object) -> None:
        super().__init__(**fields)
        self.fields = self.fields | {"id": next(_ids)}

    def item(self, *, loop: bool) -> SoundItem:
        pose = None if self.at is None else pose_of(self.at)
        position = pose[0] if pose else None
        return SoundItem(self.fields["id"], self.path, position, self.volume, self.pitch, loop)
