"""Imports the `gym` extra before anything else does, and undoes a side effect of PettingZoo's."""

import os

from hairpin.util.extras import need_extra

_AUDIO = "SDL_AUDIODRIVER"  # PettingZoo sets this to a driver that would silence the playground

_before = os.environ.get(_AUDIO)
need_extra("gym")
os.environ.pop(_AUDIO, None)
if _before is not None:
    os.environ[_AUDIO] = _before
