"""`Guest`: the window's client. It is made off the window's thread, since that can take a while."""

from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event as Flag

from hairpin.app.screens.loading import rehearse_showing
from hairpin.app.session.lineup import Lineup
from hairpin.app.session.live_feed import LiveFrames
from hairpin.content.cars.spec import CarSpec
from hairpin.core.events import Event
from hairpin.net.client.client import Client
from hairpin.net.errors import NetworkError
from hairpin.util.errors import InputError


@dataclass
class Visit:
    """Who is to join which server, and then how that went."""

    invite: str
    name: str
    car: str | None = None
    spectate: bool = False
    guest: "Guest | None" = None
    failure: NetworkError | InputError | None = None


class Guest(Client):
    """The countdown waits until it calls `allow_start`. Setting `given_up` abandons the joining."""

    def __init__(self, visit: Visit, given_up: Flag) -> None:
        self._given_up = given_up
        super().__init__(visit.invite, name=visit.name, car=visit.car, spectate=visit.spectate)

    @property
    def choices(self) -> list[CarSpec]:
        return self._session.choices

    @property
    def chosen(self) -> CarSpec:
        """This and the next two change at once, where the server's word takes a moment."""
        name = self._session.car.casefold()
        return next((car for car in self.choices if car.name.casefold() == name), self.choices[0])

    @property
    def is_ready(self) -> bool:
        return self._session._ready

    @property
    def is_spectator(self) -> bool:
        return self._session.spectator

    @property
    def heat(self) -> object:
        """Stands for the race under way, and is another object for each. None between races."""
        return self._session.race if self._session.racing else None

    @property
    def waits_for_players(self) -> bool:
        lobby = self._session.lobby_message
        return lobby is not None and lobby.phase == "loading"

    @property
    def server_closed(self) -> bool:
        return self._session.line.ended is not None

    def allow_start(self) -> None:
        self._session.say_loaded()

    def advance(self, pace: float = 0.0) -> list[Event]:
        if self._given_up.is_set():
            raise CancelledError
        return super().advance(pace)

    def rehearse(self) -> None:
        """Build the scenery, and run the compiled code that driving and showing will need."""
        trial = Lineup(self.track, self.choices[0], players=2).make_race()
        trial.advance(0.05)
        trial.restore(trial.snapshot())
        rehearse_showing(LiveFrames(trial))

    def _join(self) -> None:
        self._session.holds_start = True
        super()._join()
