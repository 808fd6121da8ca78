"""What stands on the road and is not a car: props, and walls cut into short pieces."""

import numpy as np

from hairpin.api.bodies.handles import Wall
from hairpin.api.world.world import World
from hairpin.content.level import Barrier, Level
from hairpin.core.drivers.state import ANY_GROUP, BODY
from hairpin.core.math import portable
from hairpin.util.arrays import Floats, Records

_PIECE = 2.0  # m
_MOST_PIECES = 500  # of one straight length of wall


def find_hazards(world: World, track: Level) -> Records:
    """A `BODY` for each prop, which the drivers will locate, and then for each piece of wall."""
    props = world.state.bodies.props.rows
    loose = np.zeros(len(props), BODY)
    loose["half_length"], loose["half_width"] = props["size"][:, :2].T / 2
    loose["group"], loose["mass"], loose["x"] = props["group"], props["mass"], np.inf
    walls: list[Wall | Barrier] = [*world.walls, *track.obstacles]
    pieces = [_pieces(track, wall.points, wall.thickness) for wall in walls]
    hazards = np.concatenate([loose, *pieces]).view(BODY)
    hazards["stretch"] = 1.0
    return hazards


def _pieces(track: Level, corners: Floats, thickness: float) -> Records:
    along = np.append(0.0, np.cumsum(portable.norm(np.diff(corners, axis=0))))
    count = min(int(along[-1] / _PIECE), _MOST_PIECES * len(corners)) + 1
    cuts = np.linspace(0.0, along[-1], count + 1)
    ends = track.locate(np.column_stack([portable.interp(cuts, along, axis) for axis in corners.T]))
    pieces = np.zeros(count, BODY)
    run = np.diff(ends.distance)
    run -= np.round(run / track.length) * track.length * track.closed
    pieces["place"], pieces["reach_along"] = ends.distance[:-1] + run / 2, np.abs(run) / 2
    pieces["offset"] = (ends.offset[:-1] + ends.offset[1:]) / 2
    pieces["reach_across"] = (np.abs(np.diff(ends.offset)) + thickness) / 2
    pieces["reach_along"] += thickness / 2
    pieces["group"], pieces["mass"], pieces["solid"] = ANY_GROUP, np.inf, True
    one_road = np.abs(run) < 4 * cuts[1]  # else its ends lie beside different parts of the track
    return pieces[(ends.on_road[:-1] | ends.on_road[1:]) & one_road]
