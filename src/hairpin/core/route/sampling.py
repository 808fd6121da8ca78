"""Reading the centre line at many distances at once, with NumPy."""

import numpy as np

from hairpin.core.route.centre_line import CentreLine
from hairpin.util.arrays import Bools, Floats, Ints, Records


def sample_distances(line: CentreLine) -> Floats:
    """The distance of each of the line's samples."""
    return line.first + line.spacing * np.arange(len(line.samples), dtype=np.float64)


def on_course(line: CentreLine) -> Ints:
    """The samples from the start line to the finish line."""
    return round(-line.first / line.spacing) + np.arange(round(line.length / line.spacing) + 1)


def ahead(line: CentreLine, start: Floats | float, end: Floats | float) -> Floats:
    """How far one must drive from `start` to `end`. On an open track it may be negative."""
    gap = np.asarray(end - start, dtype=np.float64)
    return gap % line.length if line.closed else gap


def apart(line: CentreLine, one: Floats | float, other: Floats | float) -> Floats:
    """The distance between two places along the road, by the shorter way round."""
    return np.minimum(np.abs(ahead(line, one, other)), np.abs(ahead(line, other, one)))


def read(line: CentreLine, field: str, distance: Floats) -> Floats:
    """One field of the samples, interpolated."""
    values: Floats = line.samples[field]
    index, share = _spans(line, distance)
    return values[index] + (values[index + 1] - values[index]) * np.clip(share, 0.0, 1.0)


def tangents(line: CentreLine, distance: Floats) -> Floats:
    """Unit directions of travel, as x and y along the last axis."""
    x, y = read(line, "tangent_x", distance), read(line, "tangent_y", distance)
    return np.stack([x, y], axis=-1) / np.sqrt(x * x + y * y)[..., None]


def points(line: CentreLine, distance: Floats, offset: Floats | float = 0.0) -> Floats:
    """Places on the road's surface, as x, y and z along the last axis."""
    index, share = _spans(line, distance)
    x, y, forward = line.samples["x"], line.samples["y"], tangents(line, distance)
    return np.stack(
        [
            x[index] + (x[index + 1] - x[index]) * share - forward[..., 1] * offset,
            y[index] + (y[index + 1] - y[index]) * share + forward[..., 0] * offset,
            read(line, "z", distance) + read(line, "bank", distance) * offset,
        ],
        axis=-1,
    )


def taper(line: CentreLine, values: Floats, slope: float) -> Floats:
    """Lower per-sample values as little as will keep them from changing faster than `slope`."""
    count = len(values) - 1
    laps = np.concatenate([values[:-1], values[:-1], values]) if line.closed else values
    ramp = slope * line.spacing * np.arange(len(laps))
    forward = np.minimum.accumulate(laps - ramp) + ramp
    backward = np.minimum.accumulate((laps + ramp)[::-1])[::-1] - ramp
    result = np.minimum(forward, backward)
    return np.append(result[count : 2 * count], result[count]) if line.closed else result


def runs(mask: Bools, closed: bool) -> list[Ints]:
    """The indices of each unbroken run of true values. If `closed`, a run may wrap round."""
    first = int(np.argmin(mask)) if closed else 0
    chosen = np.flatnonzero(np.roll(mask, -first))
    pieces = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
    return [(piece + first) % len(mask) for piece in pieces if len(piece)]


def on_map(samples: Records) -> Floats:
    """The samples' positions, as rows of x and y."""
    return np.column_stack([samples["x"], samples["y"]])


def _spans(line: CentreLine, distance: Floats) -> tuple[Ints, Floats]:
    place = ahead(line, line.first, distance) / line.spacing
    index = np.clip(place, 0, len(line.samples) - 2).astype(np.int64)
    return index, place - index
