"""Making a track larger, smaller, wider or narrower."""

from typing import Any

from hairpin.content.track.spec import TrackSpec

# The settings that say where something is. Run-off, pit lanes, barriers and props keep their size.
_SPAN, _SHAPE = ("start", "end"), ("outline", "centre", "radius")
_PLACES = {
    "points": ("x", "y", "z", "width", "left", "right"),
    "pit_lane": _SPAN,
    "stretches": _SPAN,
    "kerbs": _SPAN,
    "areas": _SHAPE,
    "patches": _SHAPE,
    "barriers": ("points",),
    "props": ("x", "y", "z"),
}
_OWN_PLACES = ("width", "start", "finish", "sectors", "gates")


def resized(spec: TrackSpec, scale: float, width: float | None) -> dict[str, Any]:
    """The settings with the layout scaled about the origin, then any `width` used throughout."""
    data = spec.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    resize(data, scale, width)
    return data


def resize(data: dict[str, Any], scale: float, width: float | None) -> None:
    """As `resized`, in place, for plain data whose points are tables."""
    _scale(data, _OWN_PLACES, scale)
    for group, fields in _PLACES.items():
        items = data.get(group, [])
        for item in items if isinstance(items, list) else [items]:
            _scale(item, fields, scale)
    if width is not None:
        data["width"] = width
        for point in data["points"]:
            point.update(width=None, left=None, right=None)


def _scale(item: dict[str, Any], fields: tuple[str, ...], scale: float) -> None:
    item.update({field: _times(item[field], scale) for field in fields if field in item})


def _times(value: Any, scale: float) -> Any:
    if isinstance(value, list | tuple):
        return [_times(part, scale) for part in value]
    return None if value is None else value * scale
