"""`Recording`: a race's replay, in a temporary folder, for its results to offer."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hairpin.api.race.race import Race
from hairpin.record.replay.models import ShownModels
from hairpin.record.replay.recorder import ReplayRecorder
from hairpin.record.replay.replay import Replay, load_replay
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import explaining_failure, write_file
from hairpin.util.files.user_folders import data_folder, first_free


class Recording:
    """A failure to record is told to `warn`, and the race goes on."""

    def __init__(self, warn: Callable[[object], None]) -> None:
        self.exists = False
        self._warn = warn
        self._folder: TemporaryDirectory[str] | None = None
        self._recorder: ReplayRecorder | None = None
        self._path = Path()

    def start(self, race: Race, models: ShownModels) -> None:
        self.discard()
        try:
            self._folder = TemporaryDirectory(prefix="hairpin-", ignore_cleanup_errors=True)
            self._path = Path(self._folder.name) / "race.replay"
            self._recorder = ReplayRecorder(race, self._path, models=models)
        except (OSError, InputError) as error:
            self._warn(f"This race will have no replay: {error}")

    def stop(self) -> None:
        if self._recorder:
            try:
                self._recorder.close()
            except InputError as error:
                self._warn(error)
            self.exists = self._path.is_file()

    def load(self) -> Replay:
        return load_replay(self._path)

    def keep(self) -> Path:
        """Copy it to the user's data folder, under a new name."""
        folder, stem = data_folder() / "replays", f"{datetime.now():%Y%m%d-%H%M%S}"
        with explaining_failure(folder):
            folder.mkdir(parents=True, exist_ok=True)
            path = first_free(folder / f"{stem}{f'-{n}' if n else ''}.replay" for n in count())
            write_file(path, self._path.read_bytes())
        return path

    def discard(self) -> None:
        if self._recorder:
            with suppress(InputError):
                self._recorder.close()
        if self._folder:
            self._folder.cleanup()
        self._recorder, self._folder, self.exists = None, None, False
