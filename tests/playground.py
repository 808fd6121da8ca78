"""Runs the real window offscreen, and works its keyboard and mouse through SDL's own queue.

Take the fixture `window` (in conftest.py) or `rig`: a test file shares one window.
"""

import ctypes
import time
from dataclasses import replace
from functools import partial
from math import cos, sin, tau

import hairpin as hp
from hairpin.app.platform.input import key_names
from hairpin.app.platform.main_loop import App
from hairpin.app.platform.sdl import sdl2
from hairpin.app.screens.game.pages import PAGES
from hairpin.app.screens.game.screen import GameScreen
from hairpin.game.app.runner import Runner
from hairpin.game.live_reload import LiveReload
from hairpin.game.playground.main import one_race, playground

SIZE = (640, 360)
RING = hp.Track.from_points(
    [(25 * cos(n * tau / 24), 25 * sin(n * tau / 24)) for n in range(24)], width=12
)


class Rig:
    """A player at the window."""

    def __init__(self, window, fps=60):
        self.window, self.fps = window, fps
        self.app = App(window)
        self._held = set()

    @property
    def screen(self):
        return self.app.screens[-1]

    def frames(self, count=1, draw=False):
        for _ in range(count):
            self.app.frame(1 / self.fps, draw=draw)

    def run(self, seconds):
        """Play for a while, with everything but the drawing of pixels."""
        self.frames(round(seconds * self.fps))

    def look(self):
        """Draw a frame, and return its pixels."""
        self.frames(draw=True)
        return self.window.screenshot()

    def press(self, *keys):
        """Hold keys down, by SDL's names for them: "Up", "W", "Space", "F1"."""
        for key in keys:
            self._held.add(key)
            _push_key(key, sdl2.SDL_KEYDOWN)

    def release(self, *keys):
        for key in keys:
            self._held.discard(key)
            _push_key(key, sdl2.SDL_KEYUP)

    def tap(self, *keys):
        for key in keys:
            self.press(key)
            self.frames()
            self.release(key)
            self.frames()

    def type(self, text):
        for character in text:
            event = sdl2.SDL_Event(type=sdl2.SDL_TEXTINPUT)
            event.text.text = character.encode()
            push(event)
        self.frames(2)

    def move(self, x, y):
        event = sdl2.SDL_Event(type=sdl2.SDL_MOUSEMOTION)
        event.motion.x, event.motion.y = round(x), round(y)
        push(event)
        self.frames(2)

    def button(self, down, button=sdl2.SDL_BUTTON_LEFT):
        event = sdl2.SDL_Event(type=sdl2.SDL_MOUSEBUTTONDOWN if down else sdl2.SDL_MOUSEBUTTONUP)
        event.button.button, event.button.state = button, down
        push(event)
        self.frames(2)

    def click(self, x, y):
        self.drag((x, y), (x, y))

    def drag(self, start, end, button=sdl2.SDL_BUTTON_LEFT):
        self.move(*start)
        self.button(True, button)
        self.move(*end)
        self.button(False, button)

    def scroll(self, clicks):
        event = sdl2.SDL_Event(type=sdl2.SDL_MOUSEWHEEL)
        event.wheel.y = clicks
        push(event)
        self.frames(2)

    def close(self):
        self.release(*self._held)
        self.app.quit()
        self.frames()


class Playground(GameScreen):
    """One race, or with no `setup` the menu, with short names for what a test looks at."""

    def __init__(self, context, setup=None, script=None, **options):
        main = one_race(setup, LiveReload(script)) if setup else playground()
        super().__init__(context, partial(Runner, main), pages=PAGES, **options)
        context.app.push(self)
        for _ in range(2):  # the first says "Loading"
            context.app.frame(0.0, draw=False)

    race = property(lambda self: self.display.scene.source)
    live = property(lambda self: self.display.scene.live)
    viewer = property(lambda self: self.scene.viewer)


def choose(rig, label, share=0.5):
    """Click a row or a button of the dialog, that far along it."""
    rig.frames(2)
    x, y, width, height = rig.screen.dialog.places[label]
    rig.click(x + share * width, y + height / 2)


class Pad:
    """A virtual controller, plugged in as it is made."""

    def __init__(self):
        sdl2.SDL_SetHint(b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", b"1")  # the window has no focus
        kind = sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER
        index = sdl2.SDL_JoystickAttachVirtual(kind, len(key_names.AXES), len(key_names.BUTTONS), 0)
        assert index >= 0
        self._stick = sdl2.SDL_JoystickOpen(index)
        self.move(lefttrigger=0, righttrigger=0)

    def move(self, **axes):
        for name, travel in axes.items():
            raw = 2 * travel - 1 if name.endswith("trigger") else travel
            axis = sdl2.SDL_GameControllerGetAxisFromString(name.encode())
            sdl2.SDL_JoystickSetVirtualAxis(self._stick, axis, round(32767 * raw))

    def press(self, name, down=True):
        button = sdl2.SDL_GameControllerGetButtonFromString(name.encode())
        sdl2.SDL_JoystickSetVirtualButton(self._stick, button, down)

    def unplug(self):
        ids = [sdl2.SDL_JoystickGetDeviceInstanceID(n) for n in range(sdl2.SDL_NumJoysticks())]
        index = ids.index(sdl2.SDL_JoystickInstanceID(self._stick))
        sdl2.SDL_JoystickClose(self._stick)
        sdl2.SDL_JoystickDetachVirtual(index)


def with_readings(frame, changes, **others):
    readings = frame.readings | changes
    wheels = replace(frame.wheels, readings=readings)
    return replace(frame, readings=readings, wheels=wheels, **others)


def push(event):
    assert sdl2.SDL_PushEvent(ctypes.byref(event)) == 1


def _push_key(name, kind):
    event = sdl2.SDL_Event(type=kind)
    key = event.key
    key.state = kind == sdl2.SDL_KEYDOWN
    key.keysym.scancode = sdl2.SDL_GetScancodeFromName(name.encode())
    key.keysym.sym = sdl2.SDL_GetKeyFromName(name.encode())
    assert key.keysym.scancode, f"SDL has no key called {name!r}"
    push(event)


def wait_until(rig, done, patience=20.0):
    """Play on until `done()`: another thread may be at work, or a file may not yet be seen."""
    give_up = time.monotonic() + patience
    while not done():
        assert time.monotonic() < give_up, "it never happened"
        rig.frames()
        time.sleep(0.005)
