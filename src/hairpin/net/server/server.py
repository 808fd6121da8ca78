"""`Server`: a `Host` on a real port, by the real clock."""

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from hairpin.api.race.race import Race
from hairpin.api.race.results import Result
from hairpin.content.level import Level
from hairpin.net.invite import INVITE_FILE
from hairpin.net.limits import CLOSING_TIME
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.extras import need_extra
from hairpin.util.files.outputs import saving
from hairpin.util.files.read_write import PathLike, as_path

if TYPE_CHECKING:
    from hairpin.content.cars.spec import CarSpec

AnyHook = TypeVar("AnyHook", bound=Callable[[Race], object])

LOOPBACK = "127.0.0.1"
_LONGEST_SLEEP = 0.009  # s: a step at 120 Hz
_CLOSING_ON_STOP = 0.4  # s to tell the clients of a `stop`: brief, since Ctrl-C waits for it


class Server:
    """Runs the authoritative race for the clients that hold its `invite`.

    `cars` is the size of the grid, which computer drivers in `car` fill. Players choose from `car`
    and `choices`, by default the presets. With `players`, one race starts once so many have joined,
    and the server then closes. Otherwise there is a race whenever the players are ready.

    Making one compiles all that a race needs. It answers clients only during `run` or `update`.
    """

    def __init__(
        self,
        track: Level | PathLike = "circuit",
        *,
        laps: int = 3,
        players: int | None = None,
        cars: int | None = None,
        car: "CarSpec | PathLike" = "roadster",
        choices: "Sequence[CarSpec | PathLike] | None" = None,
        host: str = LOOPBACK,
        port: int = 0,
        hz: float = 120,
        seed: int = 0,
        countdown: float = 3.0,
        replay: PathLike | None = None,
    ) -> None:
        need_extra("net")
        from hairpin.net.server.host import Host
        from hairpin.net.server.warm_up import warm_up
        from hairpin.net.transport.quic_listener import QuicListener

        if not isinstance(host, str) or not host:
            raise InputError(f"host must be an address or a name, not {brief(host)}")
        port = checks.whole("port", port, 0, 65535)
        self._host = Host(
            track, laps=laps, players=players, cars=cars, car=car, choices=choices,
            hz=hz, seed=seed, countdown=countdown, replay=replay,
        )  # fmt: skip
        self._listener = QuicListener(host, port)
        self._stopping = self._closed = False
        try:
            warm_up(self._host.settings)
        except BaseException:
            self._listener.close()
            raise

    @property
    def invite(self) -> str:
        """The address, the certificate's fingerprint and the secret. Whoever has it can join."""
        return self._listener.invite

    @property
    def address(self) -> tuple[str, int]:
        """The host and the UDP port on which it listens."""
        return self._listener.address

    @property
    def race(self) -> Race | None:
        """The race under way, or else the last. The server steps it."""
        return self._host.race

    @property
    def closed(self) -> bool:
        """Whether it has closed, and so serves no more."""
        return self._closed

    def on_race(self, function: AnyHook) -> AnyHook:
        """Call `function(race)` as each race is lined up, for example to add a hook to it."""
        checks.function_of("a hook", function, "race")
        self._host.race_hooks.append(function)
        return function

    def save_invite(self, path: PathLike) -> None:
        """Write the invite to a file that only this user may read."""
        with saving(path, INVITE_FILE) as temporary:
            temporary.touch(mode=0o600)
            temporary.write_text(self.invite + "\n", encoding="utf-8")
            if as_path(path).exists():
                as_path(path).chmod(0o600)  # the new file takes on the old one's permissions

    def run(self) -> list[Result]:
        """Serve until a race ends, and return its results; or until `stop`, and return []."""
        self._check_open()
        before = self._host.outcome
        while (self._host.outcome is before or self._host.closing) and not self._stopping:
            self._serve(self._sleep_until_step())
        self._shut_if_over()
        return [] if self._host.outcome is before else self._host.results

    def update(self) -> list[Result]:
        """Do what is due, without waiting. Returns the results if a race has just ended."""
        self._check_open()
        before = self._host.outcome
        self._serve(0.0)
        self._shut_if_over()
        return [] if self._host.outcome is before else self._host.results

    def stop(self) -> None:
        """Have `run` or `update` close the server. Safe from another thread or a signal handler."""
        self._stopping = True

    def close(self) -> None:
        """Tell the clients, and finish the replay. Raises if a replay could not be written."""
        self._shut()
        failure, self._host.failure = self._host.failure, None
        if failure:
            raise failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        self.close() if kind is None else self._shut()

    def __repr__(self) -> str:
        host, port = self.address
        return f"<Server on {host} port {port}: {'closed' if self._closed else self._host.phase}>"

    def _sleep_until_step(self) -> float:
        """In a race, packets wait for the next step: waking for each would cost far more.

        Returns how long is left to wait on the socket.
        """
        seconds = self._host.next_update_in(time.perf_counter())
        if self._host.phase != "racing" or seconds > _LONGEST_SLEEP:
            return seconds
        time.sleep(seconds)
        return 0.0

    def _serve(self, seconds: float) -> None:
        self._exchange(seconds)
        self._host.update(time.perf_counter())
        self._exchange(0.0)  # what that had to say goes out at once

    def _exchange(self, seconds: float) -> None:
        for connection in self._listener.wait(seconds):
            self._host.accept(connection, time.perf_counter())

    def _shut_if_over(self) -> None:
        if self._stopping or self._host.done:
            self._shut()

    def _shut(self) -> None:
        if not self._closed:
            self._closed = True
            self._host.close()
            self._listener.close(_CLOSING_ON_STOP if self._stopping else CLOSING_TIME)

    def _check_open(self) -> None:
        if self._closed:
            raise InputError("this server has closed: make another")
