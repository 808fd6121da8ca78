"""Makes the rows of new props and platforms, and finds what bodies are to stand on."""

from collections.abc import Sequence

import numpy as np

from hairpin.api.bodies.handles import centre_height
from hairpin.api.bodies.tables import MAX_GROUP, PLATFORMS, PROPS
from hairpin.content.ground import Ground
from hairpin.core.collision.records import BOX, CONE
from hairpin.core.math.rotations import normalised, upright_orientation
from hairpin.core.math.scalar import sin_cos
from hairpin.core.vehicle.spawn import find_platforms
from hairpin.core.vehicle.wheels.platform import NO_PLATFORM
from hairpin.util import checks
from hairpin.util.arrays import Floats, Ints, Records
from hairpin.util.errors import InputError, brief, suggest
from hairpin.util.limits import MAX_COORDINATE

_UP = np.array([0.0, 0.0, 1.0])
_SHAPES = {"box": BOX, "cone": CONE}
PROP_FRICTION, PROP_RESTITUTION = 0.7, 0.3
_ON_THE_GROUND = 0.05  # m: a prop that is put lower than this is stood on the ground

PropPlan = tuple[str, object, object, object, object]  # kind, position, heading, size and mass


def prop_rows(ground: Ground, platforms: Records, plans: Sequence[PropPlan], group: int) -> Records:
    """Each stands on the ground at its (x, y); or, given a higher z, starts level there."""
    rows = np.zeros(len(plans), PROPS.dtype)
    rows["id"], rows["group"] = np.arange(len(plans)), checks.whole("group", group, 0, MAX_GROUP)
    rows["friction"], rows["restitution"] = PROP_FRICTION, PROP_RESTITUTION
    for row, (kind, position, heading, size, mass) in zip(rows, plans, strict=True):
        row["shape"], row["mass"] = _SHAPES[kind], checks.number("mass", mass)
        row["size"] = checks.each("size", size, 1, 3)
        base, up = _support(ground, platforms, _point(position))
        row["position"] = row["previous_position"] = base + up * centre_height(row)
        row["orientation"] = row["previous_orientation"] = _facing(heading, up)
    return rows


def platform_row(
    ground: Ground,
    position: object,
    size: object,
    heading: object,
    motion: tuple[object, object],
    surface: object,
) -> Records:
    row, top = np.zeros(1, PLATFORMS.dtype), _point(position)
    row["size"] = checks.each("size", size, 1, 3)
    if len(top) == 2:
        top = np.append(top, np.nan_to_num(ground.height(top)) + row["size"][0, 2])
    row["position"] = row["previous_position"] = top
    row["orientation"] = row["previous_orientation"] = _facing(heading, _UP)
    row["velocity"] = checks.each("velocity", motion[0], 1, 3)
    row["yaw_rate"] = checks.number("yaw_rate", motion[1])

    names = [one.name for one in ground.surfaces]
    if surface is None:
        surface = "tarmac" if "tarmac" in names else names[0]
    if not isinstance(surface, str) or surface not in names:
        raise InputError(
            f"a platform's surface must be one of the ground's, not {brief(surface)}: "
            f"{suggest(surface, names)}"
        )
    row["surface"] = names.index(surface)
    return row


def platforms_below(platforms: Records, positions: Floats, ground_heights: Floats) -> Ints:
    """For each (x, y) the highest platform, or for each (x, y, z) the one nearest to z; or -1."""
    chosen = np.full(len(positions), NO_PLATFORM, np.int64)
    if len(platforms):
        points = np.full((len(positions), 3), MAX_COORDINATE)
        points[:, : positions.shape[1]] = positions
        find_platforms(platforms, points, ground_heights, chosen)
    return chosen


def _point(position: object) -> Floats:
    return checks.point("position", position, MAX_COORDINATE)


def _support(ground: Ground, platforms: Records, point: Floats) -> tuple[Floats, Floats]:
    """Where a prop's base goes, and which way is up for it."""
    heights, triangles = ground.decks_at(point[None])
    platform = platforms_below(platforms, point[None], heights)[0]
    height = heights[0] if platform < 0 else platforms["position"][platform, 2]
    if len(point) == 3 and not point[2] < height + _ON_THE_GROUND:
        return point, _UP
    if np.isnan(height):
        raise InputError(f"there is no ground at ({point[0]:g}, {point[1]:g}) for it to stand on")
    up = ground.arrays.triangles["normal"][triangles[0]] if platform < 0 else _UP
    return np.append(point[:2], height), up


def _facing(heading: object, up: Floats) -> Floats:
    angle = (checks.number("heading", heading) + np.pi) % (2 * np.pi) - np.pi
    sin, cos = sin_cos(angle)
    forward = normalised(np.array([cos, sin, -(cos * up[0] + sin * up[1]) / up[2]]))
    return np.asarray(upright_orientation(forward[None], up[None])[0])
