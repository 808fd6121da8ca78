"""Every game that a test starts is closed, as a front end closes it."""

import pytest
from playing import Player


@pytest.fixture(autouse=True)
def _close_games():
    yield
    while Player.started:
        Player.started.pop().close()
