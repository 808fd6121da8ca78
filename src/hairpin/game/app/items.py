"""`Items`: the models, HUD items and looping sounds that a game has added, and how long they last.

An item belongs to the race in progress, or else to the next one, and goes when that ends. But one
that is added along with a backdrop belongs to that, and one that is kept belongs to the game.
One that is at a car, a prop or a trigger waits for that thing's world to be shown.
"""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import TypeVar

from hairpin.api.world.world import World
from hairpin.game.app.handles import Handle, HudHandle, ModelHandle, SoundHandle
from hairpin.game.app.places import Poses, pose_of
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


def _state_of(handle: Handle) -> object:
    """That of the world of the thing that it is at, if it is at one."""
    return getattr(handle.fields.get("at"), "state", None)


class Items:
    def __init__(self) -> None:
        self._owners: dict[Handle, Owner] = {}  # in the order added
        self._new: set[Handle] = set()  # since the last frame
        self._new_owner = Owner.RACE
        self._world: World | None = None  # that is shown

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

    def begin_backdrop(self, world: World | None) -> None:
        """All that has been on the screen goes. What is added in this frame is the backdrop's."""
        self._hand_over(lambda handle, owner: Owner.BACKDROP if handle in self._new else None)
        self._world, self._new_owner = world, Owner.BACKDROP

    def begin_race(self, world: World) -> None:
        """The backdrop's items go, unless the race itself was the backdrop."""

        def new_owner(handle: Handle, owner: Owner) -> Owner | None:
            is_backdrops = owner is Owner.BACKDROP or _state_of(handle) is not None
            return None if is_backdrops and world is not self._world else Owner.RACE

        self._hand_over(new_owner)
        self._world, self._new_owner = world, Owner.RACE

    def end_race(self) -> None:
        """Its models stay for as long as the race is left up as a backdrop."""
        self._new.clear()
        self._hand_over(lambda handle, _: Owner.BACKDROP if type(handle) is ModelHandle else None)

    def snapshot(self) -> Callable[[], None]:
        """Returns a function that puts a race's items back as they are now."""
        saved = {handle: handle.fields for handle, own in self._owners.items() if own is Owner.RACE}

        def restore() -> None:
            self._owners = {one: own for one, own in self._owners.items() if own is Owner.GAME}
            for handle, fields in saved.items():
                self._owners[handle], handle.fields = Owner.RACE, fields

        return restore

    def models(self, poses: Poses | None) -> tuple[ModelItem, ...]:
        items = (handle.item(poses) for handle in self.of_kind(ModelHandle) if poses)
        return tuple(filter(None, items))

    def hud(self) -> tuple[TextItem | PictureItem | BarItem, ...]:
        return tuple(filter(None, (handle.item() for handle in self.of_kind(HudHandle))))

    def loops(self, poses: Poses | None) -> tuple[SoundItem, ...]:
        return tuple(
            handle.item(loop=True)
            for handle in self.of_kind(SoundHandle)
            if handle.at is None or (poses and poses.of(handle.at))
        )

    def of_kind(self, kind: type[AnyHandle]) -> Iterator[AnyHandle]:
        """Of a copy, since a HUD item's function may add or remove one."""
        return (handle for handle in tuple(self._owners) if isinstance(handle, kind))

    def _hand_over(self, new_owner: Callable[[Handle, Owner], Owner | None]) -> None:
        """Give each item but the game's own a new owner. With none, it goes."""
        owners, self._owners = self._owners, {}
        for handle, owner in owners.items():
            if owner is Owner.GAME:
                self._owners[handle] = owner
            elif self._is_of_another_world(handle):
                self._owners[handle] = Owner.RACE
            elif heir := new_owner(handle, owner):
                self._owners[handle] = heir

    def _is_of_another_world(self, handle: Handle) -> bool:
        state = _state_of(handle)
        return state is not None and (self._world is None or state is not self._world.state)

    def _make_room(self, kind: type[Handle], most: int, words: str) -> None:
        """Those at things that are gone are kept until now, since a restore may bring them back."""
        if len(list(self.of_kind(kind))) < most:
            return
        for handle in self.of_kind(kind):
            if (at := handle.fields.get("at")) is not None and pose_of(at) is None:
                self.remove(handle)
        if len(list(self.of_kind(kind))) >= most:
            advice = "change the fields of those that it has, or app.remove some"
            raise InputError(f"a game has at most {most:,} {words} at once: {advice}")
