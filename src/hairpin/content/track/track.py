"""`Track`: a level that bakes its ground, barriers and looks from a road's settings."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.bake.cache import cached_geometry
from hairpin.content.caches import baking
from hairpin.content.export.map import write_svg
from hairpin.content.export.save import save_track
from hairpin.content.geometry import APRON, named_surfaces
from hairpin.content.level import Geometry, Level, Looks
from hairpin.content.route import Route
from hairpin.content.track.spec import MAX_POINTS, TrackSpec
from hairpin.core.ground.surface import Surface
from hairpin.util import checks
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike
from hairpin.util.settings.dotted_paths import with_changes

if TYPE_CHECKING:
    from hairpin.content.bake.baker import Baker


class Track(Level):
    """A race track. Make one with `from_points` or `load_track`; it never changes.

    A place is a *distance* along the centre line from the start line, and an *offset* to its left.
    Both are measured on the map. Methods take one place or arrays of them.

    >>> track = Track.from_points([(0, 0), (50, 0), (100, 0)], width=8, closed=False)
    >>> track.point(30.0, offset=2.0).round(3).tolist()
    [30.0, 2.0, 0.0]
    """

    is_baked = True
    apron = APRON

    def __init__(self, spec: TrackSpec) -> None:
        if not isinstance(spec, TrackSpec):
            raise InputError("make a track with Track.from_points(points) or load_track(path)")
        self._route = Route(spec)

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        width: ArrayLike = 12.0,
        closed: bool = True,
        *,
        banking: ArrayLike = 0.0,
        **settings: Any,
    ) -> "Track":
        """A smooth road through rows of `(x, y)` or `(x, y, z)`, starting at the first.

        `width` is one number, one for each point, or a row of `(left, right)` for each. `banking`
        is one angle or one for each point; positive raises the left edge. Anything else that a
        track file can say may be given by name, such as `gate_spacing=10`.
        """
        return cls(spec_from_points(points, width, closed, banking, settings))

    def change(self, changes: Mapping[str, Any]) -> "Track":
        """A copy with some settings changed, such as `{"reverse": True, "runoff.width": 5}`."""
        data = with_changes(self.spec.model_dump(mode="json"), changes, {})
        return Track(TrackSpec.from_data(data))

    @property
    def spec(self) -> TrackSpec:
        """The track's settings, as its file holds them."""
        return self.route.spec

    def save(self, path: PathLike) -> None:
        """Write the track, in the form that the file's name ends in.

        `.toml` loads as exactly this track, and `.csv` as its road. `.glb` and `.gltf` are a 3D
        model of the baked track, and `.svg` is a map. Only a file of the same kind is replaced,
        and a `.toml` file keeps its comments.
        """
        save_track(self, path)

    @cached_property
    def geometry(self) -> Geometry:  # type: ignore[override]
        return cached_geometry(self.route, lambda: self._baker)

    @cached_property
    def looks(self) -> Looks:
        return self._baker.looks()

    @cached_property
    def _baker(self) -> "Baker":
        with baking(f"the track {self.name!r}"):
            from hairpin.content.bake.baker import Baker

        return Baker(self.route)

    @property
    def fence_height(self) -> float:
        return self.spec.runoff.barrier_height

    @property
    def road_surface(self) -> Surface | None:
        spec = self.spec
        painted = spec.patches or any(stretch.surface for stretch in spec.stretches)
        return None if painted else named_surfaces(spec, [spec.surface])[0]

    def _repr_svg_(self) -> str:
        """For a notebook."""
        return write_svg(self)


def spec_from_points(
    points: ArrayLike, width: ArrayLike, closed: bool, banking: ArrayLike, settings: dict[str, Any]
) -> TrackSpec:
    """The settings for the arguments of `Track.from_points`."""
    places = checks.numbers("points", points)
    if places.ndim != 2 or places.shape[1] not in (2, 3) or len(places) > MAX_POINTS:
        raise InputError(
            f"points must be 3 to {MAX_POINTS:,} rows of (x, y) or (x, y, z), "
            f"not an array of shape {places.shape}"
        )
    columns = dict(zip("xyz", places.T, strict=False))
    widths = checks.numbers("width", width)
    if widths.ndim == 0:
        settings["width"] = float(widths)
    elif widths.ndim == 1:
        columns["width"] = checks.each("width", widths, len(places))
    else:
        columns["left"], columns["right"] = checks.each("width", widths, len(places), 2).T
    columns["banking_deg"] = np.degrees(checks.each("banking", banking, len(places)))
    table = np.column_stack(list(columns.values())).tolist()
    rows = [dict(zip(columns, row, strict=True)) for row in table]
    return TrackSpec.from_data({**settings, "closed": closed, "points": rows})
