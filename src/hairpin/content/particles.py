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


class Shape(IntEnum):
    CLOUD = 0  # soft, and fading from the start
    STONE = 1  # a solid lump
    FIRE = 2  # soft, with a white-hot middle while it is young
    SPARK = 3  # a streak along its path
    FLAKE = 4  # a tumbling rectangle
    STAR = 5  # five points, spinning


class Emitter(NamedTuple):
    """Particles of one sort. Each one's speed, size and life are up to 40% less than these."""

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
_FIRE = ((1.0, 0.62, 0.1), (1.0, 0.45, 0.06))
_PAPER = (
    *((0.95, 0.2, 0.25), (1.0, 0.82, 0.15), (0.2, 0.8, 0.4)),
    *((0.2, 0.55, 1.0), (0.95, 0.4, 0.85), (1.0, 1.0, 1.0)),
)
_SPARKS = Emitter(Shape.SPARK, 45, _EMBERS, 0.045, 0.7, 7.0, lift=2.5, ageing=(1, 0.7, 0.5))
_SMOKE = Emitter(
    Shape.CLOUD, 14, ((0.72, 0.72, 0.74),), 1.5, 2.4, 1.6, lift=0.8, drag=1.6, gravity=-1.8
)._replace(first_size=0.2, opacity=0.85, glow=0.0)
_FLAME = Emitter(
    Shape.FIRE, 22, _FIRE, 0.18, 0.7, 1.1, lift=1.4, drag=2.0, gravity=-7.0, first_size=3.0
)._replace(ageing=(0.9, 0.35, 0.3))
_SOOT = _SMOKE._replace(colours=((0.2, 0.19, 0.19),), takes_colour=False)

# Each kind's emitters, in the order that they are drawn.
PARTICLES: dict[str, tuple[Emitter, ...]] = {
    "sparks": (_SPARKS,),
    "smoke": (_SMOKE,),
    "flame": (_FLAME,),
    "confetti": (
        Emitter(Shape.FLAKE, 220, _PAPER, 0.1, 4.5, 8.0, lift=9.0, drag=2.4, gravity=3.2, glow=0.6),
    ),
    "explosion": (
        _SOOT._replace(number=20, size=2.6, speed=5.5, lift=3.0, drag=2.5, gravity=-3.5),
        _FLAME._replace(
            number=30, size=1.3, speed=8.0, lift=3.5, drag=5.0, first_size=0.4
        )._replace(ageing=(0.6, 0.2, 0.3)),
        _SPARKS._replace(size=0.06, life=1.1, speed=15.0, lift=5.0),
    ),
    "stars": (
        Emitter(
            Shape.STAR, 14, ((1.0, 0.84, 0.15),), 0.26, 1.1, 4.5, 3.5, 2.5, 3.0, first_size=0.5
        ),
    ),
}
LONGEST_LIFE = max(emitter.life for emitters in PARTICLES.values() for emitter in emitters)

# A car's own, whose `number` is for each second.
DRIFT_SPARKS = _SPARKS._replace(number=130, size=0.04, life=0.3, speed=3.2, lift=1.8, drag=1.2)
BOOST_FLAME = _FLAME._replace(number=170, size=0.08, life=0.2, speed=0.6, lift=0.0, drag=0.4)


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
    speed, size, life = 1 - 0.4 * random.random((3, count))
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
