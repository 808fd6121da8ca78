"""`RemoteBodies`: the server's props and triggers, as a client knows them.

A player's own world predicts the props, so a cone flies as soon as it is hit, and the server's word
corrects it. A spectator predicts nothing, and sees each between the last two poses that it heard.
"""

from collections import deque
from collections.abc import Iterable

import numpy as np

from hairpin.api.bodies.bodies import Bodies
from hairpin.api.bodies.tables import PROPS
from hairpin.api.triggers.changes import TriggerRows, TriggerWatcher, gather
from hairpin.api.triggers.table import MAX_TRIGGERS
from hairpin.api.world.world import World
from hairpin.core.collision.bodies import SLEEP_AFTER
from hairpin.core.collision.records import CONE
from hairpin.net.client.interpolation import MAX_EXTRAPOLATION
from hairpin.net.protocol.bodies import origin_of, read_prop, read_trigger
from hairpin.net.protocol.codec import ProtocolError
from hairpin.net.protocol.datagrams import ticks_between_states
from hairpin.net.protocol.messages import BodyChange
from hairpin.overlay.frame import FrameProp
from hairpin.record.frames import nlerp, pose_of
from hairpin.util.arrays import Floats, Records

_KEPT = 8  # poses of each prop


class RemoteBodies:
    """`world` is new, so its props and triggers are the level's."""

    def __init__(self, world: World) -> None:
        self._dt, self._origin = world.dt, origin_of(world)
        self._interval = ticks_between_states(world.hz) * world.dt
        self._of_level = world.state.bodies.props.rows.copy()
        self._of_level["sleep_time"] = SLEEP_AFTER  # the server tells of any that moves
        self._level_triggers = TriggerWatcher(world.state.triggers).changes(0.0)
        self.start_again()

    def start_again(self) -> None:
        """Know only the level, as the server assumes when it sends a lineup."""
        rows = self._of_level
        self._props: dict[int, deque[tuple[int, Records]]] = {  # by id: ticks, each with one row
            int(rows["id"][n]): deque([(0, rows[n : n + 1])], _KEPT) for n in range(len(rows))
        }
        self._fresh = set(self._props)  # those whose last word is yet to be applied, or drawn
        self._newest: Records | None = None  # the last row of each, once that is needed
        self._drawn: dict[int, FrameProp] = {}
        self._all_drawn: tuple[FrameProp, ...] | None = None
        self._triggers = {n: note for n, note in self._level_triggers.items() if note}
        self._gathered: tuple[TriggerRows, Floats] | None = None

    def hear(self, changes: Iterable[BodyChange]) -> None:
        for change in changes:
            if change.is_trigger:
                self._hear_trigger(change)
            else:
                self._hear_prop(change)
        if len(self._props) > PROPS.most or len(self._triggers) > MAX_TRIGGERS:
            raise ProtocolError("it sent more props or triggers than a world can hold")

    def triggers(self, time: float) -> TriggerRows:
        """At a time on the world's clock."""
        self._gathered = rows, times = self._gathered or gather(self._triggers.values())
        return rows.after(time - times)

    def correct(self, bodies: Bodies, tick: int) -> None:
        """Put what has been heard into a player's world, which has just gone back to a tick."""
        if self._newest is None:
            numbers = [PROPS.numbers(self._props[n][-1][1]) for n in sorted(self._props)]
            self._newest = np.array(numbers).reshape(-1).view(PROPS.dtype)
        newest, own = self._newest, bodies.props.rows
        if not (len(newest) or len(own)):
            return
        # What still moves here goes on. A cone that only this client hit goes back once it rests.
        _, there, here = np.intersect1d(newest["id"], own["id"], True, return_indices=True)
        goes_on = (own["sleep_time"][here] < SLEEP_AFTER) | (newest["sleep_time"][there] == 0.0)
        rows = newest.copy()
        rows[there[goes_on]] = own[here[goes_on]]
        for n in tuple(self._fresh):
            heard = [row for when, row in self._props[n] if when <= tick]
            if heard:
                rows[np.searchsorted(rows["id"], n)] = heard[-1][0]
            if len(heard) == len(self._props[n]):
                self._fresh.remove(n)
        bodies.props.replace(rows)
        bodies.changed()

    def props(self, time: float) -> tuple[FrameProp, ...]:
        """For a spectator. It is the same tuple for as long as they all lie still."""
        if self._fresh or self._all_drawn is None:
            self._drawn |= {n: self._prop_at(n, time) for n in tuple(self._fresh)}
            self._all_drawn = tuple(self._drawn[n] for n in sorted(self._drawn))
        return self._all_drawn

    def _hear_trigger(self, change: BodyChange) -> None:
        self._gathered = None
        if change.row:
            self._triggers[change.id] = read_trigger(change, self._origin, self._dt)
        else:
            self._triggers.pop(change.id, None)

    def _hear_prop(self, change: BodyChange) -> None:
        self._newest = self._all_drawn = None
        if change.row:
            heard = change.tick, read_prop(change, self._origin)
            self._props.setdefault(change.id, deque(maxlen=_KEPT)).append(heard)
            self._fresh.add(change.id)
        else:
            self._props.pop(change.id, None)
            self._drawn.pop(change.id, None)
            self._fresh.discard(change.id)

    def _prop_at(self, n: int, time: float) -> FrameProp:
        heard = [(tick * self._dt, rows[0]) for tick, rows in self._props[n]]
        when, row = next((one for one in reversed(heard) if one[0] <= time), heard[0])
        until, later = next((one for one in heard if one[0] > when), (when, row))
        if until > when:
            span = until - when if row["velocity"].any() else min(until - when, self._interval)
            share = min(max(1 - (until - time) / span, 0.0), 1.0)  # if still, it lay so until then
            position = row["position"] + (later["position"] - row["position"]) * share
            turn = nlerp(row["orientation"], later["orientation"], share)
        else:
            ahead = min(max(time - when, 0.0), MAX_EXTRAPOLATION)
            position, turn = (
                row["position"] + row["velocity"] * (ahead, ahead, 0),
                row["orientation"],
            )
            if ahead == MAX_EXTRAPOLATION or not row["velocity"].any():
                self._fresh.discard(n)
        kind = "cone" if row["shape"] == CONE else "box"
        return FrameProp(kind, tuple(row["size"].tolist()), pose_of(position, turn))
