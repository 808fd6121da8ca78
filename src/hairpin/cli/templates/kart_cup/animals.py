"""The six drivers. Each sits at the origin, and reaches for a wheel 0.45 m ahead."""

from collections.abc import Callable

from hairpin.cli.templates.kart_cup.modelling import X_AXIS, Y_AXIS, blob, pair, tube
from hairpin.content.scenery.mesh import Mesh, join

_INK, _WHITE, _CREAM, _PINK = "#201a24", "#ffffff", "#fff1d6", "#ff9db4"
_NECK = 0, 0, 0.72  # the middle of the head, from the seat


def _eyes(x: float = 0.25, y: float = 0.125, z: float = 0.06) -> Mesh:
    return pair(
        blob((0.1, 0.15, 0.18), _WHITE, (x, y, z), sides=8),
        blob((0.06, 0.09, 0.12), _INK, (x + 0.035, y, z), sides=8),
        blob(0.035, _WHITE, (x + 0.06, y + 0.012, z + 0.028), sides=4),
    )


def _skull(fur: str) -> Mesh:
    return blob((0.6, 0.68, 0.58), fur, square=0.1)


def _muzzle(length: float, nose: str = _INK, colour: str = _CREAM) -> Mesh:
    tip = blob((0.08, 0.1, 0.07), nose, (0.24 + length / 2, 0, -0.05), sides=6)
    return join([blob((length, 0.3, 0.2), colour, (0.25, 0, -0.1), sides=8), tip])


def _pointed_ears(fur: str, lining: str, height: float) -> Mesh:
    ear = tube([(0, 0.19, 0.17), (0, 0.28, 0.2 + height)], (0.15, 0.01), fur, 4)
    inside = tube([(0.06, 0.19, 0.19), (0.03, 0.27, 0.16 + height)], (0.1, 0.01), lining, 4)
    return pair(ear, inside)


def _seated(fur: str, shirt: str, *head: Mesh) -> Mesh:
    arm = tube([(0, 0.2, 0.38), (0.2, 0.27, 0.28), (0.42, 0.17, 0.32)], 0.07, shirt).smoothed()
    torso = blob((0.42, 0.5, 0.6), shirt, (0, 0, 0.22), 0.2, 8)
    scarf = blob((0.42, 0.46, 0.12), _WHITE, (0, 0, 0.46), sides=8)
    paw = blob(0.16, fur, (0.44, 0.17, 0.33), sides=6)
    return join([torso, scarf, pair(arm, paw), join(head).moved(_NECK)])


def fox() -> Mesh:
    fur = "#f5822a"
    cheeks = pair(blob((0.3, 0.3, 0.2), _CREAM, (0.1, 0.21, -0.12), sides=8))
    head = _skull(fur), _eyes(), _muzzle(0.36), cheeks, _pointed_ears(fur, _INK, 0.32)
    brush = tube([(-0.2, 0, 0.1), (-0.45, 0.1, 0.35), (-0.6, 0.2, 0.6)], (0.05, 0.15, 0.12), fur)
    tip = tube([(-0.6, 0.2, 0.6), (-0.7, 0.27, 0.82)], (0.125, 0.01), _CREAM)
    return join([_seated(fur, "#2a62c9", *head), brush.smoothed(), tip])


def rabbit() -> Mesh:
    fur = "#f4efe9"
    ear = blob((0.1, 0.19, 0.56), fur, (0, 0, 0.25), sides=8)
    lining = blob((0.06, 0.11, 0.42), _PINK, (0.035, 0, 0.26), sides=6)
    ears = join([ear, lining]).turned(-0.35, Y_AXIS).turned(-0.2, X_AXIS).moved((-0.03, 0.13, 0.2))
    teeth = blob((0.04, 0.1, 0.11), _WHITE, (0.32, 0, -0.2), 0.7, 8)
    return _seated(fur, "#8a4fd6", _skull(fur), _eyes(), _muzzle(0.2, _PINK), pair(ears), teeth)


def bear() -> Mesh:
    fur, tan = "#96603a", "#e6bf8e"
    ears = pair(
        blob((0.13, 0.25, 0.25), fur, (0, 0.27, 0.27), sides=8),
        blob((0.08, 0.14, 0.14), tan, (0.04, 0.27, 0.27), sides=6),
    )
    head = _skull(fur), _eyes(), _muzzle(0.28, colour=tan), ears
    return _seated(fur, "#d8372d", *head).scaled(1.1)


def frog() -> Mesh:
    skin = "#6fcf3f"
    skull = blob((0.6, 0.76, 0.46), skin, (0, 0, -0.05), 0.15)
    brows = pair(blob(0.28, skin, (0.08, 0.19, 0.2), sides=8))
    corners = [(0.19, -0.28, -0.05), (0.28, -0.15, -0.11), (0.3, 0, -0.13)]
    smile = pair(tube(corners, 0.016, _INK, 4), blob(0.1, _PINK, (0.17, 0.29, 0), sides=6))
    return _seated(skin, "#ffd23a", skull, brows, _eyes(0.19, 0.19, 0.22), smile)


def penguin() -> Mesh:
    feathers, wool = "#2b3550", "#ee4444"
    face = pair(blob((0.34, 0.34, 0.42), _WHITE, (0.13, 0.1, -0.03), sides=8))
    beak = tube([(0.26, 0, -0.07), (0.48, 0, -0.1)], (0.1, 0.01), "#ffa51f")
    hat = blob((0.54, 0.6, 0.3), wool, (-0.03, 0, 0.22), sides=8)
    bobble = blob(0.18, _WHITE, (-0.06, 0, 0.42), sides=6)
    return _seated(feathers, wool, _skull(feathers), face, _eyes(z=0.04), beak, hat, bobble)


def cat() -> Mesh:
    fur = "#9aa1b3"
    whiskers = [tube([(0.3, 0.1, -0.1), (0.27, 0.44, z)], 0.008, _INK, 3) for z in (-0.03, -0.15)]
    head = _skull(fur), _eyes(), _muzzle(0.18, _PINK), _pointed_ears(fur, _PINK, 0.24)
    curl = [(-0.2, 0, 0.1), (-0.5, -0.1, 0.3), (-0.55, -0.15, 0.65), (-0.7, -0.2, 0.8)]
    return join([_seated(fur, "#19b5a5", *head, pair(*whiskers)), tube(curl, 0.05, fur).smoothed()])


ANIMALS: dict[str, Callable[[], Mesh]] = {
    animal.__name__: animal for animal in (fox, rabbit, bear, frog, penguin, cat)
}
