"""Where the window gets its frames: the `Feed` protocol, for a live race and for a replay."""

import operator
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

from hairpin.api.race.race import Race
from hairpin.api.timing.standings import Standing
from hairpin.app.session.racing_lines import PlayerLines
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.overlay.assembly import Assembly
from hairpin.overlay.frame import Frame, FrameContact, FrameProp
from hairpin.overlay.world_frames import RaceFrames
from hairpin.record.replay.replay import Replay
from hairpin.util.errors import InputError

_LONGEST_FRAME = 0.5  # s: after a longer jump, what happened on the way is not shown


class Feed(Protocol):
    @property
    def track(self) -> Level: ...

    @property
    def laps(self) -> int | None: ...

    def frame(self) -> Frame:
        """The present instant. Its time is the race's: negative in the countdown."""

    def standings(self) -> list[Standing]:
        """A row for each car, leader first."""


class LiveFrames(RaceFrames):
    def __init__(self, race: Race, players: Sequence[int] = ()) -> None:
        super().__init__(race)
        self._race, self._players = race, players
        self.track, self.laps = race.track, race.laps
        self.player_lines = PlayerLines(race.track, players)

    def standings(self) -> list[Standing]:
        return self._race.standings()

    def close(self) -> None:
        """Stop watching a race that outlives this."""
        with suppress(InputError):  # it has been closed already
            self._race.remove_hook(self._gather_contacts)

    def _racing(self) -> dict[str, Any]:
        racing = super()._racing()
        driver_lines = self.player_lines.added_to(racing["driver_lines"])
        return racing | {"players": self._players, "driver_lines": driver_lines}


class ReplayFrames:
    """Move it with `go_to`. `events`, and the next frame's contacts, are those of the move."""

    def __init__(self, replay: Replay, players: Sequence[int] = ()) -> None:
        self._players = players  # they keep the colours that they raced in
        self.replay, self.time = replay, replay.start
        self.track, self.laps = replay.track, replay.laps
        self.events: tuple[Event, ...] = ()
        self._contacts: list[FrameContact] = []
        self._all_events = replay.events
        self._event_times = [event.time for event in self._all_events]
        self._assembly = Assembly(replay.names, replay.specs, replay.roster.surfaces)
        self._standings: tuple[float, list[Standing]] | None = None

    def go_to(self, time: float) -> None:
        before, self.time = self.time, min(max(time, self.replay.start), self.replay.end)
        first, last = (bisect_right(self._event_times, t) for t in (before, self.time))
        played = self.time - before < _LONGEST_FRAME
        self.events = self._all_events[first:last] if played else ()
        records = self.replay.overlays.contacts(before, self.time) if played else []
        self._contacts = [FrameContact(*record) for record in records]

    def frame(self) -> Frame:
        replay = self.replay
        specs = replay.specs_at(self.time)
        if any(map(operator.is_not, specs, self._assembly.specs)):
            self._assembly = Assembly(replay.names, specs, replay.roster.surfaces)
        values = replay.frames.at(self.time)
        cell_size, walls, driver_lines = replay.overlays.at(self.time)
        contacts, self._contacts = self._contacts, []
        return self._assembly.frame(
            self.time,
            {"slipstream": 0.0 * values["rpm"]} | values,  # not every replay has it
            [FrameProp(prop.kind, prop.size, prop.pose) for prop in replay.props(self.time)],
            contacts,
            walls=walls,
            triggers=replay.game.triggers(self.time),
            cell_size=cell_size,
            gravity=replay.gravity,
            progress=values["progress"],
            driver_lines=driver_lines,
            players=self._players,
            stored_models=replay.models.files,
        )

    def standings(self) -> list[Standing]:
        """They change only with the replay's own frames, which are fewer than the window's."""
        time = self.replay.frames.last_frame_time(self.time)
        if self._standings is None or self._standings[0] != time:
            self._standings = time, self.replay.standings(time)
        return self._standings[1]
