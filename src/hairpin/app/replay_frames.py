"""`ReplayFrames`: the feed of a replay."""

import operator
from bisect import bisect_right

import numpy as np

from hairpin.overlay.assembly import WHEEL_READINGS, Assembly
from hairpin.overlay.frame import Frame, FrameContact, FrameProp
from hairpin.record.replay import Replay
from hairpin.timing.events import Event
from hairpin.timing.standings import Standing
from hairpin.track.track import Track

_LONGEST_FRAME = 0.5  # s: after a longer jump, what happened on the way is not shown


class ReplayFrames:
    """Move it with `go_to`. `events`, and a frame's contacts, are those since the last move."""

    def __init__(self, replay: Replay) -> None:
        self.replay, self.time = replay, replay.start
        self.events: tuple[Event, ...] = ()
        self._all_events = replay.events
        self._event_times = [event.time for event in self._all_events]
        self._assembly = Assembly(replay.names, replay.specs, replay._subjects.surfaces)
        self._standings: tuple[float, list[Standing]] | None = None

    @property
    def track(self) -> Track:
        return self.replay.track

    @property
    def laps(self) -> int | None:
        return self.replay.laps

    def go_to(self, time: float) -> None:
        before, self.time = self.time, min(max(time, self.replay.start), self.replay.end)
        first, last = (bisect_right(self._event_times, t) for t in (before, self.time))
        self.events = self._all_events[first:last] if self.time - before < _LONGEST_FRAME else ()

    def frame(self) -> Frame:
        replay = self.replay
        specs = replay._specs_at(self.time)
        if any(map(operator.is_not, specs, self._assembly.specs)):
            self._assembly = Assembly(replay.names, specs, replay._subjects.surfaces)
        values = replay._reel.at(self.time)
        return self._assembly.frame(
            self.time,
            values,
            {name: values[f"wheels.{name}"] for name in WHEEL_READINGS},
            [FrameProp(prop.kind, prop.size, prop.pose) for prop in replay.props(self.time)],
            [
                FrameContact(e.car, np.array(e.point), np.zeros(3), e.impulse, e.closing_speed)
                for e in self.events
                if e.kind == "contact" and e.car is not None
            ],
        )

    def standings(self) -> list[Standing]:
        """They change only with the replay's own frames, which are fewer than the window's."""
        time = self.replay._reel.last_frame_time(self.time)
        if self._standings is None or self._standings[0] != time:
            self._standings = time, self.replay.standings(time)
        return self._standings[1]
