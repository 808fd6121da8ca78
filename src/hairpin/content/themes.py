"""Themes, which say what kind of country a level lies in, and `Look`, which chooses one."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from hairpin.util import checks
from hairpin.util.errors import InputError, brief, suggest

ThemeName: TypeAlias = Literal["forest", "desert", "snow", "city"]
THEME_NAMES: tuple[str, ...] = get_args(ThemeName)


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
