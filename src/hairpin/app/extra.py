"""Checking that the `play` extra is installed, before anything imports it."""

from importlib import import_module

from hairpin.base.errors import InputError

_NEEDED = ("moderngl", "imgui_bundle", "PIL", "hairpin.app.sdl")


def need_play_extra(*, video: bool = False) -> None:
    for module in (*_NEEDED, "av") if video else _NEEDED:
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(
                f"the playground needs hairpin's `play` extra ({error}). "
                'Install it with: pip install "hairpin[play]"'
            ) from None
