"""`Client`: a `Session` on a real connection, by the real clock."""

import time
from typing import TYPE_CHECKING, Any, Literal, Self

from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import Pose
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race.results import Result
from hairpin.api.timing.standings import Standing
from hairpin.api.triggers.changes import RecordedTrigger
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.core.math.rotations import heading_of
from hairpin.net.errors import NetworkError
from hairpin.net.transport.connection import LEFT
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import need_extra
from hairpin.util.files.read_write import PathLike

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec
    from hairpin.net.client.events import Lobby
    from hairpin.net.client.remote_race import RemoteRace
    from hairpin.overlay.frame import Frame

_FRAME = 1 / 60  # s
_LONGEST_JOIN = 600.0  # s: time to receive the largest track on a slow line, and build it
_LONGEST_NAME = 200  # characters; the server shortens it further


class Client:
    """A player or a spectator at a `Server`. `invite` is its invite, or a file that holds it.

    Making one joins the lobby. Call `advance` in every frame from then on. With a `driver`, that
    works the controls. If the line goes dead it reconnects, and gives up after `timeout` seconds.
    """

    def __init__(
        self,
        invite: PathLike,
        *,
        name: str = "Player",
        car: str | None = None,
        spectate: bool = False,
        driver: Driver | DriverFunction | None = None,
        timeout: float = 8.0,
    ) -> None:
        need_extra("net")
        from hairpin.net.client.session import Session
        from hairpin.net.client.tokens import TokenFile
        from hairpin.net.invite import read_invite
        from hairpin.net.transport.quic_client import QuicClient

        name, car = _text("name", name), "" if car is None else _text("car", car)
        timeout = checks.number("timeout", timeout, 0.1, 3600)
        if not (driver is None or isinstance(driver, Driver)):
            checks.function_of("a driver that is not an hp.Driver", driver, "senses")
        address = read_invite(invite)
        self._tokens, self._closed = TokenFile(str(address), name), False
        self.session = Session(
            lambda: QuicClient(address), name=name, car=car, spectator=bool(spectate),
            driver=driver, token=self._tokens.token, timeout=timeout,
        )  # fmt: skip
        self._frame_began = _now()
        try:
            self._join()
        except BaseException:
            self.close()
            raise

    @property
    def name(self) -> str:
        """As the others see it: the server numbers a name that is taken."""
        return self.session.name

    @property
    def track(self) -> Level:
        """The server's track."""
        return self.session.track

    @property
    def laps(self) -> int:
        """The length of the present race, or else of the next."""
        return self.session.laps

    @property
    def lobby(self) -> "Lobby":
        """The lobby: its `members`, car `choices`, `cars`, `players_needed` and `starts_in`."""
        return self.session.lobby

    @property
    def phase(self) -> Literal["lobby", "countdown", "racing", "results"]:
        """What the server is doing. "results" is the lobby after a race."""
        session = self.session
        if session.race and session.racing:
            return "countdown" if session.race.time < 0 else "racing"
        return "results" if session.outcome else "lobby"

    @property
    def connected(self) -> bool:
        """False while it is reconnecting, and once a server of one race has closed."""
        return self.session.link.welcomed

    @property
    def ping(self) -> float | None:
        """The time to the server and back, in seconds, once that has been measured."""
        return self.session.link.round_trip

    @property
    def car_index(self) -> int | None:
        """The own car's place in `names`, `specs` and `poses`, or None if it has no car."""
        return self.session.race.index if self.session.race else None

    @property
    def car(self) -> Car | None:
        """The own car as predicted, to read and control. The next state undoes any other change."""
        return None if self.car_index is None else self._race.grid.cars[self.car_index]

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the cars in the present race, or else the last."""
        return self._race.grid.names if self.session.race else ()

    @property
    def specs(self) -> "tuple[CarSpec, ...]":
        """The specs of those cars, in the same order."""
        return tuple(car.spec for car in self._race.grid.cars) if self.session.race else ()

    @property
    def time(self) -> float:
        """Seconds since the start of the race. It is negative until then."""
        return self._race.time

    @property
    def correction(self) -> float:
        """How far the server moved the own car in the last `advance`, in metres."""
        return self.session.race.correction if self.session.race else 0.0

    def choose_car(self, name: str) -> None:
        """Choose one of `lobby.choices` for the next race."""
        offered = self.lobby.choices
        if _text("car", name).casefold() not in map(str.casefold, offered):
            raise InputError(f"the server has no car {brief(name)}: it offers {', '.join(offered)}")
        self.session.choose(car=name)

    def ready(self, ready: bool = True) -> None:
        """Ask for a place in the next race. Say it again for each race."""
        self.session.choose(ready=bool(ready))

    def spectate(self, spectate: bool = True) -> None:
        """Watch the next races, or stop doing so."""
        self.session.spectator = bool(spectate)
        self.session.choose()

    def control(self, **controls: Any) -> None:
        """As `Car.control`. With no car, it does nothing."""
        if car := self.car:
            car.control(**controls)

    def rescue(self) -> None:
        """Ask to be put back on the road."""
        self.session.request("rescue")

    def retire(self) -> None:
        """Give up the race, so that the others need not wait."""
        self.session.request("retire")

    def advance(self, pace: float = 0.0) -> list[Event]:
        """Catch up with the server, and return what has happened. Raises `NetworkError`.

        A loop with no frames of its own gives a `pace`: the least time between calls, in seconds.
        """
        if self._closed:
            raise InputError("this client has closed: make another")
        pace = checks.number("pace", pace, 0, 1)
        if (early := self._frame_began + pace - _now()) > 0:
            time.sleep(min(early, pace))
        self._frame_began = _now()
        events = self.session.update(self._frame_began)
        self._tokens.keep(self.session.token)
        return events

    def run(self) -> list[Result]:
        """Say `ready`, and return the results of the next race that it drives in or watches."""
        session, before = self.session, self.session.outcome
        while True:
            if not session.racing or self.car_index is None:
                session.stay_ready()
            self.advance(_FRAME)
            last_race = session.link.ended is not None
            took_part = session.spectator or self.car_index is not None
            took_part &= not session.came_too_late
            if session.outcome not in (None, before) and (took_part or last_race):
                return self.results()
            if last_race and session.outcome:
                raise NetworkError("the server has run its only race, and closed")

    def poses(self) -> list[Pose[float]]:
        """Where to draw each car now, with corrections smoothed."""
        if not self.session.race:
            return []
        frame = self.frame()
        headings = heading_of(frame.orientation).tolist()
        return list(map(Pose, frame.position, frame.orientation, headings))

    def frame(self) -> "Frame":
        """Every car and wheel as it should be drawn now."""
        return self._race.frame()

    def triggers(self) -> tuple[RecordedTrigger, ...]:
        """The server's triggers, to draw. Each reads as a `Trigger` does."""
        return self.frame().triggers.each() if self.session.race else ()

    def standings(self) -> list[Standing]:
        """The server's latest standings, leader first."""
        return list(self.session.standings)

    def results(self) -> list[Result]:
        """The server's results, from the end of a race until the next is set up; else none."""
        return list(self.session.outcome.results) if self.session.outcome else []

    def close(self) -> None:
        """Leave. In mid-race the car waits, for a client of the same name on this computer."""
        self._closed = True
        self.session.link.close(LEFT)
        self._tokens.close(
            forget=self.session.lobby_message is not None and not self.session.racing
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client {self.name!r}: {'closed' if self._closed else self.phase}>"

    @property
    def _race(self) -> "RemoteRace":
        if self.session.race is None:
            raise InputError('there is no race yet: wait until `phase` is no longer "lobby"')
        return self.session.race

    def _join(self) -> None:
        deadline = _now() + _LONGEST_JOIN
        while not self.session.lobby_message:
            self.advance(_FRAME)
            if _now() > deadline:
                raise NetworkError("the server answers, but has not let this client in")


def _now() -> float:
    return time.perf_counter()


def _text(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST_NAME:
        raise InputError(
            f"{name} must be text of at most {_LONGEST_NAME} characters, not {brief(value)}"
        )
    return value.encode(errors="replace").decode()  # a shell can hand over bytes that aren't text
