"""Keeps the road that is added beyond a stage's ends from running into the stage on a hill.

The two would be blended into one ground, leaving a bump. So the added road bends away, as gently as
will clear the stage, or else stops short of it.
"""

import math

import numpy as np

from hairpin.core.math import portable
from hairpin.core.route.sampling import on_map
from hairpin.util.arrays import Floats, Records

_RADII = (400.0, 200.0, 120.0, 80.0, 50.0)  # m
_MOST_TURN = math.pi / 2
_STEP, _HEADROOM = 0.05, 4.5  # m: roads whose heights differ by between these can't meet
_VERGES = 4.0  # m between the edges of two roads
_SHORTEST = 30.0  # m: less would hold no grid
_STRIDE = 4  # samples
_MOST_PROBES = 100


def steer_clear(added: Records, stage: Records, spacing: float, way: int) -> Records:
    """`added` leads away from an end of `stage`: `way` is 1 at the finish, and -1 at the start."""
    if not len(added):
        return added
    reach = len(added) * spacing + 2 * (stage["left"] + stage["right"]).max() + _VERGES
    # The last of the stage always touches what is added, and is one road with it.
    joined = math.ceil(1.5 * (added["left"][0] + added["right"][0] + _VERGES) / spacing)
    others = stage[::way][:-joined:_STRIDE]
    others = others[
        portable.hypot(others["x"] - added["x"][0], others["y"] - added["y"][0]) < reach
    ]
    clear = _clear_samples(added, others)
    if clear == len(added):
        return added
    for radius in _RADII:
        for side in 1, -1:
            bent = _bent(added, side / radius, spacing, way)
            if _clear_samples(bent, others) == len(added):
                return bent
    return added[:clear] if clear * spacing >= _SHORTEST else added


def _clear_samples(added: Records, others: Records) -> int:
    """How many samples come before the first that meets other road at an awkward height."""
    stride = max(_STRIDE, len(added) // _MOST_PROBES)
    rows = np.append(np.arange(0, len(added), stride), len(added) - 1)
    probes = added[rows]
    gap = portable.norm(on_map(probes)[:, None] - on_map(others), axis=2)
    rise = np.abs(probes["z"][:, None] - others["z"])
    near = gap < _half_width(probes)[:, None] + _half_width(others) + _VERGES
    meets = (near & (rise > _STEP) & (rise < _HEADROOM)).any(axis=1)
    return int(rows[max(meets.argmax() - 1, 0)]) if meets.any() else len(added)


def _half_width(samples: Records) -> Floats:
    return np.asarray(np.maximum(samples["left"], samples["right"]))


def _bent(added: Records, curvature: float, spacing: float, way: int) -> Records:
    """The same road on an arc, which straightens again after a right angle."""
    along, bent = spacing * np.arange(len(added)), added.copy()
    on_arc = np.minimum(along, _MOST_TURN / abs(curvature))
    heading = (
        portable.atan2(added["tangent_y"][0], added["tangent_x"][0]) + way * curvature * on_arc
    )
    cos, sin, straight = portable.cos(heading), portable.sin(heading), way * (along - on_arc)
    bent["x"] = added["x"][0] + (sin - sin[0]) / curvature + straight * cos
    bent["y"] = added["y"][0] - (cos - cos[0]) / curvature + straight * sin
    bent["tangent_x"], bent["tangent_y"] = cos, sin
    bent["curvature"] = np.where(along == on_arc, curvature, 0.0)
    return bent
