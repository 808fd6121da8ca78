"""The six karts: how each handles, and its model."""

import math
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairpin.cli.templates.kart_cup.animals import ANIMALS
from hairpin.cli.templates.kart_cup.modelling import (
    GLOSSY,
    X_AXIS,
    Y_AXIS,
    blob,
    copy_of,
    hoop,
    pair,
    part,
    placement,
    ring_of,
    texture,
    tube,
    turned_shape,
)
from hairpin.content.model import Material, Model, Part
from hairpin.content.scenery.mesh import Mesh, join
from hairpin.util.arrays import Floats

LENGTH, _WHEEL_RADIUS, _AXLE = 2.3, 0.27, 0.72  # m
_CRUISING = 9000 * math.tau / 60  # rad/s: about where the fading torque meets the drag
_STEEL, _DARK = "#c9ced6", "#2c2d35"
_LIVERY = 256  # pixels along the kart, and twice as many as across it


class Kart(NamedTuple):
    name: str
    animal: str
    colour: str
    trim: str
    pattern: Literal["stripes", "spots", "chevrons"]
    build: Literal["racer", "buggy", "rocket"]
    mass: float  # kg
    speed: float  # m/s
    acceleration: float  # m/s²
    grip: float  # the tyres' friction
    boost_time: float  # s for each stage of a drift

    def settings(self) -> dict[str, object]:
        """What fills the gaps in `kart.toml.in`."""
        final_drive = _CRUISING * _WHEEL_RADIUS / self.speed
        torque = self.mass * self.acceleration * _WHEEL_RADIUS / final_drive
        return self._asdict() | {"final_drive": round(final_drive, 2), "torque": round(torque)}

    def ratings(self) -> dict[str, float]:
        """From 0.25 for the worst of the karts, to 1 for the best."""
        fields = {"Speed": "speed", "Zip": "acceleration", "Grip": "grip", "Drift": "boost_time"}
        ratings = {}
        for label, field in fields.items():
            values = [getattr(kart, field) for kart in KARTS]
            ratings[label] = 0.25 + 0.75 * (getattr(self, field) - min(values)) / np.ptp(values)
        return ratings


KARTS = (
    Kart("rusty", "fox", "#e8362c", "#ffffff", "stripes", "racer", 220, 25.2, 8.0, 1.8, 0.65),
    Kart("clover", "rabbit", "#ff7fbf", "#ffffff", "spots", "rocket", 190, 24.4, 10, 1.75, 0.6),
    Kart("bruno", "bear", "#ffc21f", "#2c2d35", "chevrons", "buggy", 290, 26.2, 6.0, 1.65, 0.5),
    Kart("hopper", "frog", "#25a84a", "#fff06a", "spots", "buggy", 200, 24.5, 8.0, 2.0, 0.5),
    Kart("pip", "penguin", "#2f9bf0", "#ffffff", "chevrons", "rocket", 220, 24.6, 7.5, 1.65, 0.9),
    Kart("miso", "cat", "#8a4fe0", "#ffd23a", "stripes", "racer", 190, 25.8, 6.5, 1.65, 0.55),
)


def model_of(kart: Kart) -> Model:
    livery = Material("livery", texture=texture(kart.name, _livery(kart)), roughness=0.3)
    bodywork, fittings = _BUILDS[kart.build](kart)
    bodywork = join([_tub(), bodywork])
    lamps = pair(blob((0.08, 0.18, 0.1), "#c01818", (-1.04, 0.3, 0.36), 0.5, 8))
    return Model(
        (
            part("bodywork", bodywork, livery, _from_above(bodywork.corners)),
            part("chassis", join([_chassis(), fittings]), GLOSSY),
            part("lamps", lamps, Material("brake lamp", roughness=0.3)),
            # With no "paint", the colour in the car's settings would dye the driver.
            part("badge", blob(0.09, "#ffffff", (0.24, 0, 0.74), sides=6), Material("paint")),
            part("driver", ANIMALS[kart.animal]().moved((-0.22, 0, 0.4))),
            *_wheels(kart),
        )
    )


def _livery(kart: Kart) -> Image.Image:
    """The paint as seen from above, with the nose at the top."""
    wide, long = _LIVERY, 2 * _LIVERY  # twice the size, to be shrunk for smooth edges
    picture = Image.new("RGB", (wide, long), kart.colour)
    pen, middle = ImageDraw.Draw(picture), wide // 2
    if kart.pattern == "stripes":
        for x in middle - 26, middle + 8:
            pen.rectangle((x, 0, x + 18, long), kart.trim)
    for row, y in enumerate(range(0, long + 100, 56)):
        if kart.pattern == "chevrons":
            pen.line([(0, y), (middle, y - 90), (wide, y)], kart.trim, 14)
        for x in range(row % 2 * 32, wide + 1, 64) if kart.pattern == "spots" else ():
            pen.circle((x, y), 12, kart.trim)
    number = Image.new("RGBA", (72, 72))
    pen, font = ImageDraw.Draw(number), ImageFont.load_default(52)
    pen.circle((36, 36), 34, "white", _DARK, 3)
    pen.text((36, 36), str(KARTS.index(kart) + 1), _DARK, font, "mm", stroke_width=2)
    number = number.rotate(180).resize((66, 88))  # to be read from in front
    picture.paste(number, (middle - 33, 52), number)
    return picture.reduce(2)


def _from_above(corners: Floats) -> Floats:
    return np.stack([0.5 - corners[..., 1] / 1.6, 0.5 - corners[..., 0] / (LENGTH + 0.1)], axis=-1)


def _tub() -> Mesh:
    pods = pair(blob((0.8, 0.34, 0.28), _STEEL, (0.02, 0.54, 0.3), 0.45))
    return join([blob((2.1, 0.92, 0.36), _STEEL, (0, 0, 0.32), 0.55, 16), pods])


def _chassis() -> Mesh:
    seat = blob((0.16, 0.56, 0.5), _DARK, (-0.48, 0, 0.62), 0.5, 8)
    wheel = hoop(0.17, 0.028, _DARK, 10).turned(0.4, Y_AXIS).moved((0.24, 0, 0.74))
    column = tube([(0.24, 0, 0.74), (0.5, 0, 0.55)], 0.03, _DARK)
    axles = [tube([(x, -0.6, 0.27), (x, 0.6, 0.27)], 0.04, _DARK) for x in (-_AXLE, _AXLE)]
    bumpers = [blob((0.14, 1.0, 0.13), _DARK, (x, 0, 0.23), 0.6, 8) for x in (-1.08, 1.08)]
    return join([seat, wheel, column, *axles, *bumpers])


def _pipe(*path: tuple[float, float, float], radius: float = 0.07) -> Mesh:
    """An exhaust, with a flared end and soot inside."""
    radii = [0.7 * radius] * (len(path) - 1) + [1.2 * radius]
    return join([tube(path, radii, "#7c828e", 8), blob(2.1 * radius, "#101010", path[-1], sides=8)])


def _racer(kart: Kart) -> tuple[Mesh, Mesh]:
    """A low nose, and a wing at each end. Like the others, it gives bodywork and fittings."""
    nose = blob((0.9, 0.62, 0.36), _STEEL, (0.66, 0, 0.45), 0.3)
    wings = [
        blob((0.3, 1.4, 0.07), _STEEL, (1.0, 0, 0.3), 0.7, 8),
        blob((0.34, 1.24, 0.06), _STEEL, (-0.98, 0, 0.8), 0.7, 8),
    ]
    plate = blob((0.34, 0.05, 0.24), kart.trim, (-0.98, 0.61, 0.81), 0.6, 8)
    strut = tube([(-0.85, 0.3, 0.45), (-0.98, 0.3, 0.79)], 0.03, _DARK)
    exhaust = _pipe((-0.7, 0.13, 0.54), (-1.08, 0.13, 0.56))
    engine = blob((0.36, 0.46, 0.24), "#6a6f7c", (-0.74, 0, 0.55), 0.6, 8)
    return join([nose, *wings]), join([engine, pair(plate, strut, exhaust)])


def _buggy(kart: Kart) -> tuple[Mesh, Mesh]:
    """A square bonnet with round lamps, and two tall exhausts."""
    bonnet = blob((0.76, 0.8, 0.42), _STEEL, (0.68, 0, 0.48), 0.6)
    boot = blob((0.46, 0.8, 0.34), _STEEL, (-0.8, 0, 0.52), 0.6)
    lamp = blob((0.16, 0.24, 0.24), _STEEL, (1.02, 0.27, 0.56), sides=8)
    lens = blob((0.12, 0.18, 0.18), "#fff7c2", (1.07, 0.27, 0.56), sides=8)
    stack = _pipe((-0.8, 0.36, 0.5), (-0.84, 0.42, 0.85), (-1.02, 0.46, 1.02), radius=0.08)
    grille = blob((0.06, 0.26, 0.2), _DARK, (1.05, 0, 0.46), 0.6, 8)
    return join([bonnet, boot]), join([grille, pair(lamp, lens, stack)])


def _rocket(kart: Kart) -> tuple[Mesh, Mesh]:
    """A round nose, a jet and two fins."""
    nose = blob((1.0, 0.7, 0.52), _STEEL, (0.62, 0, 0.44))
    jet = tube([(-0.55, 0, 0.58), (-0.8, 0, 0.6), (-1.0, 0, 0.6)], (0.18, 0.24, 0.2), _STEEL, 10)
    fin = blob((0.36, 0.06, 0.6), kart.trim, sides=8).turned(-0.5, Y_AXIS).turned(-0.5, X_AXIS)
    nozzle = tube([(-0.98, 0, 0.6), (-1.12, 0, 0.6)], (0.15, 0.19), _DARK, 10)
    fire = blob((0.06, 0.28, 0.28), "#ff9a1f", (-1.12, 0, 0.6), sides=8)
    tip = blob(0.18, kart.trim, (1.06, 0, 0.45), sides=8)
    fins = pair(fin.moved((-0.88, 0.4, 0.68)))
    return join([nose, jet.smoothed()]), join([fins, nozzle, fire, tip])


_BUILDS = {"racer": _racer, "buggy": _buggy, "rocket": _rocket}


def _wheels(kart: Kart) -> list[Part]:
    """The spots on each hub show it turning."""
    section = [
        (0.15, -0.12),
        (0.23, -0.13),
        (0.27, -0.07),
        (0.27, 0.07),
        (0.23, 0.13),
        (0.15, 0.12),
    ]
    tyre = turned_shape(section, "#26262c", 14).smoothed()
    hub = turned_shape([(0.1, -0.145), (0.16, -0.125), (0.16, 0.125), (0.1, 0.145)], _STEEL, 10)
    spots = ring_of(
        turned_shape([(0.04, -0.15), (0.04, 0.15)], kart.colour, 5).moved((0.09, 0, 0)), 3
    )
    wheel = part("wheel", join([tyre, hub, spots]).turned(math.pi / 2, X_AXIS))
    ends = ("front", _AXLE, 0.92), ("rear", -_AXLE, 1.12)
    return [
        copy_of(wheel, f"wheel-{end}-{side}", placement((x, y, size * _WHEEL_RADIUS), scale=size))
        for end, x, size in ends
        for side, y in (("left", 0.65), ("right", -0.65))
    ]
