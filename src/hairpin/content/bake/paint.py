"""Which surface lies where: regions, each painted on top of the last."""

from typing import NamedTuple

import numpy as np

from hairpin.content.bake.corridor import Corridor, Offsets
from hairpin.content.track.shapes import Shape, area_shape, within
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import taper
from hairpin.util.arrays import Bools, Floats, Ints

_KERB_CURVATURE = 1 / 120  # 1/m: gentler bends get no kerb
_KERB_LEAD = 8.0  # m by which a kerb outlasts its corner
_EXIT_KERB_DELAY = 25.0  # m: cars run wide after a corner, not in it
KERBED_SURFACES = ("tarmac", "wet")


class Stripe(NamedTuple):
    """Paint that follows the road: between two offsets, at the samples that it `covers`."""

    surface: str
    covers: Bools
    between: Offsets
    is_road: bool


class Region(NamedTuple):
    """Paint with a shape on the map."""

    surface: str
    shape: Shape
    is_road: bool = False
    on: str = "all"


def plan_stripes(corridor: Corridor) -> list[Stripe]:
    """Run-off, kerbs, pit lane and road, from the bottom up."""
    spec, sides = corridor.spec, corridor.ruler.sides
    everywhere = np.ones(len(corridor.distance), bool)
    runoff, road = [], [Stripe(spec.surface, everywhere, corridor.edge, True)]
    kerbable = everywhere & spec.auto_kerbs & (spec.surface in KERBED_SURFACES)
    for index, stretch in enumerate(spec.stretches):
        covers = corridor.covered_by(f"stretches.{index}", stretch)
        if stretch.surface is not None:
            road.append(Stripe(stretch.surface, covers, corridor.edge, True))
            kerbable[covers] = spec.auto_kerbs and stretch.surface in KERBED_SURFACES
        if stretch.runoff_surface is not None:
            for side in sides(stretch.side):
                beside = Offsets(corridor.edge.on(side), corridor.rim.on(side))
                runoff.append(Stripe(stretch.runoff_surface, covers, beside, False))

    kerbed = {side: kerbable & wants_kerb(corridor.line, side) for side in (1, -1)}
    for index, kerb in enumerate(spec.kerbs):
        for side in sides(kerb.side):
            kerbed[side] |= corridor.covered_by(f"kerbs.{index}", kerb)
    kerbs = [
        Stripe("kerb", covers, Offsets(corridor.edge.on(side), corridor.kerb.on(side)), True)
        for side, covers in kerbed.items()
    ]
    in_lane = corridor.has_pit_lane & np.roll(corridor.has_pit_lane, -1)
    return [*runoff, *kerbs, Stripe(spec.surface, in_lane, corridor.pit_lane, True), *road]


def plan_regions(
    corridor: Corridor, stripes: list[Stripe], cells: Ints, areas: bool
) -> list[Region]:
    """All the paint on one layer, from the bottom up."""
    spec = corridor.spec
    along = [
        Region(stripe.surface, corridor.ribbon(covered, stripe.between), stripe.is_road)
        for stripe in stripes
        if len(covered := cells[stripe.covers[cells[:, 0]]])
    ]
    return [
        *(region for region in along if not region.is_road),
        *(Region(area.surface, area_shape(area)) for area in spec.areas if areas),
        *(region for region in along if region.is_road),
        *(Region(patch.surface, area_shape(patch), on=patch.on) for patch in spec.patches),
    ]


def paint(points: Floats, regions: list[Region], bare: str) -> np.ndarray:
    """The name of the surface at each point. It is `bare` where there is no paint."""
    top, is_road = np.zeros(len(points), np.int64), np.zeros(len(points), bool)
    x, y = points.T.copy()
    for number, region in enumerate(regions, 1):
        west, south, east, north = region.shape.bounds
        near = np.flatnonzero((x >= west) & (x <= east) & (y >= south) & (y <= north))
        inside = near[within(region.shape, points[near])]
        if region.on != "all":
            inside = inside[is_road[inside] == (region.on == "road")]
        top[inside] = number
        is_road[inside] |= region.is_road
    return np.array([bare, *(region.surface for region in regions)], object)[top]


def wants_kerb(line: CentreLine, side: int) -> Bools:
    """Kerbs go on the inside of a corner, and on the outside of its exit."""
    turn = side * line.samples["curvature"]
    delay = min(round(_EXIT_KERB_DELAY / line.spacing), len(turn) - 1)
    earlier = np.roll(turn, delay) if line.closed else np.pad(turn, (delay, 0))[: len(turn)]
    wanted = (turn > _KERB_CURVATURE) | (earlier < -_KERB_CURVATURE)
    return taper(line, np.where(wanted, 0.0, 2 * _KERB_LEAD), 1.0) < _KERB_LEAD
