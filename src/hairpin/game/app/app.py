"""`App`: what a game's `main` is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar, cast

from numpy.typing import ArrayLike

from hairpin.api.cars.car import Car
from hairpin.api.drivers.driver import Driver
from hairpin.api.race.race import Race
from hairpin.api.race.results import Result
from hairpin.api.world.world import World
from hairpin.game.app import assets
from hairpin.game.app.awaiting import Awaits, must_be_awaited
from hairpin.game.app.dialogs import (
    MAX_BUTTONS,
    MAX_CHOICES,
    choose,
    highlighting,
    listed,
    make_table,
)
from hairpin.game.app.handles import ModelHandle
from hairpin.game.app.loop import LOADING, FrameLoop, new_scene_id, world_of
from hairpin.game.app.presentation import Presentation
from hairpin.game.app.progress import Progress
from hairpin.game.app.race_flow import FlowOptions, RaceFlow
from hairpin.game.display import HUD_PARTS, Menu, MenuRow, Scene, Table
from hairpin.game.front_end import MAX_PLAYERS
from hairpin.game.racing.replay_models import placed_models
from hairpin.game.racing.session import RaceSession, SessionOptions, prepare
from hairpin.overlay.cameras import CAMERAS
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike

Loaded = TypeVar("Loaded")
_NO_WAY_BACK: Any = ...


class App(Presentation):
    """The window, for a game's `async def main(app)`. Paths start at the script's folder."""

    def __init__(self, loop: FrameLoop, progress: Progress, title: str) -> None:
        super().__init__(loop, title)
        self.awaits = Awaits()
        self._progress = progress
        self._flow: RaceFlow | None = None
        self._player_names: set[str] = set()

    @property
    def progress(self) -> dict[str, Any]:
        """A dict of plain values that is saved as it changes, and is there in the next run."""
        return self._progress

    @property
    def bot(self) -> bool:
        """Whether the game is playing itself, as with `hairpin run`."""
        return self.loop.bot is not None

    @must_be_awaited
    async def menu(
        self,
        title: str,
        choices: Mapping[Any, Any] | Iterable[Any],
        *,
        text: str = "",
        pictures: Mapping[Any, PathLike] | Sequence[PathLike | None] | PathLike | None = None,
        selected: int = 0,
        back: Any = _NO_WAY_BACK,
        layout: Literal["centre", "side"] = "centre",
        on_select: Callable[..., object] | None = None,
    ) -> Any:
        """Return the chosen one of a list, or the value of the chosen key of a dict.

        With `back`, Esc returns that. `pictures` has one for each choice, or is one for them all.
        `on_select(value)` is called whenever the selection moves, to show a preview.
        """
        labels = listed("choices", choices, MAX_CHOICES)
        values = [choices[label] for label in labels] if isinstance(choices, Mapping) else labels
        rows = map(MenuRow, (assets.check_line("a choice", label) for label in labels))
        shown = _pictures(pictures, labels)
        menu = Menu(
            assets.check_line("title", title),
            tuple(replace(row, picture=path) for row, path in zip(rows, shown, strict=True)),
            checks.whole("selected", selected, 0, len(labels) - 1),
            assets.check_text("text", text),
            layout=cast(Any, assets.check_one_of("layout", layout, ("centre", "side"))),
        )
        tell, told = assets.callback("on_select", on_select, "value"), [-1]

        def preview(row: int) -> None:
            if row != told[0]:
                told[0] = row
                tell(values[row])

        chosen = await self._ask(menu, back is not _NO_WAY_BACK, preview)
        return back if chosen is None else values[chosen]

    @must_be_awaited
    async def table(
        self,
        title: str,
        rows: Iterable[Any],
        *,
        columns: Sequence[str] | None = None,
        text: str = "",
        highlight: str | Iterable[str] | None = None,
        buttons: Sequence[str] = ("Continue",),
    ) -> str:
        """Show standings, results, or rows that are lists or dicts. Returns the button chosen.

        A row that holds a name in `highlight` stands out: by default, those of the last players.
        """
        labels = listed("buttons", buttons, MAX_BUTTONS)
        wanted = [highlight] if isinstance(highlight, str) else highlight
        names = self._player_names if wanted is None else set(listed("names", wanted, 1_000, 0))
        table = make_table(title, rows, columns, labels, text)
        marked = [n for n, row in enumerate(table.rows) if names.intersection(row)]
        return cast(str, labels[await self._ask(highlighting(table, marked)) or 0])

    @must_be_awaited
    async def message(
        self, title: str, text: str = "", *, picture: PathLike | None = None, button: str = "OK"
    ) -> None:
        """Show some text until the player goes on."""
        menu = Menu(
            assets.check_line("title", title),
            (MenuRow(assets.check_line("button", button)),),
            text=assets.check_text("text", text),
            picture=None if picture is None else assets.check_picture("picture", picture),
        )
        await self._ask(menu, can_go_back=True)

    @must_be_awaited
    async def settings(self) -> None:
        """Show our page of settings, with the volume and the keys, if the front end has one."""
        if self.loop.has_page("settings"):
            await self.loop.show_page("settings")

    @must_be_awaited
    async def frame(self) -> float:
        """Wait for the next frame. Returns the seconds since the last."""
        await self.loop.frame()
        return self.loop.seconds

    @must_be_awaited
    async def wait(self, seconds: float) -> None:
        """Wait, while any backdrop moves on."""
        left = checks.number("seconds", seconds, 0, 1e9)
        while left > 1e-9:
            await self.loop.frame()
            left -= self.loop.seconds

    @must_be_awaited
    async def load(
        self, function: Callable[..., Loaded], *arguments: Any, text: str = LOADING
    ) -> Loaded:
        """Put `text` on the screen, and then return `function(*arguments)`, which may be slow."""
        if not callable(function):
            raise InputError(f"give the function, as in app.load(f, x), not {brief(function)}")
        label = assets.check_line("text", text)
        return await self.loop.load(partial(function, *arguments), label, threaded=False)

    @must_be_awaited
    async def race(
        self,
        race: Race,
        player: Car | None = None,
        *,
        players: Sequence[Car] | None = None,
        hud: bool | Iterable[str] = True,
        camera: str | None = None,
        on_frame: Callable[..., object] | None = None,
        results: bool = True,
        replay: bool = False,
    ) -> list[Result]:
        """Run a race from its countdown to its results, and return those.

        Two `players` split the screen. `hud` says whether ours is shown, or which parts of it.
        `on_frame(seconds, events)` is called after each frame's steps. With `replay`, the table
        of results offers the replay and a report; with `results=False` there is no table.
        """
        loop, cars = self.loop, _players(race, player, players)
        parts = HUD_PARTS * hud if isinstance(hud, bool) else listed("parts of the HUD", hud, 99, 0)
        options = SessionOptions(
            frozenset(assets.check_one_of("part of the HUD", part, HUD_PARTS) for part in parts),
            None if camera is None else assets.check_one_of("camera", camera, CAMERAS),
            assets.callback("on_frame", on_frame, "seconds", "events"),
            self.items.snapshot,
        )
        flow_options = FlowOptions(
            results=assets.check_flag("results", results),
            replay=assets.check_flag("replay", replay),
            models=lambda: placed_models(self.items.of_kind(ModelHandle), race),
            developer_keys=lambda: self.developer_keys,
            filter_input=self.actions.only_ours,
        )
        for model in {car.spec.appearance.model for car in race.world.cars} - {None}:
            assets.check_model("model", model)
        if loop.bot and loop.bot.has_raced_enough(race):
            loop.quit()

        self.items.begin_race(race.world)
        loop.scene, self._player_names = None, {race.names[n] for n in cars}
        await loop.load(partial(self._prepare, race, cars))
        session = RaceSession(race, cars, loop.front_end.preferences, options)
        self._flow = RaceFlow(loop, session, flow_options)
        try:
            classification = await self._flow.run()
        finally:
            self._flow = None
            self.items.end_race()
        await loop.announce_work()
        return classification

    def end_race(self) -> None:
        """From a callback: make `app.race` return now, with the results so far and no table."""
        if self._flow is None:
            raise InputError("no race is in progress, so there is none to end")
        self._flow.session.ended = True

    def show(
        self,
        scene: Race | World | None,
        *,
        camera: str = "trackside",
        car: Car | None = None,
        eye: ArrayLike | None = None,
        target: ArrayLike | None = None,
    ) -> None:
        """Run a race or a world behind the menus, as for a title or a podium. None shows nothing.

        The camera follows `car`, or the first car. With `eye` and `target`, it stands still.
        """
        if self._flow:
            raise InputError("a race is in progress, so nothing else can be shown until it ends")
        shown = None if scene is None else _backdrop(scene, camera, car, eye, target)
        if shown and self.loop.scene and self._is_shown(shown.source):
            shown = replace(shown, id=self.loop.scene.id)
        else:
            self.items.begin_backdrop(world_of(shown.source) if shown else None)
        self.loop.scene = shown

    def quit(self) -> NoReturn:
        """End the game, as returning from `main` does."""
        self.loop.quit()

    def __repr__(self) -> str:
        return f"<App: {self.title!r}>"

    @property
    def is_watched(self) -> bool:
        return not (self._flow and self._flow.hurrying)

    def _is_shown(self, source: Race | World) -> bool:
        return self.loop.scene is not None and world_of(self.loop.scene.source) is world_of(source)

    def _prepare(self, race: Race, cars: Sequence[int]) -> None:
        for n in cars if self.bot else ():
            if race.entries[n].driver is None:
                race.set_driver(n, Driver())
        prepare(race, cars)

    async def _ask(
        self,
        dialog: Menu | Table,
        can_go_back: bool = False,
        each_frame: Callable[[int], None] = lambda selected: None,
    ) -> int | None:
        try:
            chosen = await choose(self.loop, dialog, can_go_back=can_go_back, each_frame=each_frame)
            await self.loop.announce_work()
        finally:
            self.loop.dialog = None
        return chosen


def _pictures(pictures: Any, labels: list[Any]) -> list[Path | None]:
    if isinstance(pictures, Mapping):
        if strays := [key for key in pictures if key not in labels]:
            raise InputError(f"there is a picture for {brief(strays[0])}, which is not a choice")
        given = [pictures.get(label) for label in labels]
    elif isinstance(pictures, list | tuple):
        given = list(pictures)
    else:
        given = [pictures] * len(labels)
    if len(given) != len(labels):
        raise InputError(f"there are {len(given)} pictures for {len(labels)} choices")
    return [None if path is None else assets.check_picture("picture", path) for path in given]


def _players(race: object, player: Car | None, players: Sequence[Car] | None) -> list[int]:
    """With none given, they are the cars that have no driver; or else the first is watched."""
    if not isinstance(race, Race):
        raise InputError(f"app.race takes an hp.Race, not {brief(race)}")
    if not race.entries:
        raise InputError("the race has no cars yet: add one with race.add_car")
    if race.finished:
        raise InputError("this race is over: make a new hp.Race for each one")
    if player is not None and players is not None:
        raise InputError("give player or players, not both")
    given: object = players if player is None else [player]
    if given is None:
        given = [n for n, entry in enumerate(race.entries) if entry.driver is None] or [0]
    cars = [race.index_of(car) for car in listed("players", given, MAX_PLAYERS)]
    if len(set(cars)) < len(cars):
        raise InputError("the two players have the same car: give each their own")
    return cars


def _backdrop(source: object, camera: str, car: Car | None, eye: object, target: object) -> Scene:
    if not isinstance(source, Race | World):
        raise InputError(f"app.show takes a race, a world or None, not {brief(source)}")
    if (eye is None) != (target is None):
        raise InputError("give both eye and target, or neither")
    if car is not None and car not in source.cars:
        raise InputError(f"{brief(car)} is not in {brief(source)}")
    if not source.cars and (eye is None or isinstance(source, Race)):
        raise InputError("there is no car to follow: add one, or show a world with eye and target")
    cars = (source.cars.index(car) if car else 0,) if source.cars else ()
    scene = Scene(
        new_scene_id(), source, cars, camera=assets.check_one_of("camera", camera, CAMERAS)
    )
    if eye is None:
        return scene
    ends = assets.check_vector("eye", eye), assets.check_vector("target", target)
    if ends[0] == ends[1]:
        raise InputError("eye and target must be different places")
    return replace(scene, eye=ends[0], target=ends[1])
