"""The playground, as a game like any other: an `async def main(app)`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from hairpin.api.race.race import Race
from hairpin.content.cars.loading import load_car
from hairpin.content.themes import Look
from hairpin.core.rules.settings import MAX_LAPS
from hairpin.game.app.app import App
from hairpin.game.app.loop import LOADING
from hairpin.game.app.race_flow import FlowOptions, RaceFlow
from hairpin.game.app.runner import Main
from hairpin.game.front_end import Preferences
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground import lessons
from hairpin.game.playground.menu import DRIVE, LESSONS, PAGES, QUIT, MainMenu
from hairpin.game.playground.race_setup import MAX_RIVALS, RaceSetup
from hairpin.game.playground.session import PlaygroundSession
from hairpin.game.racing.session import prepare
from hairpin.record.best_laps.database import BestLaps
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import explaining_failure
from hairpin.util.files.user_folders import data_folder


def playground(
    first: RaceSetup | None = None, live: LiveReload | None = None, look: Look | None = None
) -> Main:
    """With `first`, it opens straight into that race, and leaving goes to the menu."""

    async def main(app: App) -> None:
        _set_up(app, _with_preferences(look or Look(), app.loop.front_end.preferences))
        if first:
            await _drive(app, first, live)
        menu, preferences = MainMenu(app, _make_race), app.loop.front_end.preferences
        while (chosen := await menu.choose()) != QUIT:
            try:
                if chosen == DRIVE:
                    app.loop.warn(preferences.save())
                    await _drive(app, _chosen_setup(preferences))
                elif chosen == LESSONS:
                    await _take_lessons(app)
                else:
                    await app.loop.show_page(PAGES[chosen])
            except InputError as error:
                app.loop.warn(error)

    return main


def one_race(setup: RaceSetup, live: LiveReload | None = None, look: Look | None = None) -> Main:
    """It ends when the race is left, as the editor's test drive does."""

    async def main(app: App) -> None:
        _set_up(app, look)
        await _drive(app, setup, live, can_quit=False)

    return main


def _set_up(app: App, look: Look | None) -> None:
    app.developer_keys, app.current_look = True, look or Look()


def _with_preferences(look: Look, preferences: Preferences) -> Look:
    hour = preferences.time_of_day if look.time_of_day is None else look.time_of_day
    return replace(look, theme=look.theme or preferences.theme or None, time_of_day=hour)


def _chosen_setup(chosen: Preferences) -> RaceSetup:
    return RaceSetup(
        chosen.track,
        load_car(chosen.car),
        chosen.car,
        rivals=min(chosen.rivals, MAX_RIVALS),
        laps=min(chosen.laps, MAX_LAPS) or None,
        players=chosen.players,
        skill=chosen.skill,
    )


def _make_race(setup: RaceSetup) -> Race:
    """Make the race, having run all the compiled code that playing it will need."""
    race = setup.make_race()
    prepare(race, setup.player_cars)
    trial = replace(setup, track=race.track, rivals=1, players=1, self_driving=True).make_race()
    BestLaps().watch(trial)
    trial.advance(0.05)
    trial.rescue(0)
    trial.restore(trial.snapshot())
    return race


async def _drive(
    app: App,
    setup: RaceSetup,
    live: LiveReload | None = None,
    *,
    can_quit: bool = True,
) -> None:
    """Esc gives up waiting for the race to load."""
    loop = app.loop
    loop.scene, loop.loading = None, LOADING
    try:
        await loop.frame()
        making = loop.start(partial(_make_race, setup))
        while not making.done():
            await loop.frame()
            if "back" in loop.inputs.moves:
                making.cancel()
                return
    finally:
        loop.loading = None
    session = PlaygroundSession(loop, setup, making.result(), live or LiveReload())
    try:
        await RaceFlow(
            loop, session, FlowOptions(replay=True, for_points=False, can_quit=can_quit)
        ).run()
    finally:
        loop.scene = None
        if session.live.script:
            session.live.script.detach()


async def _take_lessons(app: App) -> None:
    """A lesson is run from a copy in the user's data folder, for the student to edit."""
    pages = list(lessons.lesson_pages().values())
    choices, last = {lessons.lesson_title(page): page for page in pages} | {"Back": None}, 0
    while page := await app.menu("Lessons", choices, selected=last, back=None):
        last, script = pages.index(page), _own_copy(page)
        text = (
            f"{lessons.lesson_opening(page)}\n\n"
            f"Read {page.name}, put your answer in {script.name}, and save it to try again. "
            f"Both are in {script.parent}"
        )
        start = {"Start": True, "Back": False}
        if await app.menu(lessons.lesson_title(page), start, text=text, back=False):
            live = await app.load(LiveReload, script)
            await _drive(app, RaceSetup.of_script(live.choices), live)


def _own_copy(page: Path) -> Path:
    folder = data_folder().absolute() / "lessons"
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return next(path for path, _ in [*lessons.copy_lesson(page, folder)] if path.suffix == ".py")
