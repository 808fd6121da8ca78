"""The overlay of triggers: the outline of each one near the car, coloured by its appeal."""

import numpy as np

from hairpin.overlay.colours import CYAN, FAINT, GREEN, RED
from hairpin.overlay.kinds.vehicle import CarSnapshot
from hairpin.overlay.shapes import ARROW, LINE, RING, SIDE, ShapeBuffer
from hairpin.util.arrays import Floats, Ints, Records

_WITHIN = 200.0  # m
_MOST, _MOST_LABELS = 200, 3
_SECONDS_AHEAD = 0.25  # a velocity's arrow, to the scale of a car's
_WIDTH = 2.0
_AXES = np.eye(3)
_COLOURS = np.array([RED, CYAN, GREEN, FAINT])  # by the sign of its appeal; and if disabled
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], np.float64)
_EDGES = np.array([(n, n | bit) for n in range(8) for bit in (1, 2, 4) if not n & bit])


def draw_triggers(out: ShapeBuffer, car: CarSnapshot) -> None:
    rows, names = car.frame.triggers
    if not len(rows):
        return
    reach = rows["radius"] + np.linalg.norm(rows["half"], axis=1)
    gaps = np.linalg.norm(rows["position"] - car.centre, axis=1) - reach
    nearest = np.argsort(gaps, kind="stable")[: min(_MOST, (gaps < _WITHIN).sum())]
    rows = rows[nearest]
    colours = _COLOURS[np.where(rows["enabled"], np.sign(rows["appeal"]) + 1, 3).astype(int)]
    is_sphere, is_moving = rows["radius"] > 0, rows["velocity"].any(axis=1)
    _draw_spheres(out, rows[is_sphere], colours[is_sphere])
    _draw_boxes(out, rows[~is_sphere], colours[~is_sphere])
    starts, velocities = rows["position"][is_moving], rows["velocity"][is_moving]
    out.add(ARROW, starts, starts + velocities * _SECONDS_AHEAD, colours[is_moving], _WIDTH)
    for n in range(min(len(rows), _MOST_LABELS * car.labelled)):
        text = names[nearest[n]] or f"trigger {rows['id'][n]:.0f}"
        out.add_label(rows["position"][n].tolist(), text, tuple(colours[n].tolist()))


def _draw_spheres(out: ShapeBuffer, rows: Records, colours: Ints) -> None:
    radii = rows["radius"][:, None]
    for axis in range(3):
        rings = out.add(RING, rows["position"], radii * _AXES[axis], colours, _WIDTH)
        rings[:, SIDE] = radii * _AXES[axis - 1]


def _draw_boxes(out: ShapeBuffer, rows: Records, colours: Ints) -> None:
    x, y, z = (rows["half"][:, None] * _CORNERS).T
    cos, sin = np.cos(rows["heading"]), np.sin(rows["heading"])
    corners: Floats = np.array([x * cos - y * sin, x * sin + y * cos, z]).T
    ends = (corners + rows["position"][:, None])[:, _EDGES].reshape(-1, 2, 3)
    out.add(LINE, ends[:, 0], ends[:, 1], np.repeat(colours, len(_EDGES), axis=0), _WIDTH)
