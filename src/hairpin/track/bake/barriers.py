"""Where the barriers go: all round the ground, between close roads, and along the pit lane."""

import numpy as np
import shapely

from hairpin.base.arrays import Floats
from hairpin.ground.ground import Ground
from hairpin.track.bake.corridor import LEAST_RUNOFF
from hairpin.track.bake.sheet import Sheet
from hairpin.track.pit_lane import PitLane
from hairpin.track.sampling import ahead, apart, runs
from hairpin.track.scenery import Barrier
from hairpin.track.shapes import Shape, as_lines, as_points, border, segments

_THICKNESS = 0.5  # m
_ROAD_MARGIN = 0.2  # m from the road to the face of a barrier
_LEAST_PIT_GAP = 2.0  # m: a narrower one has no wall
_SHORT_CUT = 80.0  # m: roads that are further apart than this along the lap are kept apart
_DIVIDER_STEP = 2.0  # m
_LEAST_DIVIDER = 5.0  # m long
_LONGEST_PIECE = 4.0  # m, for a barrier that doesn't follow the road, so that it follows the ground


def build_barriers(sheets: list[Sheet], ground: Ground, pit_lane: PitLane | None) -> list[Barrier]:
    """The barriers that every track gets."""
    pieces = [_stand(sheet, _fence(sheet), ground) for sheet in sheets]
    lines = _join(np.concatenate(pieces))
    for sheet in sheets:
        inner = _dividers(sheet) + (_pit_wall(sheet, pit_lane) if pit_lane else [])
        clear = _clear_of_roads(sheet, shapely.MultiLineString(inner), _THICKNESS)
        if sheet.areas:
            clear = clear.difference(shapely.union_all(sheet.areas).buffer(_THICKNESS))
        parts = [part for part in shapely.get_parts(clear) if part.length > _LEAST_DIVIDER]
        lines += _join(_stand(sheet, segments(parts), ground)) if parts else []
    height = sheets[0].corridor.spec.runoff.barrier_height
    return [Barrier(points, height, _THICKNESS) for points in lines]


def place_barriers(land: Sheet, ground: Ground) -> list[list[Barrier]]:
    """What is left of each of the file's own barriers, once kept off the road."""
    placed = []
    for spec in land.corridor.spec.barriers:
        clear = _clear_of_roads(land, shapely.LineString(spec.points), spec.thickness)
        lines = _join(_stand(land, segments(clear), ground))
        placed.append([Barrier(points, spec.height, spec.thickness) for points in lines])
    return placed


def _fence(sheet: Sheet) -> Floats:
    """The outline of a sheet's run-off, left open where the road goes on to another level."""
    corridor, pieces = sheet.corridor, border(sheet.enclosure)
    joints = np.flatnonzero(np.diff(corridor.level)) + 1
    joints = joints[np.isin(joints, sheet.stations)]
    across = np.stack([corridor.rail(joints, offset) for offset in corridor.fence], axis=1)
    openings = shapely.multilinestrings(as_lines(across))
    return pieces[~shapely.dwithin(openings, as_points(pieces.mean(axis=1)), 1e-4)]


def _dividers(sheet: Sheet) -> list[Floats]:
    """Lines midway between parts of the track whose run-offs have merged.

    From a point p on a verge, with outward normal n, grow a circle until it touches another such
    point q. Its centre is then midway between the roads, at a radius of |q − p|² / 2n·(q − p).
    """
    corridor, line = sheet.corridor, sheet.corridor.line
    chosen = np.arange(0, len(corridor.distance) - 1, max(1, int(_DIVIDER_STEP / line.spacing)))
    on_sheet = corridor.level[chosen] == corridor.level[sheet.cells[0, 0]]
    verges = np.concatenate([corridor.rail(chosen, offset) for offset in corridor.verge])
    outward = np.concatenate([corridor.leftward[chosen], -corridor.leftward[chosen]])
    reach = np.abs(np.subtract(corridor.rim, corridor.verge))[:, chosen].ravel()
    distance, usable = np.tile(corridor.distance[chosen], 2), np.flatnonzero(np.tile(on_sheet, 2))

    middles = (verges + outward * reach[:, None])[usable]
    boxes = shapely.box(*(middles - reach[usable, None]).T, *(middles + reach[usable, None]).T)
    p, q = usable[shapely.STRtree(as_points(verges[usable])).query(boxes)]
    span = verges[q] - verges[p]
    facing = (span * outward[p]).sum(axis=1)
    p, q, span, facing = (values[facing > 0.1] for values in (p, q, span, facing))
    radii = (span**2).sum(axis=1) / (2 * facing)
    radius = reach.copy()
    np.minimum.at(radius, p, radii)
    # Each divider is found from both sides: keep the one from the earlier road.
    touching = (radii == radius[p]) & (radii > LEAST_RUNOFF) & (distance[p] < distance[q])
    touching &= apart(line, distance[p], distance[q]) > _SHORT_CUT + np.pi * radii
    divided = np.isin(np.arange(len(verges)), p[touching])
    centres = verges + outward * radius[:, None]
    return [
        side[run]
        for side, mask in zip(np.split(centres, 2), np.split(divided, 2), strict=True)
        for run in runs(mask, line.closed)
        if len(run) > 1
    ]


def _pit_wall(sheet: Sheet, lane: PitLane) -> list[Floats]:
    """A wall between the road and the part of the pit lane that has a speed limit."""
    corridor, line = sheet.corridor, sheet.corridor.line
    along = ahead(line, line.limit_start, corridor.distance[:-1])
    walled = (along >= 0) & (along <= line.limit_length) & (lane.gap >= _LEAST_PIT_GAP)
    walled &= corridor.level[:-1] == corridor.level[sheet.cells[0, 0]]
    side = 1 if lane.side == "left" else -1
    offset = corridor.pit_lane.on(-side) - side * LEAST_RUNOFF
    return [corridor.rail(run, offset) for run in runs(walled, line.closed) if len(run) > 1]


def _clear_of_roads(sheet: Sheet, lines: Shape, thickness: float) -> Shape:
    """The parts of some lines that lie within a sheet's fence and off its roads."""
    if lines.is_empty:
        return lines
    margin = thickness / 2 + _ROAD_MARGIN
    lines = lines.simplify(0.05).intersection(sheet.enclosure)
    nearby = sheet.roads.intersection(lines.buffer(2 * margin))
    return shapely.line_merge(lines.difference(nearby.buffer(margin))).segmentize(_LONGEST_PIECE)


def _stand(sheet: Sheet, pieces: Floats, ground: Ground) -> Floats:
    """Add the height of a sheet's ground to each end of each piece."""
    points = pieces.reshape(-1, 2)
    corners, same = np.unique(points, axis=0, return_inverse=True)
    roughly = sheet.terrain(corners)[0]
    exactly = ground.height(np.column_stack([corners, roughly]))
    z = np.where(np.isnan(exactly), roughly, exactly)
    return np.column_stack([points, z[same]]).reshape(-1, 2, 3)


def _join(pieces: Floats) -> list[Floats]:
    """Join pieces end to end."""
    lines = shapely.line_merge(shapely.multilinestrings(as_lines(pieces)))
    parts: Shape = shapely.get_parts(lines) if len(pieces) else []
    return [shapely.get_coordinates(part, include_z=True) for part in parts]
