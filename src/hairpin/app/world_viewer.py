"""`WorldViewer`: pictures of a world that someone else steps, such as a learning environment."""

import math
import time
from typing import Any, ClassVar
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from hairpin.api.world.world import World
from hairpin.app.platform.sdl import sdl2
from hairpin.app.platform.window import Window
from hairpin.app.render.quality import default_quality
from hairpin.app.render.scene import Scene
from hairpin.app.widgets import theme
from hairpin.content.level import Level
from hairpin.overlay.cameras import Camera
from hairpin.overlay.frame import Frame
from hairpin.overlay.wording import speed_text
from hairpin.overlay.world_frames import WorldFrames


class _SharedWindow:
    """A window and its scene. A process can have only one, so all viewers share it."""

    def __init__(self, size: tuple[int, int], offscreen: bool, track: Level) -> None:
        self.window = Window(size, offscreen=offscreen)
        self.scene = Scene(self.window.ctx)
        self.quality = default_quality(self.window.ctx, not offscreen)
        self.track, self.last_user = track, 0

    def draw(self, camera: Camera, frame: Frame, car: int) -> None:
        self.scene.draw(camera.view(frame, self.window.size, car), self.window.target, frame, car)

    def close(self) -> None:
        self.scene.close()
        self.window.close()


class WorldViewer:
    """It shows the first `cars` of the world. Once its window has been closed, it shows nothing."""

    _shared_window: ClassVar[_SharedWindow | None] = None
    _open: ClassVar["WeakSet[WorldViewer]"] = WeakSet()

    def __init__(
        self,
        world: World,
        track: Level,
        cars: int,
        camera: str,
        size: tuple[int, int],
        *,
        offscreen: bool,
    ) -> None:
        self._frames = WorldFrames(world, world.fleet[:cars])
        self._track, self._camera = track, Camera(camera, track)
        self._own_cameras: list[Camera] = []  # one per car, since a camera is stateful
        self._size, self.offscreen = size, offscreen
        self._due = 0.0
        self._open.add(self)

    def show(self, car: int, seconds: float) -> NDArray[np.uint8] | None:
        """Follow a car. Offscreen, return the picture. In a window, show one each `seconds`."""
        if self not in self._open:
            return None
        shared = self._acquire_window()
        window, frame = shared.window, self._frames.frame()
        if not self.offscreen and not all(map(self._handle_event, window.events())):
            self.close()
            return None
        objects = shared.scene.objects(shared.track, shared.quality)
        objects.show(frame)
        window.begin_frame(seconds)
        shared.draw(self._camera, frame, car)
        if not self.offscreen:
            with theme.box("speed", (16, 16), (0, 0)):
                theme.write(speed_text(math.hypot(*frame.velocity[car]), "km/h"))
        window.end_frame()
        if self.offscreen:
            return window.screenshot()
        time.sleep(max(self._due - time.perf_counter(), 0.0))
        self._due = time.perf_counter() + seconds
        window.present()
        return None

    def pictures_of_each(self, seconds: float) -> tuple[NDArray[np.uint8], ...]:
        """Offscreen, a picture of each car as if it were alone."""
        shared = self._acquire_window()
        window, frame, pictures = shared.window, self._frames.frame(), []
        objects = shared.scene.objects(shared.track, shared.quality)
        if not self._own_cameras:
            self._own_cameras = [Camera(self._camera.name, self._track) for _ in frame.specs]
        for car in objects.show_each_alone(frame):
            window.begin_frame(seconds)
            shared.draw(self._own_cameras[car], frame, car)
            window.end_frame()
            pictures.append(window.screenshot())
        return tuple(pictures)

    def close(self) -> None:
        self._open.discard(self)
        shared = WorldViewer._shared_window
        if shared and all(other.offscreen != shared.window.offscreen for other in self._open):
            WorldViewer._shared_window = None
            shared.close()

    def _acquire_window(self) -> _SharedWindow:
        shared = WorldViewer._shared_window
        if shared and shared.window.offscreen != self.offscreen:
            shared.close()
            shared = WorldViewer._shared_window = None
        if shared is None:
            shared = _SharedWindow(self._size, self.offscreen, self._track)
            WorldViewer._shared_window = shared
        if shared.last_user != id(self):
            shared.last_user = id(self)
            shared.scene.clear()
            if shared.track.drawing_key != self._track.drawing_key:  # else reuse the scenery
                shared.track = self._track
        if self.offscreen and shared.window.size != self._size:
            shared.window.resize(self._size)
        return shared

    def _handle_event(self, event: Any) -> bool:
        key = event.key.keysym.sym if event.type == sdl2.SDL_KEYDOWN else None
        if key == sdl2.SDLK_c:
            self._camera.next()
        return bool(event.type != sdl2.SDL_QUIT and key != sdl2.SDLK_ESCAPE)
