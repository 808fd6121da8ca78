"""`Simulation`: a world of cars, each in an episode. The three environments wrap it.

Each car is settled once at each place where an episode may begin, so that a reset is only a copy.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from numpy.typing import NDArray

from hairpin.api.drivers.range_finder import fan_of
from hairpin.api.race.grid import places_for
from hairpin.api.world.storage import BlockArray, Storage
from hairpin.api.world.world import World
from hairpin.content.cars.packing import pack_car
from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.math.portable import square
from hairpin.gym.episodes import (
    BOUND,
    ENDINGS,
    EPISODE,
    EnvArrays,
    PartStates,
    Rules,
    Sensors,
    StartStates,
    act,
    evaluate,
    observation_names,
    restart,
)
from hairpin.gym.options import RENDER_MODES, Options, one_of
from hairpin.jit.binding import Binding
from hairpin.util import checks
from hairpin.util.arrays import Bools, Floats, Ints
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import need_extra

_PLACES = 256
_LAST_PLACE = 0.9  # of a stage's length
_FASTEST = 15.0  # m/s
_START_CORNERING = 2.0  # m/s²: of cornering, at the speed with which a car starts
_HEADING_NOISE = 0.1  # rad


class Starts(NamedTuple):
    distance: Floats
    position: Floats
    heading: Floats
    speed: Floats
    progress: Floats  # that a car has there: negative on a grid


def solo_starts(track: Level, start: object) -> Starts:
    if one_of("start", start, "anywhere", "line") == "line":
        zero = np.zeros(1)
        return Starts(zero, track.point(zero), track.heading(zero), zero, zero)
    span = track.length * (1.0 if track.closed else _LAST_PLACE)
    distance = np.linspace(0, span, _PLACES, endpoint=False)
    aside, askew, pace = np.random.default_rng(0).random((3, _PLACES))
    left, right = track.widths(distance)
    offset = (left + right) * (0.3 + 0.4 * aside) - right
    bend = np.abs(track.curvature(distance[:, None] + np.arange(0, 30, 2))).max(axis=1)
    speed = pace * np.sqrt(_START_CORNERING / np.maximum(bend, _START_CORNERING / square(_FASTEST)))
    heading = track.heading(distance) + _HEADING_NOISE * (2 * askew - 1)
    return Starts(distance, track.point(distance, offset), heading, speed, np.zeros(_PLACES))


def grid_starts(track: Level, cars: Sequence[CarSpec], count: int) -> Starts:
    length, width = max(car.body.length for car in cars), max(car.body.width for car in cars)
    grid = places_for(track, count, length, width)
    return Starts(grid.distance, grid.position, grid.heading, np.zeros(count), grid.distance)


def make_start_states(
    storage: Storage, cars: Sequence[CarSpec], starts: Starts, options: Options
) -> StartStates:
    """Pack the cars' settings for `storage`, and settle them in a world of their own."""
    scratch = World(options.track, hz=options.hz)
    fleet = scratch.add_cars(
        cars[0], starts.position, heading=starts.heading, speed=starts.speed, collide=False
    )
    states = []
    for car in cars:
        fleet.use_specs([car] * len(fleet))
        fleet.reset(starts.position, starts.heading, starts.speed)
        all_cells = scratch.state.storage.all_cells(scratch.state.storage.slots)
        states.append([cells.get_rows(cells.array.layout.states) for cells in all_cells])
    settings = [pack_car(car, storage.tables) for car in cars]
    storage.version += 1  # the tables may have moved
    sheets = storage.cars, storage.axles, storage.wheels
    parts = map(_part, sheets, zip(*settings, strict=True), zip(*states, strict=True))
    length = options.track.length
    laps = (options.laps or np.inf) if options.track.closed else 1
    goal = laps * length - (starts.distance - starts.progress) * (not options.track.closed)
    return StartStates(
        next(parts), next(parts), next(parts), starts.distance, starts.progress, goal
    )


def _part(array: BlockArray, settings: Sequence[Floats], states: Sequence[Floats]) -> PartStates:
    layout = array.layout
    packed = np.reshape(settings, (len(settings), -1, layout.height))[..., layout.settings]
    rows: tuple[Ints, Ints] = layout.settings, layout.states
    settled = np.reshape(states, (len(states), -1, packed.shape[1], len(layout.states)))
    return PartStates(array.numbers, *rows, np.ascontiguousarray(packed), settled)


if TYPE_CHECKING:
    from hairpin.app.world_viewer import WorldViewer

Picture = NDArray[np.uint8]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 20}
_INFO_KEYS = "progress", "offset", "speed", "off_road", "laps", "lap_time", "variant"
_ENDINGS = np.array(ENDINGS, object)


def action_space() -> "Box[Any]":
    return Box(-1.0, 1.0, (2,), np.float32)


def observation_space(names: Sequence[str]) -> "Box[Any]":
    return Box(-BOUND, BOUND, (len(names),), np.float32)


class Simulation:
    """Its cars pass through each other and through props, unless they are told to collide."""

    def __init__(
        self, options: Options, variants: Sequence[CarSpec], starts: Starts, count: int
    ) -> None:
        self.options, self._variants = options, variants
        self.metadata = METADATA | {"render_fps": 1 / options.action_seconds}
        self.names = observation_names(len(options.look_ahead), len(options.rays))
        self.world = World(options.track, hz=options.hz)
        self.world.add_cars(variants[0], starts.position[[0] * count], collide=False)
        storage = self.world.state.storage
        self.episodes = episodes = np.zeros(count, EPISODE)
        episodes["slot"], episodes["first_axle"] = storage.slots, storage.first_axles(storage.slots)
        episodes["start_count"] = len(starts.distance)
        self.observations = np.zeros((count, len(self.names)), np.float32)
        self.sensors = Sensors(
            options.look_ahead, fan_of(tuple(options.rays.tolist())), options.ray_reach
        )
        env = EnvArrays(
            episodes,
            self.observations,
            storage.cars.records,
            storage.wheels.records,
            options.track.centre_line,
            make_start_states(storage, variants, starts, options),
            Rules(options.action_seconds, options.run_off, options.penalty),
            self.sensors,
        )
        self._actions, self._chosen = np.zeros((count, 2)), np.zeros(count, bool)
        self._restart = Binding(restart, (env, self._chosen), ())
        self._act = Binding(act, (env, self._actions), ())
        self._evaluate = Binding(evaluate, (env,), ())
        self._infos = episodes[[*_INFO_KEYS, "ending", "reward"]]
        self._has_begun = False
        self._viewer: WorldViewer | None = None

    def seed(self, car: int, generator: np.random.Generator) -> None:
        self.episodes["random"][car] = generator.integers(2**64, dtype=np.uint64)

    def restart(self, chosen: Bools | bool) -> None:
        self._chosen[:], self._has_begun = chosen, True
        self._restart.call(())
        if len(self._variants) > 1:
            self.world.state.bodies.forget_sizes()

    def step(self, actions: object, shape: tuple[int, ...]) -> None:
        """`actions` must have this shape, and be finite. If not, nothing changes."""
        self.need_reset("step")
        is_plain = isinstance(actions, np.ndarray) and actions.dtype.kind == "f"
        given: Any = actions if is_plain else checks.numbers("action", actions)
        if given.shape != shape:
            raise InputError(
                f"an action is steer and pedal, so the shape must be {shape}, not {given.shape}"
            )
        self._actions[:] = given
        if not self._act.call(()):
            checks.numbers("action", actions)  # it raises, saying which
        self.world.step(self.options.steps_per_action)
        self._evaluate.call(())

    def outcome(self, car: int) -> tuple[float, int, dict[str, Any]]:
        """One car's reward, ending and info."""
        *values, ending, reward = self._infos.item(car)
        return reward, ending, dict(zip(_INFO_KEYS, values, strict=True), ending=ENDINGS[ending])

    def infos(self, chosen: Bools) -> dict[str, Any]:
        """Every car's info in Gymnasium's vector form, in which each key has a mask."""
        infos = {name: self.episodes[name].copy() for name in _INFO_KEYS}
        infos["ending"] = _ENDINGS[self.episodes["ending"]]
        return infos | {f"_{name}": chosen.copy() for name in infos}

    def need_reset(self, before: str) -> None:
        if not self._has_begun:
            raise ResetNeeded(f"call reset() before {before}()")

    def render(self, shown: int, watched: int = 0) -> Picture | None:
        """Draw the first `shown` cars, as `render_mode` says."""
        if self.options.render_mode is None:
            return None
        return self._viewer_of(shown).show(watched, self.options.action_seconds)

    def render_each(self) -> tuple[Picture, ...]:
        """A picture of each car alone. It is for the mode "rgb_array"."""
        return self._viewer_of(len(self.episodes)).pictures_of_each(self.options.action_seconds)

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()
        self._viewer = None

    def _viewer_of(self, shown: int) -> "WorldViewer":
        options = self.options
        self.need_reset("render")
        self._sync_specs(shown)
        if self._viewer is None:
            need_extra("play")
            from hairpin.app.world_viewer import WorldViewer

            self._viewer = WorldViewer(
                self.world,
                options.track,
                shown,
                options.camera,
                options.render_size,
                offscreen=options.render_mode == "rgb_array",
            )
        return self._viewer

    def _sync_specs(self, count: int) -> None:
        """Tell the world which variant each car now is, since a compiled reset can't."""
        storage = self.world.state.storage
        for slot, variant in self.episodes[["slot", "variant"]][:count].tolist():
            if storage.specs[slot] is not self._variants[variant]:
                storage.specs[slot] = self._variants[variant]
                storage.version += 1


def check_reset_options(options: object, *allowed: str) -> None:
    if options is not None and not (isinstance(options, dict) and set(options) <= set(allowed)):
        takes = f"only the option {allowed[0]!r}" if allowed else "no options"
        raise InputError(f"reset takes {takes}, not {brief(options)}")


def step_limit(name: str, steps: object) -> float:
    """As in `gymnasium.make`, -1 means that there is none."""
    return np.inf if steps is None or steps == -1 else checks.whole(name, steps, 1)
