"""Checking that the `play` extra is installed, before anything imports it."""

from hairpin.util.extras import need_extra

_NEEDED = ("moderngl", "imgui_bundle", "PIL", "hairpin.app.platform.sdl")


def need_play_extra(*, video: bool = False) -> None:
    need_extra("play", "the playground", *_NEEDED, *(["av"] if video else []))
