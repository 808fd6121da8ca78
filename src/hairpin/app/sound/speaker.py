"""`Speaker`: SDL's queue of samples for the sound card."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from hairpin.app.platform.sdl import last_error, sdl2
from hairpin.app.sound.timbres import RATE, Samples
from hairpin.util.errors import InputError

FADE = 128  # samples
_DEVICE_BLOCK = 512
_ROW_BYTES = 8
_STDERR = 2
_RISE = np.linspace(0, 1, FADE, dtype=np.float32)[:, None]


class Speaker:
    """What is queued always ends in a fade, which the next block replaces if it comes in time.

    So when the game stalls and the queue runs dry, there is a gap but no click.
    """

    def __init__(self) -> None:
        wanted = sdl2.SDL_AudioSpec(RATE, sdl2.AUDIO_F32SYS, 2, _DEVICE_BLOCK)
        with _hushed():
            if sdl2.SDL_InitSubSystem(sdl2.SDL_INIT_AUDIO):
                raise InputError(last_error())
            self._device = sdl2.SDL_OpenAudioDevice(None, 0, wanted, None, 0)
        if not self._device:
            reason = last_error()
            sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)
            raise InputError(reason)
        self._stream: Samples = np.zeros((0, 2), np.float32)  # as queued, but for the fade
        sdl2.SDL_PauseAudioDevice(self._device, 0)

    @property
    def queued(self) -> int:
        """Samples that are yet to be played."""
        return int(sdl2.SDL_GetQueuedAudioSize(self._device)) // _ROW_BYTES

    def play(self, block: Samples) -> None:
        """Add rows of left and right: at least two fades' worth."""
        sdl2.SDL_LockAudioDevice(self._device)
        try:
            left = self.queued
            self._stream = np.concatenate([self._stream[len(self._stream) - left :], block])
            if left < FADE:  # too late: the fade has begun
                self._stream[:left] *= _RISE[:left][::-1]
                self._stream[left : left + FADE] *= _RISE
            faded = self._stream.copy()
            faded[-FADE:] *= _RISE[::-1]
            sdl2.SDL_ClearQueuedAudio(self._device)
            sdl2.SDL_QueueAudio(self._device, faded.tobytes(), faded.nbytes)
        finally:
            sdl2.SDL_UnlockAudioDevice(self._device)

    def close(self) -> None:
        sdl2.SDL_CloseAudioDevice(self._device)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_AUDIO)


@contextmanager
def _hushed() -> Iterator[None]:
    """With no card, ALSA prints a page of its own errors, which would bury our one message."""
    with ExitStack() as undo:
        with suppress(OSError):  # a program with no console has no stderr
            kept = os.dup(_STDERR)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, _STDERR)
            nowhere = os.open(os.devnull, os.O_WRONLY)
            undo.callback(os.close, nowhere)
            os.dup2(nowhere, _STDERR)
        yield
