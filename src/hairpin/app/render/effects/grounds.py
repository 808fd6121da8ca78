"""What a tyre does to each kind of ground."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.util.arrays import Floats


class Response(NamedTuple):
    mark: tuple[float, float, float, float]  # sRGB, and its opacity in a full slide
    cloud: tuple[float, float, float, float]
    life: float  # s, of a puff of the cloud
    loose: float  # how much of the cloud is raised just by rolling fast
    grit: float  # the share of what is thrown up that is stones or clods, in the mark's colour


_DRY = Response((0.04, 0.04, 0.045, 0.62), (0.93, 0.93, 0.95, 0.4), 2.4, 0.0, 0.0)
_RESPONSES = {
    "wet": Response((0.1, 0.11, 0.13, 0.2), (0.85, 0.9, 0.95, 0.24), 0.8, 0.9, 0.0),
    "gravel": Response((0.36, 0.31, 0.24, 0.55), (0.9, 0.85, 0.74, 0.62), 2.6, 0.55, 0.3),
    "dirt": Response((0.25, 0.17, 0.1, 0.55), (0.78, 0.66, 0.5, 0.62), 2.6, 0.55, 0.3),
    "grass": Response((0.22, 0.21, 0.09, 0.6), (0.55, 0.54, 0.34, 0.16), 1.0, 0.2, 0.6),
    "sand": Response((0.58, 0.48, 0.3, 0.55), (0.96, 0.9, 0.74, 0.6), 1.8, 0.7, 0.2),
    "snow": Response((0.62, 0.68, 0.78, 0.55), (0.98, 0.99, 1.0, 0.6), 1.4, 0.6, 0.2),
    "ice": Response((0.95, 0.98, 1.0, 0.35), (0.95, 0.98, 1.0, 0.08), 0.6, 0.0, 0.0),
}
LONGEST_LIFE = max(response.life for response in (_DRY, *_RESPONSES.values()))


class Responses:
    """A row for each surface. One of the user's own goes by its name: "deep_sand" is sand."""

    def __init__(self, surfaces: Sequence[str]) -> None:
        self.surfaces = surfaces
        rows = [
            next((found for kind, found in _RESPONSES.items() if kind in _words(name)), _DRY)
            for name in surfaces
        ]
        columns: list[Floats] = [np.array(column) for column in zip(*rows, strict=True)]
        self.mark, self.cloud, self.life, self.loose, self.grit = columns


def _words(name: str) -> list[str]:
    return name.lower().replace("_", " ").replace("-", " ").split()
