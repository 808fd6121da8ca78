"""`Presentation`: the part of `App` that adds to what is seen and heard, and names the keys."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from hairpin.content.particles import PARTICLES
from hairpin.content.themes import Look
from hairpin.game.app import assets, handles
from hairpin.game.app.actions import Actions
from hairpin.game.app.handles import BarHandle, ModelHandle, PictureHandle, SoundHandle, TextHandle
from hairpin.game.app.items import Items
from hairpin.game.app.loop import FrameLoop, world_of
from hairpin.game.app.places import Poses, check_place, moved, pose_of
from hairpin.game.display import Burst, Display, Music, Notice, SoundItem
from hairpin.game.front_end import MAX_PLAYERS, Press
from hairpin.overlay.colours import ColourLike
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.read_write import PathLike

MAX_STARTED = 64  # sounds, bursts or notices in one frame; any more are dropped
_MARGIN = 20, 20


class Presentation:
    def __init__(self, loop: FrameLoop, title: str) -> None:
        self.loop, self.items, self.actions = loop, Items(), Actions()
        self.current_look = Look(hoardings=False)
        self._title, self._developer_keys = title, loop.front_end.developer_keys
        self._icon: Path | None = None
        self._fonts: tuple[Path, ...] = ()
        self._music: Music | None = None
        self._sounds: list[SoundItem] = []
        self._bursts: list[Burst] = []
        loop.after_input = self._call_actions

    @property
    def title(self) -> str:
        """The window's title. It can be set."""
        return self._title

    @title.setter
    def title(self, title: str) -> None:
        self._title = assets.check_line("title", title)

    @property
    def icon(self) -> Path | None:
        """The window's icon: set it to a picture's path."""
        return self._icon

    @icon.setter
    def icon(self, path: PathLike | None) -> None:
        self._icon = None if path is None else assets.check_picture("icon", path)

    @property
    def developer_keys(self) -> bool:
        """Whether rewind, slow motion, overlays, panels and tuning work. They are off until set."""
        return self._developer_keys

    @developer_keys.setter
    def developer_keys(self, on: bool) -> None:
        self._developer_keys = assets.check_flag("developer_keys", on)

    @property
    def is_watched(self) -> bool:
        """False while a race is run faster than it could be seen or heard."""
        return True

    def look(
        self, theme: str | None = None, *, time_of_day: float | None = None, hoardings: bool = False
    ) -> None:
        """Draw every level in this theme and at this hour, from now on. None is the level's own."""
        self.current_look = Look(theme, time_of_day, hoardings)

    def add_font(self, path: PathLike) -> None:
        """Use a TrueType or OpenType file for letters that ours lacks, before the system's."""
        self._fonts = tuple(dict.fromkeys((*self._fonts, assets.check_font("font", path))))

    def add_action(
        self,
        name: str,
        keys: str | Sequence[str] = (),
        *,
        second_keys: str | Sequence[str] = (),
        button: str | None = None,
        label: str | None = None,
        on_press: Callable[..., object] | None = None,
    ) -> None:
        """Name some keys and a controller's button. It replaces any action of that name.

        `second_keys` are player two's. `on_press(player)` gets 0 or 1, except during a dialog.
        """
        self.actions.add(name, label, (keys, second_keys), button, on_press)

    def pressed(self, name: str, player: int = 0) -> bool:
        """Whether that player pressed an action's key since the last frame."""
        return self._press(name, player) in self.loop.inputs.presses and self._takes_input()

    def held(self, name: str, player: int = 0) -> bool:
        """Whether that player is holding an action's key down."""
        return self._press(name, player) in self.loop.inputs.held and self._takes_input()

    def add_model(
        self,
        path: PathLike,
        at: Any,
        *,
        offset: ArrayLike = (0, 0, 0),
        heading: float = 0.0,
        scale: ArrayLike = 1.0,
        spin: float = 0.0,
        colour: ColourLike = "white",
        visible: bool = True,
        keep: bool = False,
    ) -> ModelHandle:
        """Draw a glTF model at a position, or at a car, prop or trigger while that exists.

        `offset` and `heading` are in the frame of what it follows, and `spin` is in rad/s.
        The handle has each argument but `keep` as a field, which can be set.
        """
        placing = {"at": at, "offset": offset, "heading": heading, "scale": scale, "spin": spin}
        model = ModelHandle(path=path, **placing, colour=colour, visible=visible)
        return self.items.add(model, keep=keep)

    def add_text(
        self,
        text: object,
        *,
        anchor: str = "top-left",
        offset: ArrayLike = _MARGIN,
        size: float = 28,
        colour: ColourLike = "white",
        player: int | None = None,
        visible: bool = True,
        keep: bool = False,
    ) -> TextHandle:
        """Pin text to an edge or corner of the window, or of one `player`'s half of it.

        `text` may be a function, which is called in each frame. None shows nothing.
        """
        pin = _pinned(anchor, offset, size, colour, player, visible)
        return self.items.add(TextHandle(text=text, **pin), keep=keep)

    def add_picture(
        self,
        path: PathLike | Callable[[], PathLike | None] | None,
        *,
        anchor: str = "top-left",
        offset: ArrayLike = _MARGIN,
        size: ArrayLike = 96,
        colour: ColourLike = "white",
        player: int | None = None,
        visible: bool = True,
        keep: bool = False,
    ) -> PictureHandle:
        """As `add_text`. The picture is fitted inside `size`, and keeps its shape."""
        pin = _pinned(anchor, offset, size, colour, player, visible)
        return self.items.add(PictureHandle(path=path, **pin), keep=keep)

    def add_bar(
        self,
        value: float | Callable[[], float | None] | None = 0.0,
        *,
        anchor: str = "top-left",
        offset: ArrayLike = _MARGIN,
        size: ArrayLike = (200, 16),
        colour: ColourLike = "white",
        background: ColourLike = "#00000080",
        player: int | None = None,
        visible: bool = True,
        keep: bool = False,
    ) -> BarHandle:
        """As `add_text`, for a bar that fills as `value` goes from 0 to 1."""
        pin = _pinned(anchor, offset, size, colour, player, visible)
        return self.items.add(BarHandle(value=value, background=background, **pin), keep=keep)

    def remove(self, item: handles.Handle | str) -> None:
        """Take away a model, a HUD item or a looping sound by its handle, or an action by name."""
        if isinstance(item, str):
            self.actions.remove(item)
        elif isinstance(item, handles.Handle):
            self.items.remove(item)
        else:
            raise InputError(f"app.remove takes what app.add_... returned, not {brief(item)}")

    def sound(
        self,
        path: PathLike,
        at: Any = None,
        *,
        volume: float = 1.0,
        pitch: float = 1.0,
        loop: bool = False,
        keep: bool = False,
    ) -> SoundHandle | None:
        """Play a WAV or Ogg file, from where `at` is. A `loop` follows that, and has a handle."""
        sound = SoundHandle(path=path, at=at, volume=volume, pitch=pitch)
        if assets.check_flag("loop", loop):
            return self.items.add(sound, keep=keep)
        if self.is_watched and len(self._sounds) < MAX_STARTED:
            self._sounds.append(sound.item(loop=False))
        return None

    def music(self, path: PathLike | None, *, volume: float = 1.0) -> None:
        """Play a WAV or Ogg file in a loop, until other music replaces it. None stops it."""
        volume = checks.number("volume", volume, 0, 4)
        self._music = None if path is None else Music(assets.check_music("music", path), volume)

    def particles(
        self,
        kind: str,
        at: Any,
        *,
        offset: ArrayLike = (0, 0, 0),
        velocity: ArrayLike = (0, 0, 0),
        colour: ColourLike | None = None,
        size: float = 1.0,
    ) -> None:
        """Start a burst of "sparks", "smoke", "flame", "confetti", "explosion" or "stars"."""
        burst = Burst(
            assets.check_one_of("kind of particles", kind, tuple(PARTICLES)),
            assets.check_vector("offset", offset),
            assets.check_vector("velocity", velocity),
            None if colour is None else assets.check_colour("colour", colour),
            checks.number("size", size, 0.01, 100),
        )
        pose = pose_of(check_place("at", at))
        if pose and self.is_watched and len(self._bursts) < MAX_STARTED:
            self._bursts.append(replace(burst, position=moved(*pose, burst.position)))

    def notice(self, text: object) -> None:
        """Show a line of text for a few seconds."""
        notice = Notice(assets.check_line("a notice", text))
        if self.is_watched and len(self.loop.notices) < MAX_STARTED:
            self.loop.notices.append(notice)

    def take_display(self) -> Display:
        """What to show in this frame. Sounds, bursts and notices are given out once."""
        loop, items = self.loop, self.items
        poses = Poses(world_of(loop.scene.source)) if loop.scene else None
        is_blank = loop.loading is not None and not (loop.scene or loop.dialog)
        display = Display(
            title=self._title,
            icon=self._icon,
            fonts=self._fonts,
            look=self.current_look,
            scene=loop.scene,
            models=items.models(poses),
            hud=() if is_blank else items.hud(),
            dialog=loop.dialog,
            page=loop.page,
            music=self._music,
            sounds=(*items.loops(poses), *self._sounds),
            particles=tuple(self._bursts),
            notices=tuple(loop.notices),
            actions=tuple(self.actions.defined.values()),
            developer_keys=self._developer_keys,
            paused=loop.paused,
            loading=loop.loading,
        )
        self._sounds, self._bursts, loop.notices = [], [], []
        items.end_frame()
        return display

    def _press(self, name: str, player: int) -> Press:
        return Press(self.actions.check(name), checks.whole("player", player, 0, MAX_PLAYERS - 1))

    def _takes_input(self) -> bool:
        return not (self.loop.dialog or self.loop.page or self.loop.loading) and self.is_watched

    def _call_actions(self) -> None:
        if self._takes_input():
            self.actions.call_back(self.loop.inputs)


def _pinned(*values: object) -> dict[str, object]:
    return dict(zip(handles.HudHandle.CHECKS, values, strict=True))
