"""`Bot`: keeps the results of a game that plays itself, and decides when to stop it."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from hairpin.api.race.race import Race
from hairpin.api.race.results import Result
from hairpin.game.display import Menu, Table

MAX_RACES = 100
MAX_ROUNDS = 20  # times at one of the opening dialogs
MAX_HEATS = 5  # races in a row that may repeat tracks, before that is taken for a loop
MAX_WAIT = 600.0  # s of menus and waiting, with no race


@dataclass(frozen=True)
class PlayedRace:
    """One race of a game that played itself."""

    track: str
    """The track's name."""
    laps: int | None
    """The race's length."""
    simulated_s: float
    """The world's time at the end."""
    state_hash: str
    """The world's, in the step in which the last car finished."""
    results: list[Result]
    """The classification, winner first."""


@dataclass(frozen=True)
class PlayThrough:
    """What `run_game` returns."""

    races: list[PlayedRace]
    """In the order run."""
    ended: str
    """Is "finished" if the game did, "looped" if it had come round again, and otherwise "limit"."""


class Bot:
    """Most games go back to their title for ever, so a bot must see that it has come round.

    It may have if it meets a dialog from before its first race again, and then a track that it has
    raced on. But so does a game that asks "Which car?" before each of two heats. So the bot plays
    on for a few races, and only if those bring nothing new does it drop all but the first round.
    """

    def __init__(self) -> None:
        self.races: list[PlayedRace] = []
        self.ended: Literal["finished", "looped", "limit"] = "finished"
        self.open_ended_seconds = 60.0  # for a race with no laps
        self._opening = Counter[tuple[str, str]]()  # how often each of those dialogs has come up
        self._back_at: dict[tuple[str, str], int] = {}  # the races run when each first came back
        self._tracks: list[tuple[str, float]] = []  # of each race
        self._repeats = 0  # in a row
        self._waited = 0.0

    def has_seen_enough(self, dialog: Menu | Table) -> bool:
        words = dialog.title, dialog.text
        if not self.races or words in self._opening:
            self._opening[words] += 1
        if self.races and words in self._opening:
            self._back_at.setdefault(words, len(self.races))
        return self._ends("looped", self._opening[words] > MAX_ROUNDS)

    def has_raced_enough(self, next_race: Race) -> bool:
        track = next_race.track.name, next_race.track.length
        self._repeats = self._repeats + 1 if self._back_at and track in self._tracks else 0
        self._tracks.append(track)
        if self._repeats == MAX_HEATS:
            del self.races[self._first_round() :]
            return self._ends("looped", True)
        return self._ends("limit", len(self.races) == MAX_RACES)

    def has_waited_enough(self, seconds: float) -> bool:
        self._waited += seconds
        return self._ends("limit", self._waited > MAX_WAIT)

    def record(self, race: Race) -> None:
        world, self._waited = race.world, 0.0
        self.races.append(
            PlayedRace(race.track.name, race.laps, world.time, world.state_hash(), race.results())
        )

    def _first_round(self) -> int:
        """Its races. It ends at a repeated track, after the earliest dialog that has come back."""
        title = next(words for words in self._opening if words in self._back_at)
        later = range(self._back_at[title], len(self._tracks))
        return next(n for n in later if self._tracks[n] in self._tracks[:n])

    def _ends(self, how: Literal["looped", "limit"], condition: bool) -> bool:
        self.ended = how if condition else self.ended
        return condition
