"""A person at the track editor, who can see its buttons and its map."""

import ctypes

import numpy as np
from playground import Rig, push

from hairpin.app.editor.screen import EditorScreen
from hairpin.app.platform.sdl import sdl2

LOOP = [(-150, -90), (0, -90), (150, -90), (200, 0), (150, 90), (0, 90), (-150, 90), (-200, 0)]


class Author(Rig):
    def start(self, context, document=None):
        self.app, self.editor = context.app, EditorScreen(context, document)
        self.state = self.editor.state
        self.app.push(self.editor)
        self.frames(3)
        return self

    @property
    def draft(self):
        return self.state.draft

    @property
    def settings(self):
        return self.draft.settings

    @property
    def dialog(self):
        return self.editor.files.dialog and self.editor.files.dialog.title

    def choose(self, *labels):
        for label in labels:
            self.click(*self.state.widgets.places[label].middle)
            self.frames(2)

    def point_at(self, xy):
        self.move(*self.state.view.to_screen(xy))

    def stroke(self, *places, button=sdl2.SDL_BUTTON_LEFT):
        """Press at the first place on the map, and let go at the last."""
        self.point_at(places[0])
        self.button(True, button)
        for xy in places[1:]:
            self.point_at(xy)
        self.button(False, button)

    def right_click(self, xy):
        self.stroke(xy, button=sdl2.SDL_BUTTON_RIGHT)

    def draw_road(self, places=LOOP):
        for xy in places:
            self.stroke(xy)

    def ctrl(self, letter, mod=0):
        for kind, held in (sdl2.SDL_KEYDOWN, sdl2.KMOD_LCTRL | mod), (sdl2.SDL_KEYUP, 0):
            event = sdl2.SDL_Event(type=kind)
            event.key.keysym.sym, event.key.keysym.mod = ord(letter), held
            push(event)
            self.frames(2)

    def enter(self, text):
        self.frames(2)
        self.type(str(text))
        self.tap("Return")
        self.frames(3)

    def drop(self, path):
        name = str(path).encode() + b"\0"
        owned_by_sdl = sdl2.SDL_malloc(len(name))
        ctypes.memmove(owned_by_sdl, name, len(name))
        event = sdl2.SDL_Event(type=sdl2.SDL_DROPFILE)
        event.drop.file = ctypes.c_char_p(owned_by_sdl)
        push(event)
        self.frames(3)

    def close_window(self):
        push(sdl2.SDL_Event(type=sdl2.SDL_QUIT))
        self.frames(3)

    def colour_at(self, xy):
        x, y = np.round(self.state.view.to_screen(xy)).astype(int)
        return self.look()[y, x].astype(int)
