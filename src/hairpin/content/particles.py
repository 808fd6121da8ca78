"""The kinds of particle burst, as plain parameters, and the particles that each gives.

A particle needs no stepping. With drag k and gravity g, its velocity obeys dv/dt = -k v - g, so a
renderer finds its place from its age alone.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hairpin.content.themes import Colour
from hairpin.util.arrays import Floats

MOST_PARTICLES = 4096  # at once, besides the tyres' smoke
_SPREADS = np.array([[0.65], [0.5], [0.45]])  # the shares by which speed, size and life vary


class Shape(IntEnum):
    CLOUD = 0  # soft, and fading from the start
    STONE = 1  # a solid lump
    FIRE = 2  # soft, with a white-hot middle while it is young
    SPARK = 3  # a streak along its path
    FLAKE = 4  # a tumbling rectangle
    STAR = 5  # five points, spinning


class Emitter(NamedTuple):
    """Particles of one sort. Speed, size and life are the most that any has."""

    shape: Shape
    number: int  # in one burst
    colours: tuple[Colour, ...]  # sRGB: each particle takes one at random
    size: float  # m: its radius at the end of its life
    life: float  # s
    speed: float  # m/s, in a random direction
    lift: float = 0.0  # m/s upwards, besides
    drag: float = 1.0  # 1/s
    gravity: float = 9.8  # m/s²; negative for what rises
    first_size: float = 1.0  # as a share of `size`
    opacity: float = 1.0
    glow: float = 1.0  # 1 shines by itself, and 0 darkens with the night
    ageing: Colour = (1.0, 1.0, 1.0)  # the factor on its colour by the end of its life
    takes_colour: bool = True  # whether a burst's own colour replaces `colours`


_EMBERS = ((1.0, 0.85, 0.3), (1.0, 0.62, 0.15))
_GOLD = (1.0, 0.84, 0.15)
_FIRE = ((1.0, 0.8, 0.2), (1.0, 0.58, 0.08), (1.0, 0.4, 0.05))
_PAPER = (
    *((0.95, 0.2, 0.25), (1.0, 0.82, 0.15), (0.2, 0.8, 0.4)),
    *((0.2, 0.55, 1.0), (0.95, 0.4, 0.85), (1.0, 1.0, 1.0)),
)
_SPARKS = Emitter(Shape.SPARK, 60, _EMBERS, 0.055, 0.75, 8.5, lift=3.0, ageing=(1, 0.7, 0.5))
_SMOKE = Emitter(Shape.CLOUD, 16, ((0.72, 0.72, 0.74),), 1.7, 2.6, 2.6, lift=1.2)._replace(
    drag=1.6, gravity=-1.8, first_size=0.2, opacity=0.9, glow=0.0
)
_FLAME = Emitter(Shape.FIRE, 26, _FIRE, 0.2, 0.75, 2.0, lift=3.4)._replace(
    drag=2.5, gravity=-6.0, first_size=3.0, ageing=(0.95, 0.45, 0.3)
)
_SOOT = _SMOKE._replace(colours=((0.2, 0.19, 0.19),), opacity=1.0, takes_colour=False)
_FIREBALL = _FLAME._replace(number=40, size=1.15, speed=12.0, lift=6.0, drag=5.0, first_size=0.5)

# Each kind's emitters, in the order that they are drawn.
PARTICLES: dict[str, tuple[Emitter, ...]] = {
    "sparks": (_SPARKS,),
    "smoke": (_SMOKE,),
    "flame": (_FLAME,),
    "confetti": (
        Emitter(Shape.FLAKE, 240, _PAPER, 0.11, 4.5, 9.5, 10.0, drag=2.4, gravity=3.2, glow=0.6),
    ),
    "explosion": (
        _SOOT._replace(number=26, size=3.2, speed=8.0, lift=4.5, drag=2.5, gravity=-3.5),
        _FIREBALL,
        _SPARKS._replace(size=0.07, life=1.1, speed=18.0, lift=6.0),
    ),
    "stars": (Emitter(Shape.STAR, 14, (_GOLD,), 0.3, 1.1, 7.5, 4.5, 2.5, 3.0, first_size=0.5),),
}
LONGEST_LIFE = max(emitter.life for emitters in PARTICLES.values() for emitter in emitters)

# A car's own, whose `number` is for each second.
DRIFT_SPARKS = _SPARKS._replace(
    number=190, size=0.05, life=0.28, speed=4.0, lift=2.6, drag=0.7, ageing=(1, 1, 1)
)
BOOST_FLAME = _FLAME._replace(number=220, size=0.09, life=0.2, speed=0.7, lift=0.0, drag=0.4)


class Spawned(NamedTuple):
    """New particles, a row for each."""

    places: Floats
    velocities: Floats
    colours: Floats  # sRGB and opacity
    last_colours: Floats
    sizes: Floats
    lives: Floats
    kinds: Floats  # shape, drag, gravity, first size and glow


def spawn(
    emitter: Emitter,
    places: Floats,
    velocity: ArrayLike,
    random: np.random.Generator,
    colour: ArrayLike | None = None,
    scale: float = 1.0,
) -> Spawned:
    """A particle at each of `places`, thrown from something that moves at `velocity`."""
    count = len(places)
    directions = random.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    speed, size, life = 1 - random.random((3, count)) * _SPREADS
    thrown = (emitter.speed * directions + (0, 0, emitter.lift)) * speed[:, None]
    colours = random.choice(np.array(emitter.colours), count)
    if colour is not None and emitter.takes_colour:
        colours[:] = colour
    kind = (emitter.shape, emitter.drag, emitter.gravity * scale, emitter.first_size, emitter.glow)
    return Spawned(
        places,
        scale * thrown + np.asarray(velocity),
        np.column_stack([colours, np.full(count, emitter.opacity)]),
        colours * emitter.ageing,
        scale * emitter.size * size,
        emitter.life * life,
        np.tile(kind, (count, 1)),
    )
