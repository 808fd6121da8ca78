"""Looks over a baked track for what would spoil the driving."""

import numpy as np

from hairpin.content.ground import Ground
from hairpin.content.track.bridges import crossings
from hairpin.core.route.centre_line import CentreLine
from hairpin.core.route.sampling import points, sample_distances

NARROW = 3.0  # m
TIGHT = 5.0  # m: about the radius that a road car can turn in
STEEP = 0.35
_STEP = 0.1  # m between the road as drawn and as baked
LOW_BRIDGE = 4.0  # m


def inspect(line: CentreLine, ground: Ground) -> list[str]:
    """One sentence for each kind of fault, naming its worst place."""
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

    rules = (  # what is measured, by how much it is out of bounds, and what to say
        (width, NARROW - width, "the road is only {:.1f} m wide"),
        (radius, TIGHT - radius, "a corner's radius is only {:.1f} m, which few cars can turn in"),
        (slope, slope - STEEP, "the road has a slope of {:.0%}"),
        (step, step - _STEP, "the road overlaps itself on a slope, leaving a bump of {:.1f} m"),
        (headroom, LOW_BRIDGE - headroom, "the road crosses itself with {:.1f} m of headroom"),
    )
    found = []
    for values, excess, fault in rules:
        worst = np.argmax(excess)
        if excess[worst] > 0:
            x, y, _ = middle[worst]
            place = f"at {distance[worst]:.0f} m (x = {x:.0f}, y = {y:.0f})"
            found.append(f"{place} {fault.format(values[worst])}")
    return found
