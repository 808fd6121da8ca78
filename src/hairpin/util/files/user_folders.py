"""Where hairpin keeps a user's own things. `$HAIRPIN_DATA` puts them all in one folder."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """For best laps, tuned cars and unsaved work. It may not exist yet."""
    return _unless_overridden(platformdirs.user_data_dir("hairpin", appauthor=False))


def settings_folder() -> Path:
    return _unless_overridden(platformdirs.user_config_dir("hairpin", appauthor=False))


def cache_folder() -> Path:
    """For what can be made again. `$HAIRPIN_CACHE` moves this one, and `$HAIRPIN_DATA` doesn't."""
    return Path(os.environ.get("HAIRPIN_CACHE") or platformdirs.user_cache_dir("hairpin"))


def first_free(paths: Iterable[Path]) -> Path:
    """The first that nothing has, not even a link that leads nowhere."""
    return next(path for path in paths if not os.path.lexists(path))


def _unless_overridden(usual: str) -> Path:
    return Path(os.environ.get("HAIRPIN_DATA") or usual).expanduser()
