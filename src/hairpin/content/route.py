"""`Route`: where a race runs. It is a level's centre line, sectors, gates and pit lane."""

import math

import numpy as np

from hairpin.content.ground import Ground
from hairpin.content.track.bridges import crossings, raise_bridges
from hairpin.content.track.pit_lane import add_pit_lane
from hairpin.content.track.spec import MAX_WIDTH, TrackSpec
from hairpin.content.track.survey import Curve, survey, tabulate
from hairpin.core.math import portable
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import points, sample_distances
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

NARROW = 3.0  # m
TIGHT = 5.0  # m: about the radius that a road car can turn in
STEEP = 0.35
LOW_BRIDGE = 4.0  # m
_STEP = 0.1  # m between the route and its ground
_LEAST_GATES = 8  # so that even a tiny lap must be driven all the way round
_SAME_MARK = 1e-3  # m
_FACET = 2.0  # m either way over which a mesh's heights are averaged, so creases aren't crests


class Route:
    """Given a mesh, it takes its heights and banking from that, and not from the settings.

    `clear` has, for each sample, how far to the left and right nothing stands on the road.
    """

    def __init__(
        self, spec: TrackSpec, mesh: Ground | None = None, clear: Floats | None = None
    ) -> None:
        self.spec = spec
        line, self.ruler = survey(spec)
        if mesh:
            line = _drape(line, mesh, clear)
        elif spec.auto_bridges:
            line = raise_bridges(line, self.ruler, spec.runoff.width)
        for group in ("stretches", "kerbs"):
            for index, span in enumerate(getattr(spec, group)):
                self.ruler.span(f"{group}.{index}", span)  # refused now, not when it is baked
        self.pit_lane = None
        if spec.pit_lane:
            line, self.pit_lane = add_pit_lane(line, spec.pit_lane, self.ruler)
        self.centre_line = line
        self.lead_in = min(spec.extension, -line.first)  # m of road before a stage's start line
        self.sectors = self._marks("sectors", spec.sectors, spec.sector_count)
        self.gates = self._marks("gates", spec.gates, count_gates(spec, line.length))

    def knots(self, step: float) -> Floats:
        """The distance of each point in the settings, measured in steps of this length."""
        curve, ruler = Curve(tabulate(self.spec), self.spec.closed, step), self.ruler
        given = portable.interp(curve.knots, curve.parameters, curve.distances)
        distance = (given * ruler.total / curve.total - ruler.origin) * ruler.sign
        return distance[:-1] % self.centre_line.length if self.spec.closed else distance

    def faults(self, ground: Ground, is_baked: bool) -> list[str]:
        """What would spoil the driving: a sentence for each kind of fault, at its worst place."""
        line = self.centre_line
        samples, distance = line.samples, sample_distances(line)
        middle = points(line, distance)
        width = samples["left"] + samples["right"]
        radius = 1 / np.maximum(np.abs(samples["curvature"]), 1e-9)
        slope = np.abs(samples["grade"])
        sides = (samples["left"], -samples["right"])
        across = np.stack([points(line, distance, edge / 2) for edge in sides])
        step = np.abs(ground.height(across) - across[..., 2]).max(axis=0)
        headroom = np.full(len(samples), np.inf)
        for one, other in crossings(line):
            headroom[one] = abs(middle[one, 2] - middle[other, 2])

        if not is_baked:  # a mesh's own bumps are meant
            step = np.zeros(len(samples))
        rules = (  # what is measured, by how much it is out of bounds, and what to say
            (width, NARROW - width, "the road is only {:.1f} m wide"),
            (
                radius,
                TIGHT - radius,
                "a corner's radius is only {:.1f} m, which few cars can turn in",
            ),
            (slope, slope - STEEP, "the road has a slope of {:.0%}"),
            (step, step - _STEP, "the road overlaps itself on a slope, leaving a bump of {:.1f} m"),
            (headroom, LOW_BRIDGE - headroom, "the road crosses itself with {:.1f} m of headroom"),
        )
        found = []
        for values, excess, fault in rules:
            worst = np.argmax(np.nan_to_num(excess, nan=0.0))
            if excess[worst] > 0:
                x, y, _ = middle[worst]
                place = f"at {distance[worst]:.0f} m (x = {x:.0f}, y = {y:.0f})"
                found.append(f"{place} {fault.format(values[worst])}")
        return found

    def _marks(self, name: str, given: tuple[float, ...], count: int) -> Floats:
        """Distances in order, ending with the finish: those given, or `count` evenly spaced."""
        length = self.centre_line.length
        if not given:
            return np.linspace(0.0, length, count + 1)[1:]
        marks = np.unique([self.ruler.distance(f"{name}.{n}", at) for n, at in enumerate(given)])
        return np.append(marks[(marks > _SAME_MARK) & (marks < length - _SAME_MARK)], length)


def count_gates(spec: TrackSpec, length: float) -> int:
    """With the finish line, where the file places none."""
    return max(math.ceil(length / spec.gate_spacing - 1e-9), _LEAST_GATES)


def with_widths(line: CentreLine, widths: Floats) -> CentreLine:
    """The same line, with a row of left and right for each sample."""
    if widths.shape != (len(line.samples), 2) or not ((widths >= 0) & (widths <= MAX_WIDTH)).all():
        raise InputError("a level must have two widths for each sample of its route")
    samples = line.samples.copy()
    samples["left"], samples["right"] = widths.T
    return line._replace(samples=samples)


def _drape(line: CentreLine, mesh: Ground, clear: Floats | None) -> CentreLine:
    """Lay the line on the nearest deck of a mesh. It runs straight across any gap."""
    samples, distance = line.samples.copy(), sample_distances(line)
    road = samples if clear is None else with_widths(line, clear).samples
    left, right = road["left"] / 2, -road["right"] / 2
    z, z_left, z_right = (mesh.height(points(line, distance, at)) for at in (0.0, left, right))
    if np.isnan(z[(distance >= 0) & (distance <= line.length)]).mean() > 0.5:
        x, y, _ = points(line, distance[np.isnan(z) & (distance >= 0)][0])
        raise InputError(
            f"most of the route has no ground under it, as at x = {x:.0f}, y = {y:.0f}: "
            "are the route and the mesh in the same axes and units?"
        )
    samples["z"] = _averaged(line, z)
    samples["bank"] = _averaged(line, (z_left - z_right) / (left - right))
    samples["grade"] = _averaged(line, np.gradient(samples["z"], line.spacing))
    return line._replace(samples=samples)


def _averaged(line: CentreLine, values: Floats) -> Floats:
    """A moving average of a value for each sample. NaNs are first filled in from either side."""
    rows, known = np.arange(len(values)), np.flatnonzero(~np.isnan(values))
    filled = portable.interp(rows, known, values[known]) if len(known) else np.zeros(len(rows))
    reach = min(int(_FACET / line.spacing), len(rows) // 100)
    shifted = (rows + shift for shift in range(-reach, reach + 1))
    near = (at % rows[-1] if line.closed else at.clip(0, rows[-1]) for at in shifted)
    return np.asarray(np.mean([filled[at] for at in near], axis=0))
