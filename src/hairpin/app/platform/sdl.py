"""The one import of PySDL2, which has no types and warns about where it found its library."""

import warnings
from typing import Any, TypeAlias

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import sdl2

SdlEvent: TypeAlias = Any  # an SDL_Event


def last_error() -> str:
    return str(sdl2.SDL_GetError().decode(errors="replace"))


__all__ = ["SdlEvent", "last_error", "sdl2"]
