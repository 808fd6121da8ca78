"""`Script`: a Python file whose functions hook into a race, and that reloads when it is saved."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Any

from hairpin.api.cars.car import Car
from hairpin.api.drivers.function_driver import check_control_names
from hairpin.api.drivers.senses import Senses
from hairpin.api.race.race import Race
from hairpin.api.world.world import World
from hairpin.core.events import Event
from hairpin.core.math.curves import evaluate
from hairpin.game.game import Game
from hairpin.game.script_file import Choices, Hook, load_program
from hairpin.game.script_undo import (
    Effects,
    EntriesChanged,
    entering_again,
    ignoring_refusal,
    undoing,
)
from hairpin.overlay.sketch import Sketch
from hairpin.record.replay.recorder import ReplayRecorder
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike, Watch, as_path, read_text
from hairpin.util.units import to_kmh
from hairpin.util.user_code.loading import MAX_BYTES, Fault, fault_of

_CONTROLS = ("throttle", "brake", "handbrake", "clutch", "steer")


class Script:
    """An error in the file never stops the race: it goes to `faults`, and that hook is turned off.

    A file that won't load leaves the last good one's hooks at work.
    """

    def __init__(self, path: PathLike) -> None:
        read_text(path, max_bytes=MAX_BYTES)  # a wrong path is refused at once
        self.path = as_path(path).absolute()
        self.choices = Choices()
        self.faults: list[Fault] = []  # since it was last loaded
        self.game: Game | None = None
        self.needs_restart = False  # the last reload can't take effect in this race
        self.replaced_things = False  # the last reload took things from the world, or added some
        self._effects, self._rivals = Effects(), range(0)  # of `on_setup`
        self._watch = Watch(self.path, MAX_BYTES)
        self._hooks: dict[str, Hook] = {}
        self._setup = ExitStack()  # closing it undoes what `on_setup` did
        self._players_own: dict[str, Any] | None = None  # controls that `on_input` replaced
        self._failed_callbacks: set[object] = set()
        self._used = False
        self._load()

    def attach(self, race: Race, car: Car) -> Game:
        """Start on a race, with `car` as the player's. For a second race the file is run afresh."""
        self.detach()
        if self._used:
            self._watch.catch_up()
            self._load()
        self.game = game = Game(race, car)
        self._used = True
        race.world.on_step(self._before_step)
        race.on_step(self._after_step)
        race.world.state.triggers.call = self._call_trigger
        entered, self.needs_restart = len(race.cars), False
        self._set_up(game)
        self._rivals = range(entered, len(race.cars))
        return game

    def detach(self) -> None:
        """Leave the race, and undo the set-up."""
        if self.game is not None:
            self._setup.close()
            self.game.world.remove_hook(self._before_step)
            self.game.race.remove_hook(self._after_step)
            self.game.world.state.triggers.call = operator.call
            self.game = None

    def poll(self, now: float | None = None, between: Callable[[], None] = lambda: None) -> bool:
        """Reload the file if it has been saved. True if a new version is now at work.

        `between` is called when the old set-up has been undone, and before the new one.
        """
        if not self._watch.saved(now) or not self._load():
            return False
        if game := self.game:
            self._setup.close()
            self._effects.added |= bool(game.state)  # so no rewind brings the old script's back
            game.state.clear()
            game.clear_display()
            between()
            self._set_up_again(game)
        return True

    def draw(self, sketch: Sketch) -> None:
        self._call("on_draw", self.game, sketch)

    def _load(self) -> bool:
        program = load_program(self.path)
        if isinstance(program, Fault):
            self.faults = [program]
            return False
        self._hooks, self.choices, self.faults = program
        self._failed_callbacks.clear()
        return True

    def _set_up(self, game: Game) -> None:
        with undoing(game, self._setup) as self._effects:
            self._call("on_setup", game)

    def _set_up_again(self, game: Game) -> None:
        old = self._effects
        self.needs_restart |= old.lasting
        if self.needs_restart:
            return
        with entering_again(game.race, self._rivals) as left_out:
            self._set_up(game)
        self.needs_restart |= bool(left_out) and not self.faults
        self.replaced_things = old.added or self._effects.added or self._effects.lasting

    def _call(self, name: str, *given: object, use: Callable[[Any], None] | None = None) -> None:
        """Call a hook, and hand what it returns to `use`."""
        if (hook := self._hooks.get(name)) is None or self.game is None:
            return
        before = self.game.world.hooks, self.game.race.hooks
        try:
            result = hook.function(*given[: hook.takes])
            if use is None and result is not None:
                raise InputError(f"{name} must return nothing, not {brief(result)}")
            if use is not None:
                if not isinstance(result, Mapping | None):
                    raise InputError(f"{name} must return a dict or nothing, not {brief(result)}")
                use(result or {})
        except KeyboardInterrupt:
            raise
        except EntriesChanged:
            self.needs_restart = True
        except BaseException as error:
            del self._hooks[name]
            self._add_fault(error, hook.line)
        self._adopt_hooks(self.game, before)

    def _call_trigger(self, function: Callable[..., object], *given: object) -> None:
        """Call a trigger's callback. One that raises rests, with any other closure of its code."""
        code = getattr(function, "__code__", None) or id(function)
        if code in self._failed_callbacks or (game := self.game) is None:
            return
        before = game.world.hooks, game.race.hooks
        try:
            function(*given)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._failed_callbacks.add(code)
            self._add_fault(error)
        self._adopt_hooks(game, before)

    def _adopt_hooks(self, game: Game, before: tuple[tuple[Any, ...], tuple[Any, ...]]) -> None:
        world, race = game.world, game.race
        if world.hooks is not before[0]:
            world.hooks = self._adopt(world.hooks, before[0], world.remove_hook)
        if race.hooks is not before[1]:
            race.hooks = self._adopt(race.hooks, before[1], race.remove_hook)

    def _adopt(
        self, hooks: tuple[Any, ...], before: tuple[Any, ...], remove: Callable[[Any], None]
    ) -> tuple[Any, ...]:
        """Hooks that the script has added can't stop the race either, and go when it reloads."""
        guarded = tuple(h if h in before else Guarded(h, self._add_fault) for h in hooks)
        for hook in hooks:
            if hook not in before:
                self._setup.callback(ignoring_refusal, remove, hook)
                if isinstance(owner := getattr(hook, "__self__", None), ReplayRecorder):
                    self._setup.callback(ignoring_refusal, owner.close)
        return guarded

    def _add_fault(self, error: BaseException, line: int | None = None) -> None:
        self.faults.append(fault_of(self.path, error, line))

    def _before_step(self, world: World, dt: float) -> None:
        assert self.game is not None
        self._call("on_step", self.game, dt)
        if "on_input" in self._hooks and not self.game.race.on_grid:  # not while held on the grid
            with suppress(InputError):  # the car has been removed
                self._take_input(self.game)

    def _after_step(self, race: Race, events: list[Event]) -> None:
        assert self.game is not None
        if self._players_own is not None:
            # Or the hook would be shown its own last answer, as if the player had given it.
            with suppress(InputError):
                self.game.car.control(**self._players_own)
            self._players_own = None
        self._call("on_plot", self.game, use=self._plot)
        for event in events:
            self._call("on_event", self.game, event)

    def _take_input(self, game: Game) -> None:
        car, track, timed = game.car, game.track, game.race.timed_cars[game.player]
        asked = {name: float(car.cells.get(f"{name}_input")) for name in _CONTROLS}
        own = dict(asked)
        if car.cells.get("steer_is_angle"):  # a computer driver stands in for the player
            own["steer_angle"] = own.pop("steer")
            asked["steer"] = _steer_for(car, own["steer_angle"])
        controls = dict(asked)

        def obey(returned: Mapping[str, Any]) -> None:
            wanted = {**controls, **returned}
            check_control_names(wanted)
            car.control(**{name: new for name, new in wanted.items() if new is not asked.get(name)})
            self._players_own = own

        place = float(timed.place) % track.length if track.closed else float(timed.place)
        senses = Senses(car, track, game.time, place, float(timed.offset))
        self._call("on_input", senses, controls, use=obey)

    def _plot(self, values: Mapping[str, float]) -> None:
        assert self.game is not None
        for name, value in values.items():
            self.game.plot(name, value)


def _steer_for(car: Car, angle: float) -> float:
    """The `steer` that comes nearest to this angle of the road wheels, at the car's speed."""
    steering = car.spec.steering
    lock = math.radians(steering.max_angle_deg) * evaluate(steering.speed_curve, to_kmh(car.speed))
    return min(max(angle / float(lock), -1.0), 1.0) if lock else 0.0


class Guarded:
    """Wraps a hook that a script added, to catch its errors. It equals it, for `remove_hook`."""

    def __init__(
        self, hook: Callable[..., object], on_error: Callable[[BaseException], None]
    ) -> None:
        self._hook, self._add_fault = hook, on_error
        self._disabled = False

    def __call__(self, *given: object) -> None:
        if self._disabled:
            return
        try:
            self._hook(*given)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._disabled = True
            self._add_fault(error)

    def __eq__(self, other: object) -> bool:
        return other is self or self._hook == other

    def __hash__(self) -> int:
        return hash(self._hook)
