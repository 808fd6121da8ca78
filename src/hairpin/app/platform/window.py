"""`Window`: an SDL window, its OpenGL context, and the picture that is drawn for it."""

import ctypes
import os
import sys
from typing import Self

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from hairpin.app.platform.imgui_backend import Gui
from hairpin.app.platform.sdl import SdlEvent, last_error, sdl2
from hairpin.app.render import shaders
from hairpin.app.render.quality import is_software
from hairpin.app.widgets import theme
from hairpin.util import checks
from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Kind, matching, saving
from hairpin.util.files.read_write import PathLike

MIN_SIZE, MAX_SIZE = (320, 180), (7680, 4320)
# Plain 8-bit RGB. A height map is grey, and other programs add notes before the pixels.
SCREENSHOT = Kind("a screenshot", matching(rb"\x89PNG.{8}IHDR.{8}\x08\x02\0\0\0.{8}IDAT"))
_SAMPLES = 4
_ICON_SIDE = 128  # pixels
_UNSEEN_DRIVERS = (b"offscreen", b"dummy", b"evdev")

_NO_DISPLAY = (
    "there is no display to open a window on. Run this on a desktop (over ssh, use `ssh -X`), "
    "or save a picture with no display: `hairpin play --screenshot picture.png`"
)
_NO_OPENGL = (
    "the playground needs OpenGL 3.3, and could not start it ({reason}). Install or update your "
    "graphics driver. On Debian or Ubuntu: `sudo apt install libgl1 libegl1 libgl1-mesa-dri`"
)


class Window:
    """Only one may be open at a time. With `offscreen` it needs no display, and is never seen.

    A frame is `begin_frame`, drawing into `target` and calls to ImGui, `end_frame`, and `present`.
    """

    def __init__(
        self,
        size: tuple[int, int] = (1280, 720),
        *,
        offscreen: bool = False,
        title: str = "hairpin",
    ) -> None:
        self.offscreen = offscreen
        self._handle = self._gl = None
        _start_video(offscreen)
        try:
            self._open(size, title)
        except BaseException:
            self._close_sdl()
            raise
        ctx = self.ctx
        ctx.gc_mode = "context_gc"  # what is no longer used is freed each frame, on this thread
        self._samples = 0 if is_software(ctx) and not offscreen else min(_SAMPLES, ctx.max_samples)
        # A triangle that covers the screen: unlike a blit, it suits any pixel format.
        self._cover = ctx.vertex_array(shaders.load(ctx, "screen", "copy"), [])
        self.gui = Gui(ctx)
        self._make_picture(size if offscreen else self._drawable_size())

    @property
    def size(self) -> tuple[int, int]:
        """In pixels, of which a dense display has several to each of the desktop's points."""
        return self.target.size

    @property
    def fullscreen(self) -> bool:
        return bool(sdl2.SDL_GetWindowFlags(self._handle) & sdl2.SDL_WINDOW_FULLSCREEN)

    @fullscreen.setter
    def fullscreen(self, wanted: bool) -> None:
        if not self.offscreen:
            mode = sdl2.SDL_WINDOW_FULLSCREEN_DESKTOP if wanted else 0
            sdl2.SDL_SetWindowFullscreen(self._handle, mode)

    @property
    def title(self) -> str:
        return str(sdl2.SDL_GetWindowTitle(self._handle).decode(errors="replace"))

    @title.setter
    def title(self, text: str) -> None:
        sdl2.SDL_SetWindowTitle(self._handle, text.encode(errors="replace"))

    def set_icon(self, picture: Image.Image) -> None:
        icon = ImageOps.pad(picture.convert("RGBA"), (_ICON_SIDE, _ICON_SIDE))
        pixels, side = ctypes.create_string_buffer(icon.tobytes()), _ICON_SIDE
        layout = sdl2.SDL_PIXELFORMAT_RGBA32
        surface = sdl2.SDL_CreateRGBSurfaceWithFormatFrom(pixels, side, side, 32, 4 * side, layout)
        sdl2.SDL_SetWindowIcon(self._handle, surface)  # it takes a copy
        sdl2.SDL_FreeSurface(surface)

    def resize(self, size: tuple[int, int]) -> None:
        if self.offscreen:
            self._make_picture(size)
        else:
            sdl2.SDL_SetWindowSize(self._handle, *size)

    def events(self) -> list[SdlEvent]:
        """All that has happened since the last call. ImGui has been told already."""
        events, event = [], sdl2.SDL_Event()
        while sdl2.SDL_PollEvent(ctypes.byref(event)):
            events.append(event)
            event = sdl2.SDL_Event()
        density = self._pixels_per_point() if events else 1.0
        for event in events:
            self.gui.handle(event, density)
        return events

    def begin_frame(self, seconds: float = 1 / 60, *, draw: bool = True) -> None:
        """With `draw` off, here and in `end_frame`, ImGui runs but no pixel is touched."""
        if not self.offscreen and (size := self._drawable_size()) != self.size:
            self._make_picture(size)
        self.gui.begin(self.size, seconds)
        if draw:
            self.target.use()
            self.target.viewport = self.target.scissor = (0, 0, *self.size)
            self.target.clear(*theme.BACKDROP)

    def end_frame(self, *, draw: bool = True) -> None:
        self.gui.end()
        if draw:
            self.ctx.copy_framebuffer(self._picture, self.target)
            self.gui.draw(self._picture)  # it smooths its own edges
        self._free_unused()

    def present(self) -> None:
        if not self.offscreen:
            screen = self.ctx.screen
            screen.use()
            screen.viewport = screen.scissor = (0, 0, *self.size)
            self.ctx.enable_only(moderngl.NOTHING)
            self._colours.use(0)
            self._cover.render(vertices=3)
            sdl2.SDL_GL_SwapWindow(self._handle)

    def screenshot(self) -> NDArray[np.uint8]:
        """The last frame that was drawn, as rows of red, green and blue from the top down."""
        pixels = np.frombuffer(self._picture.read(components=3), np.uint8)
        return pixels.reshape(self.size[1], self.size[0], 3)[::-1].copy()

    def save_screenshot(self, path: PathLike) -> None:
        """Write the last frame as a PNG file."""
        with saving(path, SCREENSHOT) as partial:
            Image.fromarray(self.screenshot()).save(partial, "PNG")

    def close(self) -> None:
        if self._handle is not None:
            self.gui.close()
            self.ctx.gc_mode = None  # the context takes its objects with it
            self.ctx.release()
            self._close_sdl()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, size: tuple[int, int], title: str) -> None:
        for attribute, value in {
            sdl2.SDL_GL_CONTEXT_MAJOR_VERSION: 3,
            sdl2.SDL_GL_CONTEXT_MINOR_VERSION: 3,
            sdl2.SDL_GL_CONTEXT_PROFILE_MASK: sdl2.SDL_GL_CONTEXT_PROFILE_CORE,
            sdl2.SDL_GL_CONTEXT_FLAGS: sdl2.SDL_GL_CONTEXT_FORWARD_COMPATIBLE_FLAG,
        }.items():
            sdl2.SDL_GL_SetAttribute(attribute, value)
        visible = sdl2.SDL_WINDOW_RESIZABLE | sdl2.SDL_WINDOW_ALLOW_HIGHDPI
        flags = sdl2.SDL_WINDOW_OPENGL | (sdl2.SDL_WINDOW_HIDDEN if self.offscreen else visible)
        name, centre = title.encode(errors="replace"), sdl2.SDL_WINDOWPOS_CENTERED
        self._handle = sdl2.SDL_CreateWindow(name, centre, centre, *size, flags) or None
        self._gl = self._handle and sdl2.SDL_GL_CreateContext(self._handle)
        if not self._gl:
            raise InputError(_NO_OPENGL.format(reason=last_error()))
        sdl2.SDL_SetWindowMinimumSize(self._handle, *MIN_SIZE)
        sdl2.SDL_GL_SetSwapInterval(1)
        moderngl.init_context(_SdlLoader())
        self.ctx = moderngl.get_context()

    def _free_unused(self) -> None:
        """moderngl also queues what was released by hand, and its own `gc` then fails."""
        while self.ctx.objects:
            if not isinstance(unused := self.ctx.objects.popleft(), moderngl.InvalidObject):
                unused.release()

    def _close_sdl(self) -> None:
        if self._gl:
            sdl2.SDL_GL_DeleteContext(self._gl)
        if self._handle is not None:
            sdl2.SDL_DestroyWindow(self._handle)
        self._handle = self._gl = None
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)

    def _make_picture(self, size: tuple[int, int]) -> None:
        ctx, samples = self.ctx, self._samples
        self.target = ctx.framebuffer(
            ctx.renderbuffer(size, samples=samples), ctx.depth_renderbuffer(size, samples=samples)
        )
        self._colours = ctx.texture(size, 4)
        self._picture = ctx.framebuffer(self._colours)
        self.target.use()

    def _drawable_size(self) -> tuple[int, int]:
        width, height = ctypes.c_int(), ctypes.c_int()
        sdl2.SDL_GL_GetDrawableSize(self._handle, width, height)
        return max(width.value, 1), max(height.value, 1)

    def _pixels_per_point(self) -> float:
        if self.offscreen:
            return 1.0
        points = ctypes.c_int()
        sdl2.SDL_GetWindowSize(self._handle, points, None)
        return self._drawable_size()[0] / max(points.value, 1)


def check_size(size: object) -> tuple[int, int]:
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise InputError(f"size must be a width and a height in pixels, not {brief(size)}")
    width = checks.whole("the size's width", size[0], MIN_SIZE[0], MAX_SIZE[0])
    return width, checks.whole("the size's height", size[1], MIN_SIZE[1], MAX_SIZE[1])


class _SdlLoader:
    """Has moderngl use the context that SDL made, whichever system library is behind it."""

    def load_opengl_function(self, name: str) -> int:
        return int(sdl2.SDL_GL_GetProcAddress(name.encode()) or 0)

    def release(self) -> None:
        """SDL owns the context."""


def _start_video(offscreen: bool) -> None:
    hints = {
        "SDL_NO_SIGNAL_HANDLERS": "1",  # Ctrl-C is Python's
        "SDL_VIDEO_X11_FORCE_EGL": "1",  # or, with no GL driver, Xlib ends the process
        "SDL_WINDOWS_DPI_SCALING": "1",
        "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    }
    for name, value in hints.items():
        sdl2.SDL_SetHint(name.encode(), value.encode())
    # Windows and macOS have no EGL for SDL's offscreen driver, but can always hide a window.
    sdl2.SDL_ResetHint(b"SDL_VIDEODRIVER")
    if offscreen and sys.platform not in ("win32", "darwin"):
        sdl2.SDL_SetHintWithPriority(b"SDL_VIDEODRIVER", b"offscreen", sdl2.SDL_HINT_OVERRIDE)
    if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_VIDEO):
        raise InputError(f"{_NO_DISPLAY} ({last_error()})")
    driver = sdl2.SDL_GetCurrentVideoDriver()
    asked_for = os.environ.get("SDL_VIDEODRIVER", "").encode() == driver
    if not offscreen and driver in _UNSEEN_DRIVERS and not asked_for:
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_VIDEO)
        raise InputError(_NO_DISPLAY)
