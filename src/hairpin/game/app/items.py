"""`Items`: the models, HUD items and looping sounds that a game has added, and how long they last.

An item belongs to the race in progress, or else to the next one, and goes when that ends. But one
that is added along with a backdrop belongs to that, and one that is kept belongs to the game.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TypeVar

from hairpin.api.world.world import World
from hairpin.game.app.handles import Handle, HudHandle, ModelHandle, SoundHandle, pose_of
from hairpin.game.display import BarItem, ModelItem, PictureItem, SoundItem, TextItem
from hairpin.util.errors import InputError

AnyHandle = TypeVar("AnyHandle", bound=Handle)
LIMITS = {
    ModelHandle: (5_000, "models"),
    HudHandle: (200, "HUD items"),
    SoundHandle: (32, "looping sounds"),
}


class Owner(Enum):
    GAME = auto()
    RACE = auto()
    BACKDROP = auto()


class Items:
    def __init__(self) -> None:
        self._owners: dict[Handle, Owner] = {}  # in the order added
        self._new: set[Handle] = set()  # since the last frame
        self._new_owner = Owner.RACE

    def add(self, handle: AnyHandle, *, keep: bool) -> AnyHandle:
        for kind, (most, words) in LIMITS.items():
            if isinstance(handle, kind) and len(self._owners) >= most:
                self._make_room(kind, most, words)
        self._owners[handle] = Owner.GAME if keep else self._new_owner
        self._new.add(handle)
        return handle

    def remove(self, handle: Handle) -> None:
        self._owners.pop(handle, None)

    def end_frame(self) -> None:
        self._new.clear()
        self._new_owner = Owner.RACE

    def begin_backdrop(self) -> None:
        """All that has been on the screen goes. What is added in this frame is the backdrop's."""
        self._new_owner = Owner.BACKDROP
        self._hand_over(lambda handle, owner: Owner.BACKDROP if handle in self._new else None)

    def begin_race(self, *, was_backdrop: bool) -> None:
        """The backdrop's items go, unless the race itself was the backdrop."""
        self._new_owner = Owner.RACE
        self._hand_over(
            lambda handle, owner: Owner.RACE if was_backdrop or owner is Owner.RACE else None
        )

    def end_race(self) -> None:
        """Its models stay for as long as the race is left up as a backdrop."""
        self._new.clear()
        self._hand_over(lambda handle, _: Owner.BACKDROP if type(handle) is ModelHandle else None)

    def snapshot(self) -> Callable[[], None]:
        """Returns a function that puts a race's items back as they are now."""
        saved = {handle: handle.fields for handle, own in self._owners.items() if own is Owner.RACE}

        def restore() -> None:
            self._hand_over(lambda handle, owner: None)
            for handle, fields in saved.items():
                self._owners[handle], handle.fields = Owner.RACE, fields

        return restore

    def models(self, world: World | None) -> tuple[ModelItem, ...]:
        items = (handle.item(world) for handle in self._of_kind(ModelHandle) if world)
        return tuple(filter(None, items))

    def hud(self) -> tuple[TextItem | PictureItem | BarItem, ...]:
        return tuple(filter(None, (handle.item() for handle in self._of_kind(HudHandle))))

    def loops(self, world: World | None) -> tuple[SoundItem, ...]:
        heard = (handle for handle in self._of_kind(SoundHandle) if handle.is_heard_in(world))
        return tuple(handle.item(loop=True) for handle in heard)

    def _of_kind(self, kind: type[AnyHandle]) -> Iterator[AnyHandle]:
        """Of a copy, since a HUD item's function may add or remove one."""
        return (handle for handle in tuple(self._owners) if isinstance(handle, kind))

    def _hand_over(self, new_owner: Callable[[Handle, Owner], Owner | None]) -> None:
        """Give each item but the game's own a new owner. With none, it goes."""
        owners = {
            handle: owner if owner is Owner.GAME else new_owner(handle, owner)
            for handle, owner in self._owners.items()
        }
        self._owners = {handle: owner for handle, owner in owners.items() if owner}

    def _make_room(self, kind: type[Handle], most: int, words: str) -> None:
        """Those at things that are gone are kept until now, since a restore may bring them back."""
        if len(list(self._of_kind(kind))) < most:
            return
        for handle in self._of_kind(kind):
            if (at := handle.fields.get("at")) is not None and pose_of(at) is None:
                self.remove(handle)
        if len(list(self._of_kind(kind))) >= most:
            advice = "change the fields of those that it has, or app.remove some"
            raise InputError(f"a game has at most {most:,} {words} at once: {advice}")
