"""The overlays of what holds a car up: its springs, and how its weight moves between them."""

from hairpin.overlay import wheel_shapes
from hairpin.overlay.colours import BLUE, GREEN, RED, YELLOW
from hairpin.overlay.sketch import Sketch
from hairpin.overlay.study import Study


def springs(sketch: Sketch, car: Study) -> None:
    """Each wheel is a ray cast down from its strut's top. Its load is drawn just outside it."""
    car.draw_wheels(sketch, wheel_shapes.struts)
    if not car.thorough:
        return
    squeezed = car.each_wheel("compression")
    for place, load, metres in zip(car.by_wheels, car.loads, squeezed, strict=True):
        sketch._write(place, f"{car.force_text(load)}  {1000 * metres:.0f} mm", BLUE)


def weight(sketch: Sketch, car: Study) -> None:
    """The centre of load is where one prop would do the wheels' work. It moves by -a·h/g."""
    at_rest = float(car.spec.body.mass * car.frame.gravity)
    car.draw_wheels(sketch, wheel_shapes.transfer, at_rest)
    if not car.thorough:
        return
    loads = car.loads
    for place, load, share in zip(car.by_wheels, loads, car.build.shares, strict=True):
        gain = load - share * at_rest
        sketch._write(place, f"{car.force_text(gain, '+')} load", GREEN if gain >= 0 else RED)
    if (total := sum(loads)) > 0:
        front, left = sum(loads[:2]) / total, sum(loads[::2]) / total
        sketch._write(car.above, f"load {front:.0%} front, {left:.0%} left", YELLOW)
