"""A level from a mesh and a centre line."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.geometry import make_geometry
from hairpin.content.ground import Ground
from hairpin.content.level import Barrier, Level
from hairpin.content.route import Route
from hairpin.content.track.track import spec_from_points
from hairpin.util import checks
from hairpin.util.errors import InputError, brief


def mesh_level(
    mesh: Ground, points: ArrayLike, width: ArrayLike = 12.0, closed: bool = True, **settings: Any
) -> Level:
    """Race on a mesh, along a smooth line through rows of `(x, y)` or `(x, y, z)`.

    A z only chooses a deck, which is otherwise the highest. The other arguments are those of
    `Track.from_points`: gates, sectors, a pit lane, barriers and props all apply.
    """
    if not isinstance(mesh, Ground) or not len(mesh.mesh_triangles):
        raise InputError(f"a route needs a Ground of triangles to lie on, not {brief(mesh)}")
    places = checks.numbers("points", points)
    if places.ndim == 2 and places.shape[1] == 2:
        places = np.column_stack([places, mesh.height(places)])
        for x, y, _ in places[np.isnan(places[:, 2])][:1]:
            raise InputError(f"there is no ground under the route's point at ({x:g}, {y:g})")
    spec = spec_from_points(places, width, closed, 0.0, {"name": "level", **settings})
    barriers = [
        Barrier(mesh.drape(np.array(one.points)), one.height, one.thickness)
        for one in spec.barriers
    ]
    return Level(make_geometry(spec, mesh, barriers), Route(spec, mesh))
