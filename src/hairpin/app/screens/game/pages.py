"""The pages that a game may ask the window for: the editor, joining, a replay and a report."""

import re
import webbrowser
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import cast

from hairpin.app.context import AppContext
from hairpin.app.platform.main_loop import Screen
from hairpin.app.screens.game.screen import PageOpener
from hairpin.app.screens.loading import LoadingScreen
from hairpin.app.screens.replay.screen import ReplayScreen
from hairpin.game.display import Display, Page
from hairpin.record.replay.replay import Replay
from hairpin.util.files.read_write import explaining_failure
from hairpin.util.files.user_folders import data_folder, first_free


def _open_editor(context: AppContext, *_: object) -> Screen:
    from hairpin.app.editor.screen import EditorScreen  # it needs SciPy and Shapely

    return EditorScreen(context)


def _open_joining(context: AppContext, *_: object) -> Screen:
    from hairpin.app.screens.online.join import JoinScreen  # a packed game may lack the network

    return JoinScreen(context)


def _open_replay(context: AppContext, page: Page, display: Display) -> Screen:
    replay = cast(Replay, page.given["replay"])
    players = display.scene.cars if display.scene else ()
    screen = ReplayScreen(context, replay, cast(int, page.given["car"]), replay.start, players)
    screen.viewer.look = display.look
    return screen


def _open_report(context: AppContext, page: Page, display: Display) -> Screen:
    def tell(path: Path) -> None:
        context.notices.show(f"Saved {path}", topic="report")

    job = partial(_write_and_open_report, cast(Replay, page.given["replay"]))
    return LoadingScreen(context, job, tell, doing="Writing the report")


def _write_and_open_report(replay: Replay) -> Path:
    from hairpin.lab.reports.race_report import save_race_report  # it is slow to import

    folder = data_folder().absolute() / "reports"
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
    track = re.sub(r"\W+", "-", replay.track.name)[:40]
    stem = f"{track}-{datetime.now():%Y%m%d-%H%M%S}"
    path = first_free(folder / f"{stem}{f'-{n}' if n else ''}.html" for n in count())
    save_race_report(replay, path)
    webbrowser.open(path.as_uri())
    return path


PAGES: dict[str, PageOpener] = {
    "editor": _open_editor,
    "online": _open_joining,
    "replay": _open_replay,
    "report": _open_report,
}
