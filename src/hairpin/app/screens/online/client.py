"""`WindowClient`: the window's network client. It connects on the loader's thread."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event as Flag

from hairpin.app.screens.loading import warm_up_drawing
from hairpin.app.session.feeds import LiveFrames
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.game.playground.race_setup import RaceSetup
from hairpin.net.client.client import Client
from hairpin.net.errors import NetworkError
from hairpin.util.errors import InputError


@dataclass
class JoinRequest:
    """The server, name and car to join with, and afterwards the client or the failure."""

    invite: str
    name: str
    car: str | None = None
    spectate: bool = False
    client: "WindowClient | None" = None
    failure: NetworkError | InputError | None = None


class WindowClient(Client):
    """The countdown waits until it calls `allow_start`. Setting `given_up` abandons the joining."""

    def __init__(self, request: JoinRequest, given_up: Flag) -> None:
        self._given_up = given_up
        super().__init__(
            request.invite, name=request.name, car=request.car, spectate=request.spectate
        )

    @property
    def choices(self) -> list[CarSpec]:
        return self.session.choices

    @property
    def chosen(self) -> CarSpec:
        """This and the next two are local, so they change before the server confirms them."""
        name = self.session.car.casefold()
        return next((car for car in self.choices if car.name.casefold() == name), self.choices[0])

    @property
    def is_ready(self) -> bool:
        return self.session.is_ready

    @property
    def is_spectator(self) -> bool:
        return self.session.spectator

    @property
    def current_race(self) -> object:
        """An object that identifies the race under way, or None between races."""
        return self.session.race if self.session.racing else None

    @property
    def waits_for_players(self) -> bool:
        lobby = self.session.lobby_message
        return lobby is not None and lobby.phase == "loading"

    @property
    def server_closed(self) -> bool:
        return self.session.link.ended is not None

    def allow_start(self) -> None:
        self.session.say_loaded()

    def advance(self, pace: float = 0.0) -> list[Event]:
        if self._given_up.is_set():
            raise CancelledError
        return super().advance(pace)

    def warm_up(self) -> None:
        """Build the scenery, and run the compiled code that driving and showing will need."""
        trial = RaceSetup(self.track, self.choices[0], players=2).make_race()
        trial.advance(0.05)
        trial.restore(trial.snapshot())
        trial.standings()
        warm_up_drawing(self.track, LiveFrames(trial).frame())

    def _join(self) -> None:
        self.session.holds_start = True
        super()._join()
