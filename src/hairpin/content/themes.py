"""Themes, which say what kind of country a level lies in, and `Look`, which chooses one.

A theme is plain data. `content/scenery/` makes meshes and light from it, for any front end.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest

ThemeName: TypeAlias = Literal["forest", "desert", "snow", "city"]
THEME_NAMES: tuple[str, ...] = get_args(ThemeName)
Colour: TypeAlias = tuple[float, float, float]


class Land(NamedTuple):
    """The ground round a level. Colours are sRGB."""

    pattern: Literal["meadow", "dunes", "snowfield", "streets"]
    colour: Colour
    lawn: Colour  # of the level's own grass
    patches: Colour  # of far woods, hardpan or asphalt
    rock: Colour  # of steep slopes
    hills: tuple[float, float, float]  # m, roughly: near the track, beyond it, and on the horizon


class Woods(NamedTuple):
    """Two kinds of plant, which grow in clumps. Shapes are named in `scenery/nature.py`."""

    shapes: tuple[str, str]
    heights: tuple[float, float]  # m, least and most
    first_taller: float  # how many times as tall the first kind is
    density: float  # 1 is a forest


class Scatter(NamedTuple):
    """Things that stand alone, such as rocks."""

    shape: str
    heights: tuple[float, float]  # m, least and most
    gaps: tuple[float, float]  # m from the level's ground, least and most
    chance: float  # for each of the terrain's cells, which grow with distance


class Air(NamedTuple):
    """What a theme does to the light. Colours are linear."""

    haze_distance: float  # m at which haze has dimmed a thing to 1/e
    cloudiness: float  # from 0, clear, to 1, overcast
    bounce: Colour  # the light that the ground sends up in full day
    zenith: Colour = (1.0, 1.0, 1.0)  # factors on the sky's colour
    horizon: Colour = (1.0, 1.0, 1.0)
    sunshine: Colour = (1.0, 1.0, 1.0)
    sky_glow: Colour = (0.0, 0.0, 0.0)  # that lamps add to the horizon at night
    snowflakes: int = 0  # how many fall round the camera


class Theme(NamedTuple):
    time_of_day: float  # h, where neither the level nor the look gives one
    land: Land
    air: Air
    woods: Woods
    scatter: tuple[Scatter, ...] = ()
    is_town: bool = False  # with buildings, and street lamps along the road


_GRASS = (0.33, 0.45, 0.19)
THEMES: dict[str, Theme] = {
    "forest": Theme(
        15.0,
        Land("meadow", _GRASS, _GRASS, (0.17, 0.29, 0.16), (0.46, 0.42, 0.35), (2.5, 16, 75)),
        Air(4200.0, 0.5, (0.21, 0.21, 0.15)),
        Woods(("fir", "oak"), (7.5, 13.0), 1.35, 1.0),
    ),
    "desert": Theme(
        16.0,
        Land(
            "dunes",
            colour=(0.77, 0.59, 0.41),
            lawn=(0.46, 0.45, 0.27),
            patches=(0.66, 0.43, 0.30),
            rock=(0.62, 0.35, 0.22),
            hills=(3.0, 7, 22),
        ),
        Air(
            6500.0, 0.15, (0.42, 0.28, 0.17), (0.9, 1.05, 0.95), (1.35, 1.02, 0.8), (1.05, 1, 0.92)
        ),
        Woods(("cactus", "shrub"), (1.8, 3.2), 3.0, 0.5),
        (
            Scatter("boulder", (1.0, 4.5), (4, 160), 0.22),
            Scatter("hoodoo", (12, 30), (25, 320), 0.03),
            Scatter("butte", (60, 140), (220, 1600), 0.022),
            Scatter("mesa", (90, 230), (700, 5000), 0.06),
        ),
    ),
    "snow": Theme(
        10.0,
        Land(
            "snowfield",
            colour=(0.80, 0.83, 0.88),
            lawn=(0.42, 0.44, 0.30),
            patches=(0.30, 0.39, 0.40),
            rock=(0.36, 0.36, 0.40),
            hills=(3.5, 26, 110),
        ),
        Air(
            4200.0,
            0.6,
            (0.42, 0.46, 0.54),
            zenith=(2.0, 1.3, 0.95),
            horizon=(1.15, 1.03, 0.98),
            sunshine=(0.70, 0.73, 0.82),
            snowflakes=8000,
        ),
        Woods(("snowy_fir", "snowy_fir"), (6.5, 11.0), 1.6, 0.75),
        (
            Scatter("drift", (1.2, 2.6), (3, 45), 0.55),
            Scatter("snowy_boulder", (1.5, 5.0), (6, 200), 0.06),
            Scatter("peak", (450, 1050), (2000, 5200), 0.1),
        ),
    ),
    "city": Theme(
        22.0,
        Land(
            "streets",
            colour=(0.50, 0.49, 0.47),
            lawn=(0.28, 0.41, 0.21),
            patches=(0.24, 0.24, 0.26),
            rock=(0.44, 0.43, 0.42),
            hills=(0.0, 0, 35),
        ),
        Air(2600.0, 0.42, (0.22, 0.21, 0.2), horizon=(1.12, 1, 0.92), sky_glow=(0.1, 0.045, 0.1)),
        Woods(("oak", "oak"), (6.0, 9.0), 1.0, 0.12),
        is_town=True,
    ),
}


@dataclass(frozen=True)
class Look:
    """How a level is drawn. It changes nothing that a car feels."""

    theme: str | None = None
    """One of "forest", "desert", "snow" and "city". None is the level's own."""
    time_of_day: float | None = None
    """In hours, from 0 to 24. None is the level's own, or else the theme's usual time."""
    hoardings: bool = True
    """Whether hairpin's own advertising boards are shown."""

    def __post_init__(self) -> None:
        if self.theme is not None and self.theme not in THEME_NAMES:
            advice = suggest(self.theme, THEME_NAMES)
            raise InputError(f"there is no theme {brief(self.theme)}: {advice}")
        if self.time_of_day is not None:
            hours = checks.number("time_of_day", self.time_of_day, 0, 24)
            object.__setattr__(self, "time_of_day", hours)
        if not isinstance(self.hoardings, bool):
            raise InputError(f"hoardings must be True or False, not {brief(self.hoardings)}")

    def settle(self, theme: str, time_of_day: float | None) -> tuple[str, float]:
        """The theme's name and the hour, on a level whose own are these."""
        name = self.theme or theme
        hours = time_of_day if self.time_of_day is None else self.time_of_day
        return name, THEMES[name].time_of_day if hours is None else hours
