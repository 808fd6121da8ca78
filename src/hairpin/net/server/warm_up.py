"""A short race with no clients, which compiles all that a real one needs."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from hairpin.net.protocol.controls import Controls
from hairpin.net.protocol.datagrams import StateWriter
from hairpin.net.protocol.messages import Entrant
from hairpin.net.server.auto_park import AutoPark
from hairpin.net.server.settings import ServerSettings
from hairpin.record.replay.recorder import record_replay

_SECONDS = 1.5  # after the start: enough to get moving, and for a replay's first write


def warm_up(settings: ServerSettings) -> None:
    entrants = [Entrant("Player", 0, 0)]
    if settings.cars > max(settings.players, 1):
        entrants.append(Entrant("Computer", 0, None))  # which solves the racing line too
    race = settings.make_race(1, entrants, countdown=0.1)
    with ExitStack() as stack:
        if settings.replay_path(1):
            folder = stack.enter_context(TemporaryDirectory())
            stack.enter_context(record_replay(race, Path(folder, "warm-up.replay")))
        states = StateWriter(race)
        Controls.of(throttle=1.0).apply(race.cars[0])
        race.run(_SECONDS)
        states.capture()
        states.datagrams(0)
        AutoPark(race, 0).steer_along_road()
        race.rescue(0)
        race.results()
