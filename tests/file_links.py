"""Links between files, which Windows allows only to some users, and Wine only pretends to make."""

from pathlib import Path

import pytest


def link(make, source, name):
    """`make` is `os.link` or `os.symlink`. Returns the name, or skips the test."""
    try:
        make(source, name)
        Path(name).lstat()
    except OSError as error:
        pytest.skip(f"links can't be made here: {error}")
    return name
