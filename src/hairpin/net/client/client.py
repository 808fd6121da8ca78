"""`Client`: a `Session` on a real connection, by the real clock."""

import time
from typing import TYPE_CHECKING, Any, Literal, Self

from hairpin.api.cars.car import Car
from hairpin.api.cars.readings import Pose
from hairpin.api.drivers.driver import Driver
from hairpin.api.drivers.senses import DriverFunction
from hairpin.api.race.results import Result
from hairpin.api.timing.standings import Standing
from hairpin.content.level import Level
from hairpin.core.events import Event
from hairpin.core.math.rotations import heading_of
from hairpin.net.errors import NetworkError
from hairpin.net.transport.connection import LEFT
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import need_extra
from hairpin.util.files.text import PathLike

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
        self._session = Session(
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
        return self._session.name

    @property
    def track(self) -> Level:
        return self._session.track

    @property
    def laps(self) -> int:
        return self._session.laps

    @property
    def lobby(self) -> "Lobby":
        return self._session.lobby

    @property
    def phase(self) -> Literal["lobby", "countdown", "racing", "results"]:
        """The last is the lobby too, but with the results of a race to show."""
        session = self._session
        if session.race and session.racing:
            return "countdown" if session.race.time < 0 else "racing"
        return "results" if session.outcome else "lobby"

    @property
    def connected(self) -> bool:
        """False while it is reconnecting, and once a server of one race has closed."""
        return self._session.line.welcomed

    @property
    def ping(self) -> float | None:
        """The time to the server and back, in seconds, once that has been measured."""
        return self._session.line.round_trip

    @property
    def car_index(self) -> int | None:
        """The own car's place in `names`, `specs` and `poses`, or None if it has no car."""
        return self._session.race.index if self._session.race else None

    @property
    def car(self) -> Car | None:
        """The own car as predicted, to read and to control. All else done to it is soon undone."""
        return None if self.car_index is None else self._race.grid.cars[self.car_index]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the cars in the present race, or else the last."""
        return self._race.grid.names if self._session.race else ()

    @property
    def specs(self) -> "tuple[CarSpec, ...]":
        return tuple(car.spec for car in self._race.grid.cars) if self._session.race else ()

    @property
    def time(self) -> float:
        """Seconds since the start of the race. It is negative until then."""
        return self._race.time

    @property
    def correction(self) -> float:
        """How far the server moved the own car in the last `advance`, in metres."""
        return self._session.race.correction if self._session.race else 0.0

    def choose_car(self, name: str) -> None:
        """Choose one of `lobby.choices` for the next race."""
        offered = self.lobby.choices
        if _text("car", name).casefold() not in map(str.casefold, offered):
            raise InputError(f"the server has no car {brief(name)}: it offers {', '.join(offered)}")
        self._session.choose(car=name)

    def ready(self, ready: bool = True) -> None:
        """Ask for a place in the next race. Say it again for each race."""
        self._session.choose(ready=bool(ready))

    def spectate(self, spectate: bool = True) -> None:
        """Watch the next races, or stop doing so."""
        self._session.spectator = bool(spectate)
        self._session.choose()

    def control(self, **controls: Any) -> None:
        """As `Car.control`. With no car, it does nothing."""
        if car := self.car:
            car.control(**controls)

    def rescue(self) -> None:
        """Ask to be put back on the road."""
        self._session.request("rescue")

    def retire(self) -> None:
        """Give up the race, so that the others need not wait."""
        self._session.request("retire")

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
        events = self._session.update(self._frame_began)
        self._tokens.keep(self._session.token)
        return events

    def run(self) -> list[Result]:
        """Get ready, go on until a race ends that this client drove in or came to watch, and
        return its results.
        """
        session, before = self._session, self._session.outcome
        while True:
            if not session.racing or self.car_index is None:
                session.stay_ready()
            self.advance(_FRAME)
            last_race = session.line.ended is not None
            took_part = session.spectator or self.car_index is not None
            took_part &= not session.came_too_late
            if session.outcome not in (None, before) and (took_part or last_race):
                return self.results()
            if last_race and session.outcome:
                raise NetworkError("the server has run its only race, and closed")

    def poses(self) -> list[Pose[float]]:
        """Where to draw each car now, with corrections smoothed."""
        if not self._session.race:
            return []
        frame = self.frame()
        headings = heading_of(frame.orientation).tolist()
        return list(map(Pose, frame.position, frame.orientation, headings))

    def frame(self) -> "Frame":
        """Every car and wheel as it should be drawn now."""
        return self._race.frame()

    def standings(self) -> list[Standing]:
        """The server's latest, leader first."""
        return list(self._session.standings)

    def results(self) -> list[Result]:
        """The server's, from the end of a race until the next is lined up; or else none."""
        return list(self._session.outcome.results) if self._session.outcome else []

    def close(self) -> None:
        """Leave. In mid-race the car waits, for a client of the same name on this computer."""
        self._closed = True
        self._session.line.close(LEFT)
        self._tokens.close(
            forget=self._session.lobby_message is not None and not self._session.racing
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client {self.name!r}: {'closed' if self._closed else self.phase}>"

    @property
    def _race(self) -> "RemoteRace":
        if self._session.race is None:
            raise InputError('there is no race yet: wait until `phase` is no longer "lobby"')
        return self._session.race

    def _join(self) -> None:
        deadline = _now() + _LONGEST_JOIN
        while not self._session.lobby_message:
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
