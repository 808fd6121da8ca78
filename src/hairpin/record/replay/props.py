"""Loose cones and boxes in a replay. Most never move, so only their changes are stored."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from hairpin.api.cars.readings import Pose
from hairpin.api.world.world import World
from hairpin.record.frames import nlerp, pose_of
from hairpin.record.replay.packing import check_orientations, finite
from hairpin.util.arrays import Floats

Change = dict[str, Any]


class RecordedProp(NamedTuple):
    """A loose cone or box at one time of a replay."""

    id: int
    """As in its world."""
    kind: str
    """Either "cone" or "box"."""
    size: tuple[float, ...]
    """Length, width and height, in metres."""
    pose: Pose[float]
    """Of its centre of mass."""


class PropWatcher:
    """Notes each prop when it is first seen, whenever it has moved, and when it has gone."""

    def __init__(self, world: World) -> None:
        self._world, self._table = world, world.state.bodies.props
        self._bytes: bytes | None = None
        self._moved = True  # between the last two samples
        self._known: dict[int, list[float] | None] = {}
        self._changes: list[Change] = []

    def sample(self, time: float) -> None:
        rows = self._table.rows
        self._moved = (now := rows.tobytes()) != self._bytes
        if not self._moved:
            return
        self._bytes = now
        poses = np.hstack([rows["position"].round(3), rows["orientation"].round(4)]).tolist()
        here = dict(zip(rows["id"].astype(np.int64).tolist(), poses, strict=True))
        handles = self._world.props if any(self._known.get(n) is None for n in here) else ()
        for place, (prop_id, pose) in enumerate(here.items()):
            if pose != (known := self._known.get(prop_id)):
                change = {"time": time, "id": prop_id, "pose": pose}
                if known is None:
                    change |= {"kind": handles[place].kind, "size": rows["size"][place].tolist()}
                self._changes.append(change)
        gone = self._known.keys() - here.keys()
        self._changes += [{"time": time, "id": prop_id, "pose": None} for prop_id in sorted(gone)]
        self._known = dict(here)

    def may_move(self) -> bool:
        """Whether any might move before a car next hits something."""
        rows, platforms = self._table.rows, self._world.state.bodies.platforms.rows
        return self._moved or rows.tobytes() != self._bytes or len(rows) * len(platforms) > 0

    def start_again(self) -> None:
        """After a rewind, what was last noted may have been undone."""
        self._bytes, self._known = None, dict.fromkeys(self._known)

    def take(self) -> list[Change]:
        changes, self._changes = self._changes, []
        return changes


class _State(NamedTuple):
    time: float
    pose: Floats | None
    kind: str
    size: tuple[float, ...]


class PropHistory:
    def __init__(self, changes: Iterable[Change], hz: float) -> None:
        self._interval = 1 / max(finite(hz).item(), 1)
        self._states: dict[int, list[_State]] = {}
        for change in changes:
            states = self._states.setdefault(int(change["id"]), [])
            # A prop whose first sight was in a damaged chunk has no shape, and is left out.
            last = states[-1] if states else _State(0.0, None, "", ())
            kind, size, pose = str(change.get("kind", last.kind)), last.size, None
            if "size" in change:
                size = tuple(finite(change["size"]).reshape(3).tolist())
            if change["pose"] and kind:
                pose = finite(change["pose"]).reshape(7)
                check_orientations(pose[3:])
            states.append(_State(finite(change["time"]).item(), pose, kind, size))

    def at(self, time: float) -> tuple[RecordedProp, ...]:
        props = []
        for prop_id, states in self._states.items():
            n = bisect_right(states, time, key=lambda state: state.time)
            if n == 0 or (state := states[n - 1]).pose is None:
                continue
            start = end = state.pose
            share = 0.0
            if n < len(states) and (later := states[n].pose) is not None:
                span = min(states[n].time - state.time, self._interval)  # it lay still until then
                end, share = later, max(1 - (states[n].time - time) / span, 0.0)
            position = start[:3] + (end[:3] - start[:3]) * share
            pose = pose_of(position, nlerp(start[3:], end[3:], share))
            props.append(RecordedProp(prop_id, state.kind, state.size, pose))
        return tuple(props)
