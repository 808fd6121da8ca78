"""`MeshLevel`: a level whose ground is a mesh that was made elsewhere."""

import copy
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hairpin.content.export.save import save_track, track_kind
from hairpin.content.geometry import make_geometry
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier, Level
from hairpin.content.levels.level_file import LevelSpec, save_level_file
from hairpin.content.route import NARROW, Route, with_widths
from hairpin.content.track.spec import TrackSpec
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Output, check_outputs
from hairpin.util.files.read_write import PathLike, as_path


class MeshLevel(Level):
    """A route on a mesh. `clear` has the widths of `clear_road`, for each sample of the route."""

    options: LevelSpec | None = None  # that load it again, if its model is a file here

    def __init__(
        self,
        spec: TrackSpec,
        ground: Ground,
        *,
        clear: Floats | None = None,
        barriers: Sequence[Barrier] | None = None,
    ) -> None:
        if barriers is None:
            barriers = [
                Barrier(ground.drape(np.array(one.points)), one.height, one.thickness)
                for one in spec.barriers
            ]
        super().__init__(make_geometry(spec, ground, barriers), Route(spec, ground, clear))
        self.clear = clear

    @cached_property
    def clear_road(self) -> Level:
        if self.clear is None:
            return self
        route = copy.copy(self.route)
        route.centre_line = with_widths(route.centre_line, self.clear)
        level = Level(self.geometry, route)
        level.may_be_cached = self.may_be_cached
        return level

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found, road = super().warnings, self.clear_road
        if road.min_width < min(NARROW, self.min_width):
            distance = np.linspace(0, self.length, int(2 * self.length))
            at = distance[np.add(*road.widths(distance)).argmin()]
            x, y, _ = self.point(at)
            place = f"at {at:.0f} m (x = {x:.0f}, y = {y:.0f})"
            found += (f"{place} only {road.min_width:.1f} m of the road is clear",)
        return found

    def save(self, path: PathLike) -> None:
        if as_path(path).suffix.lower() != ".toml":
            inputs = [self.options.model] if self.options else []
            check_outputs({"saving": Output(path, track_kind(path))}, inputs)
            save_track(self, path)
        elif self.options is None:
            raise InputError(
                f"{path}: a level's file names its model, and this level came with a replay or "
                "from a server"
            )
        else:
            save_level_file(self.options.changed(name=self.name), path)
