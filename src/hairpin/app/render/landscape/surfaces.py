"""The ground that cars drive on, triangle for triangle, in the look of each surface."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.ndimage import gaussian_filter1d

from hairpin.app.render.landscape.faces import Faces, Look, faces
from hairpin.app.render.mesh import Mesh, split_quads
from hairpin.content.ground import Ground
from hairpin.content.level import Level
from hairpin.core.ground.surface import SURFACES, Surface
from hairpin.core.ground.triangles import find_corner_normals
from hairpin.core.route import sampling
from hairpin.util.arrays import Floats

GRASS = (0.33, 0.45, 0.19)
_STYLES = {  # look, colour and gloss
    "tarmac": (Look.HARD, (0.30, 0.30, 0.31), 0.06),
    "wet": (Look.HARD, (0.19, 0.20, 0.22), 0.7),
    "kerb": (Look.KERB, (0.76, 0.12, 0.10), 0.15),
    "gravel": (Look.LOOSE, (0.60, 0.55, 0.47), 0.0),
    "dirt": (Look.LOOSE, (0.47, 0.34, 0.23), 0.0),
    "grass": (Look.LAWN, GRASS, 0.0),
    "sand": (Look.LOOSE, (0.74, 0.64, 0.44), 0.0),
    "snow": (Look.HARD, (0.84, 0.86, 0.90), 0.05),
    "ice": (Look.HARD, (0.56, 0.70, 0.78), 0.9),
}
_PLAIN_RADII = np.append(0.0, 4.0 ** np.arange(2, 9))  # m: small triangles near the eye are exact
_APEX_SPREAD, _APPROACH_SPREAD = 18.0, 55.0  # m


def style(surface: Surface) -> tuple[Look, tuple[float, float, float], float]:
    """A surface of the user's own looks like the preset that it drives most like."""

    def difference(name: str) -> float:
        preset = SURFACES[name]
        loose = (preset.roughness > 0) != (surface.roughness > 0)
        return abs(preset.friction - surface.friction) + loose + (name == "kerb")

    return _STYLES[surface.name if surface.name in _STYLES else min(_STYLES, key=difference)]


def bare_ground(ground: Ground) -> Faces:
    """A mesh with no road on it."""
    normals = np.empty((len(ground.triangles), 3, 3))
    find_corner_normals(ground.arrays, normals)
    looks, colours, glosses = (
        np.array(column)[ground.triangle_surfaces]
        for column in zip(*map(style, ground.surfaces), strict=True)
    )
    mesh = Mesh.flat(ground.vertices[ground.triangles], colours, gloss=glosses)
    return faces(replace(mesh, normals=normals), looks)


def track_ground(track: Level) -> Faces:
    """Each corner knows its place on the road, so lines and stripes are drawn with the surface.

    Nothing lies on top of anything else, so nothing can flicker.
    """
    mesh, looks, places = bare_ground(track.ground)
    middle = track.locate(mesh.corners.mean(axis=1))
    in_lane = middle.in_pit_lane & ~middle.on_road
    driven = middle.on_road | in_lane
    looks[driven & (looks == Look.HARD)] = Look.ROAD
    looks[driven & (looks == Look.LOOSE)] = Look.TRAIL
    chosen = driven | (looks == Look.KERB)
    near = np.repeat(middle.distance[chosen, None], 3, axis=1)
    distance, offset, *_ = track.locate(mesh.corners[chosen], near)
    if track.closed:  # keep the three corners on one side of the start line
        distance -= np.rint((distance - near) / track.length) * track.length
    left, right = track.widths(distance)
    lane, half = (track.sample(field, distance) for field in ("pit_offset", "pit_half_width"))
    half = np.full_like(half, track.pit_lane.width / 2) if track.pit_lane else half
    on_road = [distance, left - offset, right + offset, offset - _worn_line(track, distance)]
    on_lane = [distance, lane + half - offset, offset - lane + half, offset - lane + half]
    places[chosen] = np.where(in_lane[chosen, None, None], np.dstack(on_lane), np.dstack(on_road))
    return Faces(mesh, looks, places)


def plain(surface: Surface, slope: float) -> Faces:
    """A disc out to the horizon, to be kept under the camera."""
    angle = np.linspace(0, 2 * np.pi, 13)
    rings = _PLAIN_RADII[:, None, None] * np.column_stack(
        [np.cos(angle), np.sin(angle), slope * np.cos(angle)]
    )
    quads = np.stack([rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]], axis=2)
    look, colour, gloss = style(surface)
    mesh = Mesh.flat(split_quads(quads), colour, gloss=gloss)
    return faces(mesh, Look.PAD if look == Look.HARD else look)


def _worn_line(track: Level, distance: Floats) -> Floats:
    """The offset at which tyres darken the road: inside at an apex, outside before and after."""
    line = track.centre_line
    samples = line.samples
    mode: Literal["wrap", "nearest"] = "wrap" if line.closed else "nearest"
    near, wide = (
        gaussian_filter1d(samples["curvature"], spread / line.spacing, mode=mode)
        for spread in (_APEX_SPREAD, _APPROACH_SPREAD)
    )
    lean = np.tanh(250 * (near - wide))
    offset = 0.6 * lean * np.where(lean > 0, samples["left"], samples["right"])
    along = distance % line.length if line.closed else distance
    return np.asarray(np.interp(along, sampling.sample_distances(line), offset))
