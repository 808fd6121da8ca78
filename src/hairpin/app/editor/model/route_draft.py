"""`RouteDraft`: a route that is being drawn over a level, with its undo history and its file."""

import math
from itertools import count
from pathlib import Path

import numpy as np

from hairpin.content.level import Level
from hairpin.content.levels.level_file import LevelSpec, save_level_file
from hairpin.content.levels.load import build_level, open_model
from hairpin.content.tracing import polyline
from hairpin.content.track.load import level_options
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

_HANDLE_EVERY = 15.0  # m, along a route that was traced or is a curve
_LIGHT = np.array([-0.45, 0.45, 0.77])
_OUTLIERS = 2  # percent of the vertices at each side, such as those of a vast ground plane


class RouteDraft:
    """`source` is a model, or a level's own file. Methods that are slow change nothing."""

    def __init__(self, source: Path, width: float | None = None, scale: float = 1.0) -> None:
        self.path = source if source.suffix.lower() == ".toml" else _file_beside(source)
        self._source = self.path if self.path.exists() else source
        options = level_options(self._source, width, scale)
        if options is None:
            raise InputError(f"{source} is not a level")
        self.options, self._saved = options, level_options(self._source)
        self._model, self._solid = open_model(options, self._source)
        self._terrain = self._solid.terrain
        self._undone: list[LevelSpec] = []
        self._history: list[LevelSpec] = []
        self._handles: dict[str, Floats] = {}

    @property
    def dirty(self) -> bool:
        return self.options != self._saved

    @property
    def points(self) -> Floats:
        """The route's own rows, or else some along the one that `show` was given for it."""
        found = self._handles.get(repr(self.options), np.zeros((0, 2)))
        return np.array(self.options.route) if self.options.route else found

    @property
    def extent(self) -> Floats:
        """Two corners of the part of the map that matters."""
        vertices = self._solid.ground.mesh_vertices[:, :2]
        return np.percentile(vertices, (_OUTLIERS, 100 - _OUTLIERS), axis=0)

    def build(self, options: LevelSpec) -> Level:
        return build_level(options, self._model, self._solid, self._source)

    def show(self, options: LevelSpec, level: Level) -> None:
        """Give handles to a route that has no points of its own, so that it can be changed."""
        number = max(round(level.length / _HANDLE_EVERY), 8)
        points = level.point(np.linspace(0, level.length, number, endpoint=not level.closed))
        self._handles[repr(options)] = points[::-1] if options.reverse else points

    def picture(self, low: Floats, high: Floats, size: tuple[int, int]) -> bytes:
        """A rectangle of the map from above, as RGBA."""
        rows, columns = np.indices(size[::-1]).reshape(2, -1) + 0.5
        floors = self._terrain.nearest(
            low + (high - low) * np.column_stack([columns / size[0], 1 - rows / size[1]])
        )
        seen, pixels = floors.triangles >= 0, np.zeros((len(rows), 4), np.uint8)
        colours = self._solid.colours(floors.triangles[seen], floors.points[seen])
        light = 0.45 + 0.6 * (floors.normals[seen] @ _LIGHT).clip(0)
        pixels[seen, :3], pixels[seen, 3] = (255 * colours * light[:, None]).clip(0, 255), 255
        return pixels.tobytes()

    def change(self, **settings: object) -> None:
        """One step of the undo history."""
        self._history.append(self.options)
        self.options, self._undone = self.options.changed(**settings), []

    def add(self, xy: Floats, reach: float) -> int:
        """Into the leg that is within `reach` metres, or else at the end. Returns its index."""
        points, index = self.points, len(self.points)
        if len(points) > 1:
            gaps = polyline.project(xy, points[:-1, :2], points[1:, :2])[1]
            index = int(gaps.argmin()) + 1 if gaps.min() < reach else index
        row = self._placed(xy, points[index - 1]) if len(points) else xy
        self.change(**_as_route(np.insert(points, index, row, axis=0)))
        return index

    def begin_move(self) -> None:
        self.change(**_as_route(self.points))

    def move(self, index: int, xy: Floats) -> None:
        """Part of the step that `add` or `begin_move` began."""
        points = self.points
        points[index] = self._placed(xy, points[index])
        self.options = self.options.changed(**_as_route(points))

    def remove(self, index: int) -> None:
        self.change(**_as_route(np.delete(self.points, index, axis=0)))

    def clear(self) -> None:
        """Leave it with no points, and no handles on whatever route the level then finds."""
        self.change(**_as_route(np.zeros((0, 2))))
        self._handles[repr(self.options)] = np.zeros((0, 2))

    def is_shown(self, options: LevelSpec) -> bool:
        return bool(options.route) or repr(options) in self._handles

    def undo(self) -> None:
        if self._history:
            self._undone.append(self.options)
            self.options = self._history.pop()

    def redo(self) -> None:
        if self._undone:
            self._history.append(self.options)
            self.options = self._undone.pop()

    def save(self) -> None:
        save_level_file(self.options, self.path)
        self._saved = self.options

    def _placed(self, xy: Floats, like: Floats) -> Floats:
        """With a z if the other points have one, on the deck that is nearest to `like`'s."""
        if len(like) == 2:
            return xy
        z = float(self._solid.ground.height((*xy, like[2])))
        return np.append(xy, like[2] if math.isnan(z) else z)


def _as_route(points: Floats) -> dict[str, object]:
    return {"route": points.round(2).tolist(), "curve": None, "track": None}


def _file_beside(model: Path) -> Path:
    """The level's file that this model has already, or else a free name for one."""
    for n in count(1):
        path = model.with_name(f"{model.stem}-{n}.toml" if n > 1 else f"{model.stem}.toml")
        options = level_options(path) if path.is_file() else None
        if not path.exists() or (options and Path(options.model).resolve() == model.resolve()):
            break
    return path
