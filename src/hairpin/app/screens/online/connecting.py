"""`ConnectingScreen`: keeps the window alive while a server is reached and its track is built."""

from concurrent.futures import Future
from threading import Event as Flag

from imgui_bundle import imgui

from hairpin.app.context import Stage, StageScreen, open_stage
from hairpin.app.screens.loading import draw_progress, draw_title
from hairpin.app.screens.online.guest import Guest, Visit
from hairpin.app.screens.online.screen import OnlineScreen
from hairpin.app.screens.options import WIDTH
from hairpin.app.widgets import theme
from hairpin.net.errors import NetworkError
from hairpin.util.errors import InputError


def open_visit(visit: Visit, size: tuple[int, int] = (1280, 720)) -> None:
    """Open the window on a server, until the player leaves. No name means the remembered one."""
    with open_stage(size) as stage:
        visit.name = visit.name or stage.settings.name
        stage.app.push(ConnectingScreen(stage, visit))
        stage.app.run()


class ConnectingScreen(StageScreen):
    """If it can't join, it leaves the reason in the visit, and goes back."""

    def __init__(self, stage: Stage, visit: Visit) -> None:
        super().__init__(stage)
        self._visit, self._given_up, self._reached = visit, Flag(), False
        self._handed_on = False
        visit.failure = None
        self._job = stage.loader.start(self._arrive)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        stage, visit = self.stage, self._visit
        if stage.inputs.pressed("menu"):
            stage.app.pop()
        elif self._job.done():
            try:
                visit.guest = self._job.result()
            except (NetworkError, InputError) as error:
                visit.failure = error
                stage.app.pop()
            else:
                self._handed_on = True
                stage.app.replace(OnlineScreen(stage, visit, visit.guest, self._try_again))

    def draw_gui(self) -> None:
        size, flags = imgui.get_io().display_size, imgui.WindowFlags_.no_background
        doing = "Laying the track" if self._reached else "Connecting to the server"
        with theme.box("connecting", (size.x / 2, size.y / 2), (0.5, 0.5), flags):
            draw_title()
            draw_progress(self.stage.loader.progress, WIDTH * theme.scale(), doing)
            theme.write(f"{self.stage.inputs.hint('menu')}  cancel", theme.MUTED)
        super().draw_gui()

    def close(self) -> None:
        if not self._handed_on:
            self._given_up.set()
            self._job.cancel()
            self._job.add_done_callback(_leave)

    def _arrive(self) -> Guest:
        guest = Guest(self._visit, self._given_up)
        self._reached = True
        try:
            guest.rehearse()
            guest.advance()  # a race that is already lined up is set up here too
        except BaseException:
            guest.close()
            raise
        return guest

    def _try_again(self) -> None:
        self.stage.app.pop()  # first, so that the old client lets go of its token
        self.stage.app.push(ConnectingScreen(self.stage, self._visit))


def _leave(job: Future[Guest]) -> None:
    if not job.cancelled() and job.exception() is None:
        job.result().close()
