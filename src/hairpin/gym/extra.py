"""Importing the `gym` extra, before anything else does."""

import os
from importlib import import_module

_AUDIO = "SDL_AUDIODRIVER"  # PettingZoo sets this to a driver that would silence the playground


def _import_extra() -> None:
    audio = os.environ.get(_AUDIO)
    try:
        import_module("gymnasium")
        import_module("pettingzoo")
    except ImportError as error:
        raise ImportError(
            f"hairpin.gym needs hairpin's `gym` extra ({error}). "
            'Install it with: pip install "hairpin[gym]"'
        ) from error
    os.environ.pop(_AUDIO, None)
    if audio is not None:
        os.environ[_AUDIO] = audio


_import_extra()
