"""How much work a picture may cost."""

from typing import NamedTuple

import moderngl

from hairpin.util.errors import InputError, brief, suggest


class Quality(NamedTuple):
    samples: int  # for each pixel, to smooth edges; 0 is one plain sample
    most_rows: int  # a taller picture is drawn smaller, and stretched
    shadow_radii: tuple[float, ...]  # m, for each cascade
    shadow_texels: int
    anisotropy: float  # keeps the ground sharp at a glancing angle
    tree_share: float
    headlamps: int  # how many cars light the road at night: at most 8


QUALITIES = {
    "low": Quality(0, 540, (16.0, 96.0), 1024, 1.0, 0.35, 3),
    "medium": Quality(4, 1080, (12.0, 48.0, 256.0), 1024, 4.0, 0.7, 6),
    "high": Quality(8, 8192, (12.0, 56.0, 320.0), 2048, 16.0, 1.0, 8),
}
_SOFTWARE_DRIVERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


def find_quality(name: str) -> Quality:
    if name not in QUALITIES:
        raise InputError(f"there is no quality {brief(name)}: {suggest(name, QUALITIES)}")
    return QUALITIES[name]


def is_software(ctx: moderngl.Context) -> bool:
    """Whether the processor draws, for want of a graphics card."""
    return any(word in ctx.info["GL_RENDERER"].lower() for word in _SOFTWARE_DRIVERS)


def default_quality(ctx: moderngl.Context, interactive: bool = True) -> str:
    """The best that keeps up with a player. A screenshot or a video can wait for the best."""
    return "low" if interactive and is_software(ctx) else "high"
