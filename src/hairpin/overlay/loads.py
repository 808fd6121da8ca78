"""The overlays of what holds a car up: its springs, and how its weight moves between them."""

import numpy as np

from hairpin.overlay.colours import BLUE, FAINT, GREEN, GREY, PURPLE, RED, YELLOW
from hairpin.overlay.shapes import ARROW, DOT, LINE
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study, force_text

_ZIGZAG = np.array([0.0, 0, 1, -1, 1, -1, 1, -1, 0, 0])[:, None]
_DOWN_THE_STRUT = np.array([0.0, 0.14, 0.2, 0.32, 0.44, 0.56, 0.68, 0.8, 0.86, 1])[:, None]
_ON_ITS_STOP = 0.99  # of the travel


def springs(sketch: Sketch, car: Study) -> None:
    """Each wheel is a ray cast down from its strut's top. Its load is drawn just outside it."""
    mounts, hubs = car.wheels.mount[car.rows], car.wheels.hub[car.rows]
    squeezed, down = car.wheels.compression[car.rows], car.on_ground
    sketch._add(LINE, mounts, car.patches, GREY, 1.5)
    sketch._add(DOT, car.patches[down], 0.0, GREY, 6)

    aside = (car.left + car.ahead) * (0.03 * car.spec.body.width)  # so it shows from either way
    coils = mounts[:, None] + (hubs - mounts)[:, None] * _DOWN_THE_STRUT + aside * _ZIGZAG
    stopped = np.repeat(squeezed >= _ON_ITS_STOP * car.build.travel, len(_ZIGZAG) - 1)
    colours = np.where(stopped[:, None], RED, PURPLE)
    sketch._add(LINE, coils[:, :-1].reshape(-1, 3), coils[:, 1:].reshape(-1, 3), colours, 2)

    feet = car.patches + (car.by_wheels - car.patches) * 0.3
    tips = feet + car.up * (car.loads * car.build.per_newton)[:, None]
    sketch._add(ARROW, feet[down], tips[down], BLUE, 3.5)
    for place, load, metres in zip(
        car.by_wheels, car.loads.tolist(), squeezed.tolist(), strict=True
    ):
        sketch._write(place, f"{force_text(load, car.build)}  {1000 * metres:.0f} mm", BLUE)


def weight(sketch: Sketch, car: Study) -> None:
    """The centre of load is where one prop would do the wheels' work. It moves by -a·h/g."""
    shares, patches, total = car.build.shares, car.patches, float(car.loads.sum())
    gains = car.loads - shares * (car.spec.body.mass * car.frame.gravity)
    colours = [GREEN if gain >= 0 else RED for gain in gains.tolist()]
    feet = patches + (car.by_wheels - patches) * 0.6
    sketch._add(ARROW, feet, feet + car.up * (gains * car.build.per_newton)[:, None], colours, 3.5)
    for place, gain, colour in zip(car.by_wheels, gains.tolist(), colours, strict=True):
        sketch._write(place, f"{force_text(gain, car.build, '+')} load", colour)
    if total <= 0:
        return

    corners = patches[[0, 1, -1, -2, 0]]
    at_rest, now = shares[None] @ patches, car.loads[None] @ patches / total
    ring = car.axes[:2] * (0.08 * car.spec.body.width)
    sketch._add(LINE, corners[:-1], corners[1:], FAINT, 1)
    sketch._ring(at_rest, ring[0], ring[1], FAINT, 1.5)
    sketch._add(LINE, at_rest, now, YELLOW, 2.5)
    sketch._add(DOT, now, 0.0, YELLOW, 11)
    loads = car.loads.tolist()
    front, left = sum(loads[:2]) / total, sum(loads[::2]) / total
    sketch._write(car.above, f"load {front:.0%} front, {left:.0%} left", YELLOW)
