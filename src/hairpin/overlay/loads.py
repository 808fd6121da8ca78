"""The overlays of what holds a car up: its springs, and how its weight moves between them."""

from itertools import pairwise

from hairpin.overlay import wheel_shapes
from hairpin.overlay.colours import BLUE, FAINT, GREEN, RED, YELLOW
from hairpin.overlay.shapes import ARROW, DOT, LINE, RING
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study, force_text


def springs(sketch: Sketch, car: Study) -> None:
    """Each wheel is a ray cast down from its strut's top. Its load is drawn just outside it."""
    car.draw_wheels(sketch, wheel_shapes.struts)
    squeezed = car.each_wheel("compression")
    for place, load, metres in zip(car.by_wheels, car.loads, squeezed, strict=True):
        sketch._write(place, f"{force_text(load, car.build)}  {1000 * metres:.0f} mm", BLUE)


def weight(sketch: Sketch, car: Study) -> None:
    """The centre of load is where one prop would do the wheels' work. It moves by -a·h/g."""
    loads, patches, build, body = car.loads, car.patches, car.build, car.spec.body
    at_rest, out = body.mass * car.frame.gravity, car.left * (0.24 * body.width)
    for n, (patch, place) in enumerate(zip(patches, car.by_wheels, strict=True)):
        gain, foot = loads[n] - build.shares[n] * at_rest, patch - out if n % 2 else patch + out
        colour = GREEN if gain >= 0 else RED
        sketch._put(ARROW, foot, foot + car.up * (gain * build.per_newton), colour, 3.5)
        sketch._write(place, f"{force_text(gain, build, '+')} load", colour)
    if (total := sum(loads)) <= 0:
        return

    for one, other in pairwise((0, 1, -1, -2, 0)):
        sketch._put(LINE, patches[one], patches[other], FAINT, 1)
    usual, now = car.between_patches(build.shares), car.between_patches(loads)
    radius = 0.08 * body.width
    sketch._put(RING, usual, car.ahead * radius, FAINT, 1.5, car.left * radius)
    sketch._put(LINE, usual, now, YELLOW, 2.5)
    sketch._put(DOT, now, now, YELLOW, 11)
    front, left = sum(loads[:2]) / total, sum(loads[::2]) / total
    sketch._write(car.above, f"load {front:.0%} front, {left:.0%} left", YELLOW)
