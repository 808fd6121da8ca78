"""What a front end gives a game: the players' input in each frame, and the means that it has."""

from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from hairpin.game.racing.car_controls import RawInput

MAX_PLAYERS = 2
Move: TypeAlias = Literal["up", "down", "left", "right", "accept", "back"]


class Press(NamedTuple):
    action: str
    player: int = 0


@dataclass(frozen=True)
class FrameInput:
    """Of our own actions the game acts on "menu", "reset", "restart" and "ghost", and with the
    developer's keys on "freeze", "step", "slow_motion" and "rewind". The rest are the front end's.
    """

    presses: tuple[Press, ...] = ()  # since the last frame
    held: frozenset[Press] = frozenset()
    driving: tuple[RawInput, ...] = ()  # for each player
    moves: tuple[Move, ...] = ()  # the menu keys, which can't be rebound
    pointed: int | None = None  # the row or button that the pointer has moved onto or clicked
    click: Move | None = None  # "accept", or "left" on a value's back arrow
    hidden: bool = False  # the window has just been minimised, so a race pauses
    page_closed: bool = False


class Preferences(Protocol):
    """The player's settings that a game's logic reads. The playground's menu sets some too."""

    steering_help: float
    auto_clutch: bool
    ghost: bool
    car: str
    track: str
    my_tracks: tuple[str, ...]
    rivals: int
    laps: int
    players: int
    skill: float
    theme: Any  # a theme's name, or "" for the track's own
    time_of_day: float | None

    def save(self) -> str | None:
        """Returns what to tell the player, if that fails."""


@dataclass
class DefaultPreferences:
    """For a front end that keeps none."""

    steering_help: float = 1.0
    auto_clutch: bool = True
    ghost: bool = True
    car: str = "roadster"
    track: str = "circuit"
    my_tracks: tuple[str, ...] = ()
    rivals: int = 5
    laps: int = 3
    players: int = 1
    skill: float = 0.7
    theme: str = ""
    time_of_day: float | None = None

    def save(self) -> str | None:
        return None


@dataclass(frozen=True)
class FrontEnd:
    pages: Collection[str] = ()  # the names of those that it can show: see `Page`
    preferences: Preferences = field(default_factory=DefaultPreferences)
    # Starts slow work on another thread. With none, it is done between two frames.
    start_job: Callable[[Callable[[], Any]], Future[Any]] | None = None
    developer_keys: bool = False  # what `app.developer_keys` is until the game sets it
    bot: bool = False  # the computer drives and answers, and no progress is read or saved
    hurry: bool = False  # with `bot`: races are run as fast as they can be, and not in real time
