"""`RaceFlow`: a race from its countdown to its results, with the pause menu on the way."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from hairpin.api.race.results import Result
from hairpin.game.app.dialogs import choose, highlighting, make_table
from hairpin.game.app.loop import FrameLoop, new_scene_id
from hairpin.game.display import Menu, MenuRow, Notice
from hairpin.game.front_end import FrameInput
from hairpin.game.racing.recording import Recording
from hairpin.game.racing.session import RaceSession
from hairpin.overlay.wording import ordinal
from hairpin.record.replay.models import ShownModels
from hairpin.util.errors import InputError

_SKIP_AFTER = 1.0  # s after the flag: until then, a player may still be working the controls
_RESULTS_AFTER = 3.0  # s after the flag
_HURRIED_SECONDS = 5.0  # of the race in each frame, while the wait is skipped


@dataclass(frozen=True)
class FlowOptions:
    results: bool = True  # show them at the end
    replay: bool = False  # and offer the replay and the report
    models: ShownModels = dict  # of the game, for the replay
    for_points: bool = True  # to leave is to retire; otherwise nobody needs the results
    can_quit: bool = True
    developer_keys: Callable[[], bool] = lambda: True
    filter_input: Callable[[FrameInput], FrameInput] = lambda inputs: inputs


class RaceFlow:
    def __init__(self, loop: FrameLoop, session: RaceSession, options: FlowOptions) -> None:
        self._loop, self._options, self.session = loop, options, session
        self._recording = Recording(loop.warn)
        self._starts = self._scene_id = 0
        self._since_flag = 0.0  # s since the last player's race ended
        self.hurrying = False  # the rest of the race is run unwatched

    async def run(self) -> list[Result]:
        """The scene is left up afterwards, standing still."""
        loop, session = self._loop, self.session
        try:
            while True:
                await self._race()
                results = session.race.results()
                if loop.bot:
                    loop.bot.record(session.race)
                if loop.bot or session.ended or not self._options.results:
                    return results
                if not await self._show_results(results):
                    return results
        finally:
            self._recording.discard()
            self.hurrying = False
            loop.hold_scene()
            loop.dialog = loop.loading = None

    async def _race(self) -> None:
        loop, session = self._loop, self.session
        while not (session.ended or self._is_over()):
            loop.loading = "Finishing the race" if self.hurrying and not loop.bot else None
            self._show(self._advice())
            await loop.frame()
            session.poll()
            inputs = self._options.filter_input(loop.inputs)
            if self._has_restarted(inputs) or session.ended:
                continue
            if _pressed(inputs, "menu") or inputs.hidden:
                await self._pause()
            else:
                self._move_on(inputs)
        loop.loading = None

    def _move_on(self, inputs: FrameInput) -> None:
        loop, session = self._loop, self.session
        if self.hurrying:
            session.hurry(_HURRIED_SECONDS)
        else:
            session.update(loop.seconds, inputs, self._options.developer_keys())
        flagged = all(session.flagged)
        self._since_flag = self._since_flag + loop.seconds if flagged else 0.0
        self.hurrying |= self._since_flag > _SKIP_AFTER and "accept" in inputs.moves
        if flagged or loop.bot:
            session.retire_stuck_cars()
        if loop.bot and session.race.laps is None:
            session.ended |= session.race.time >= loop.bot.open_ended_seconds

    def _is_over(self) -> bool:
        self._notice_restart()
        waits_for_key = self.session.waits_for_key and not self._loop.bot
        waited = self._since_flag > _RESULTS_AFTER and not waits_for_key
        return self.session.race.finished and (self.hurrying or waited)

    def _advice(self) -> str:
        if self._since_flag <= _SKIP_AFTER or self.hurrying:
            return ""
        return "Enter: the results" if self.session.race.finished else "Enter: skip to the results"

    def _has_restarted(self, inputs: FrameInput) -> bool:
        if _pressed(inputs, "restart") and self._options.developer_keys():
            self.session.restart()
        return self._notice_restart()

    def _notice_restart(self) -> bool:
        """Whether the session has started again, as it does itself when a script is saved."""
        loop, session = self._loop, self.session
        if self._starts == session.starts:
            return False
        self._starts, self._scene_id = session.starts, new_scene_id()
        self._since_flag, self.hurrying = 0.0, loop.front_end.hurry
        self._recording.discard()
        if self._options.replay and self._options.results and session.race.laps and not loop.bot:
            self._recording.start(session.race, self._options.models)
        return True

    def _show(self, advice: str = "") -> None:
        scene = self.session.scene(self._scene_id, paused=self._loop.paused or self.hurrying)
        self._loop.scene = replace(scene, status=advice) if advice and not scene.status else scene

    async def _pause(self) -> None:
        loop, session = self._loop, self.session
        retires = self._options.for_points and session.race.laps is not None
        leave = "Give up" if retires else "Leave the race"
        labels = ["Resume", "Restart", *["Settings"] * loop.has_page("settings")]
        labels += [leave] * (not retires or not all(session.flagged))
        labels += ["Quit"] * self._options.can_quit
        menu, opened = Menu("Paused", tuple(map(MenuRow, labels))), loop.inputs

        def is_resumed(selected: int) -> bool:
            session.poll()
            self._notice_restart()
            self._show()
            return loop.inputs is not opened and _pressed(loop.inputs, "menu")

        loop.paused = True
        try:
            while True:
                chosen = await choose(loop, menu, can_go_back=True, each_frame=is_resumed) or 0
                if labels[chosen] != "Settings":
                    break
                await loop.show_page("settings")
                menu, opened = replace(menu, selected=chosen), loop.inputs
        finally:
            loop.paused, loop.dialog = False, None
        if labels[chosen] == "Restart":
            session.restart()
        elif labels[chosen] == "Give up":
            session.give_up()
            self.hurrying = True
        elif labels[chosen] == "Leave the race":
            session.ended = True
        elif labels[chosen] == "Quit":
            loop.quit()

    async def _show_results(self, results: list[Result]) -> bool:
        """The cars drive on behind them. Returns whether the race has been started again."""
        loop, session = self._loop, self.session
        self._recording.stop()
        self.hurrying = False
        buttons = ["Continue", *["Race again"] * (not self._options.for_points)]
        if self._recording.exists:
            buttons += ["Watch replay"] * loop.has_page("replay")
            buttons += [*["Report"] * loop.has_page("report"), "Save replay"]
        table = make_table(_headline(results, session.players), results, None, buttons)
        own = tuple(n for n, row in enumerate(results) if row.car in session.players)
        table = highlighting(table, own)

        def has_restarted(selected: int) -> bool:
            session.poll()
            if self._has_restarted(self._options.filter_input(loop.inputs)):
                return True
            session.update(loop.seconds, FrameInput(), developer_keys=False)
            self._show()
            return False

        try:
            while (chosen := await choose(loop, table, each_frame=has_restarted)) is not None:
                if buttons[chosen] == "Continue":
                    return False
                if buttons[chosen] == "Race again":
                    session.restart()
                    break
                await self._use_recording(buttons[chosen])
                table = replace(table, selected=chosen)
        finally:
            loop.dialog = None
        return True

    async def _use_recording(self, button: str) -> None:
        loop = self._loop
        self._show()
        try:
            if button == "Save replay":
                loop.notices.append(Notice(f"Saved {self._recording.keep()}", "good"))
                return
            replay = await loop.load(self._recording.load)
        except InputError as error:
            loop.warn(error)
        else:
            page = "replay" if button == "Watch replay" else "report"
            await loop.show_page(page, replay=replay, car=self.session.players[0])


def _pressed(inputs: FrameInput, action: str) -> bool:
    return any(press.action == action for press in inputs.presses)


def _headline(results: list[Result], players: tuple[int, ...]) -> str:
    own = next(row for row in results if row.car == players[0])
    if len(players) > 1:
        return "Results"
    if own.status != "finished":
        return "Retired"
    return f"Finished {ordinal(own.rank)}" if len(results) > 1 else "Finished"
