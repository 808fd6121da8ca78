"""`RemoteRace`: one of a server's races, as a client follows it. It has no sockets and no clock.

Distant cars are interpolated, a little in the past. The own car is predicted, a little in the
future. A car alongside would be drawn lengths from where it can be hit, so the nearer one is, the
more it is drawn as predicted too.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.core.math.rotations import norm
from hairpin.core.math.scalar import TINY
from hairpin.net.client.bodies import RemoteBodies
from hairpin.net.client.clock import Playhead, ServerClock
from hairpin.net.client.input import PlayerInput
from hairpin.net.client.interpolation import InterpolationBuffer, Smoother, mix
from hairpin.net.protocol import car_rows as rows
from hairpin.net.protocol.car_rows import AT
from hairpin.net.protocol.datagrams import StateReader, ticks_between_states
from hairpin.net.protocol.messages import Lineup, State
from hairpin.overlay.assembly import Assembly
from hairpin.overlay.frame import Frame, FrameContact
from hairpin.overlay.world_frames import WorldFrames
from hairpin.util.arrays import Floats

_NEAR, _FAR = 15.0, 75.0  # m
_MOST_CONTACTS = 64  # in one frame


class RemoteRace:
    """`index` is the player's car, or None for a spectator. `world` is new, and has no cars."""

    def __init__(
        self,
        world: World,
        lineup: Lineup,
        specs: Sequence[CarSpec],
        index: int | None,
        driver: Driver | DriverFunction | None = None,
        round_trip: float = 0.1,
    ) -> None:
        self.lineup, self.index, self._world = lineup, index, world
        self.grid = grid = Race(world, laps=lineup.laps, countdown=lineup.countdown)
        for entrant, spec in zip(lineup.entrants, specs, strict=True):
            grid.add_car(spec, name=entrant.name)
        self.clock = ServerClock(ticks_between_states(world.hz) * world.dt, round_trip)
        self.player = None if index is None else PlayerInput(grid, index, self.clock, driver)
        self.bodies = RemoteBodies(world)
        if self.player:
            self.player.prediction.correct_bodies = self.bodies.correct
        self.correction = 0.0  # m, in the last `advance`
        self._contacts: deque[FrameContact] = deque(maxlen=_MOST_CONTACTS)  # for the next frame
        own = self.player.prediction.own if self.player else None
        self._reader = StateReader(grid.cars, grid.track, own)
        self._frames, self._fitted = WorldFrames(world, grid.cars), rows.wheels_fitted(list(specs))
        self._assembly = Assembly(grid.names, specs, [s.name for s in world.ground.surfaces])
        self._history = InterpolationBuffer(
            self._tabulate(self._frames.frame(), np.zeros(len(specs)))
        )
        self._shown, self._smoother = Playhead(), Smoother(len(specs))
        self._green, self._newest = round(lineup.countdown * world.hz), -1
        self._warm_up()

    @property
    def time(self) -> float:
        """Seconds since the start: the own car's, or else those of the cars as they are shown."""
        playhead = self.player.playhead if self.player else self._shown
        return max(playhead.time, 0.0) - self._green * self._world.dt

    def advance(self, now: float, elapsed: float, states: Sequence[State]) -> None:
        """Take in the states that came in the last `elapsed` local seconds, and catch up."""
        self.correction = 0.0
        if states:
            self._hear(now, states)
        if self._newest >= 0:
            elapsed *= self.clock.rate
            newest = self._newest * self._world.dt
            self._shown.follow(self.clock.heard(now) - self.clock.delay, elapsed, newest)
            self._smoother.fade(elapsed)
            if self.player:
                self.player.advance(now, elapsed)

    def note(self, events: Sequence[Event]) -> None:
        """Keep the server's contact events for the next frame's sparks and sounds."""
        for event in events:
            if event.kind == "contact" and event.car is not None:
                point = np.array(event.point)
                away = self._interpolated()[event.car, AT["position"]] - point
                normal = away / max(float(norm(away)), TINY)
                hit = FrameContact(event.car, point, normal, event.impulse, event.closing_speed)
                self._contacts.append(hit)

    def frame(self) -> Frame:
        table, local = self._smoother.applied(self._interpolated()), self._frames.frame(contacts=())
        if self.player:
            predicted = self.player.smoother.applied(
                self._tabulate(local, table[:, AT["progress"]])
            )
            away = norm(local.position - local.position[self.player.index])
            table = mix(predicted, table, np.clip((away - _NEAR) / (_FAR - _NEAR), 0, 1))
        contacts = tuple(self._contacts)
        self._contacts.clear()
        values = rows.readings(table, self._fitted)
        players = (self.player.index,) if self.player else ()
        racing: dict[str, Any] = {"progress": values["progress"], "players": players}
        now = self.time + self._green * self._world.dt
        props = local.props if self.player else self.bodies.props(now)
        racing["triggers"] = self.bodies.triggers(now)
        return self._assembly.frame(self.time, values, props, contacts, **racing)

    def _hear(self, now: float, states: Sequence[State]) -> None:
        dt, before, latest_own = self._world.dt, self._interpolated(), None
        for state in sorted(states, key=lambda state: state.tick):
            seen = self._reader.read(state.cars)
            self._green = seen.green
            self._history.add(state.tick * dt, seen.cars, seen.rows)
            latest_own = (state, seen.own) if seen.own else latest_own
        if state.tick > self._newest:  # any others waited for this client, and not for the network
            self._newest = state.tick
            self.clock.hear(now, state.tick * dt)
            if state.newest_input is not None:
                self.clock.note_receipt(now, state.tick * dt, state.newest_input)
        self._smoother.absorb(_poses(before), _poses(self._interpolated()))
        if self.player and latest_own:
            state, own = latest_own
            self.player.prediction.green = self._green
            self.correction = self.player.correct(state, own, self._history.at(state.tick * dt))

    def _interpolated(self) -> Floats:
        return self._history.at(max(self._shown.time, 0.0))

    def _tabulate(self, frame: Frame, progress: Floats) -> Floats:
        of_race = {"progress": progress, "solid": np.ones(len(progress))}
        return rows.tabulate({**frame.readings, **of_race}, self._fitted)

    def _warm_up(self) -> None:
        """Compile or load the physics now, while the countdown waits."""
        if self.player:
            start = self._world.snapshot()
            self._world.step()
            self._world.restore(start)


def _poses(table: Floats) -> tuple[Floats, Floats]:
    return table[:, AT["position"]], table[:, AT["orientation"]]
