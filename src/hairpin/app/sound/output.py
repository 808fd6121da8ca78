"""Turns each frame into samples, and keeps the audio device's queue supplied with them."""

import math
import os
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import numpy as np

from hairpin.app.platform.sdl import last_error, sdl2
from hairpin.app.settings import Settings
from hairpin.app.sound.game_sounds import GameSounds
from hairpin.app.sound.listener import Listener
from hairpin.app.sound.mixer import Mixer, Voice
from hairpin.app.sound.waveforms import RATE, Samples
from hairpin.core.math.rotations import rotate
from hairpin.core.math.scalar import clamp
from hairpin.game.display import Music, SoundItem
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View
from hairpin.util.errors import InputError

FADE = 128  # samples
_DEVICE_BLOCK = 512
_ROW_BYTES = 8
_STDERR = 2
_RISE = np.linspace(0, 1, FADE, dtype=np.float32)[:, None]
_SHORTEST_BLOCK = 0.055  # s: a long block costs little more to make than a short one
_LEAD = (0.1, 0.3)  # s of sound kept ready: at least, and at most on a slow machine
_BETWEEN_IMPACTS = 0.09  # s, or one crash would be a burst of them
_RIGHT = np.array([0.0, -1.0, 0.0])


class AudioDevice:
    """What is queued always ends in a fade, which the next block replaces if it comes in time.

    So when the game stalls and the queue runs dry, there is a gap but no click.
    """

    def __init__(self) -> None:
        wanted = sdl2.SDL_AudioSpec(RATE, sdl2.AUDIO_F32SYS, 2, _DEVICE_BLOCK)
        with _silenced_stderr():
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
def _silenced_stderr() -> Iterator[None]:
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


class Synthesiser:
    """From frames to samples. It needs no sound card."""

    def __init__(self) -> None:
        self._mixer, self.game = Mixer(), GameSounds()
        self._last_impact = -math.inf

    def render(
        self,
        count: int,
        frame: Frame | None,
        cars: Sequence[int] = (0,),
        view: View | None = None,
        *,
        rate: float = 1.0,
        volume: float = 1.0,
    ) -> Samples:
        """The next `count` rows of left and right. Give it every frame, even with a count of 0."""
        voices: dict[Hashable, Voice] = {}
        cars = [car for car in cars if frame and car < len(frame.present) and frame.present[car]]
        listeners, right = np.zeros((0, 3)), _RIGHT
        if frame and cars:
            listeners = frame.position.take(cars, axis=0)
            right = view.right if view else rotate(frame.orientation[cars[0]], _RIGHT)
        if frame and cars and rate > 0 and volume > 0 and (count or frame.contacts):
            listener = Listener(frame, cars, right, volume, pitch=clamp(math.sqrt(rate), 0.5, 1.3))
            voices = listener.voices() if count else {}
            rested = abs(frame.time - self._last_impact) > _BETWEEN_IMPACTS
            if rested and (impact := listener.loudest_impact()):
                self._mixer.strike(*impact)
                self._last_impact = frame.time
        if not count:
            return np.zeros((0, 2), np.float32)
        return self._mixer.render(voices, count, self.game.render(count, listeners, right, volume))


class Sound:
    """With no sound card it does nothing, and `problem` says so."""

    def __init__(self, settings: Settings) -> None:
        self.problem: str | None = None
        self._settings = settings
        self._synthesiser = Synthesiser()
        self._device: AudioDevice | None = None
        self._lead, self._filled = _LEAD[0] * RATE, 0
        try:
            self._device = AudioDevice()
        except InputError as error:
            self.problem = (
                f"No sound card was found ({error}), so there is no sound. "
                "To hear the cars, connect one and start again."
            )

    def update(
        self,
        frame: Frame | None,
        cars: Sequence[int] = (0,),
        view: View | None = None,
        rate: float = 1.0,
    ) -> None:
        """Call it once a frame. With no frame, or at a `rate` of 0, the cars fade out."""
        if self._device is None:
            return
        queued = self._device.queued
        # Keep twice what a recent frame used. It shrinks slowly, since slow frames come in runs.
        wanted = max(2.0 * (self._filled - queued), 0.99 * self._lead)
        self._lead = clamp(wanted, _LEAD[0] * RATE, _LEAD[1] * RATE)
        count = int(self._lead) - queued
        count = count if count >= _SHORTEST_BLOCK * RATE else 0
        volume = 0.0 if self._settings.muted else self._settings.volume**2  # as the ear judges it
        block = self._synthesiser.render(count, frame, cars, view, rate=rate, volume=volume)
        if count:
            self._device.play(block)
        self._filled = queued + count

    def play_game(
        self, music: Music | None, sounds: Sequence[SoundItem] = (), paused: bool = False
    ) -> list[str]:
        """Give it each display once. Returns a message for each file newly found to be broken."""
        game = self._synthesiser.game
        game.follow(music, sounds, paused)
        problems, game.problems = game.problems, []
        return problems

    def close(self) -> None:
        self._synthesiser.game.close()
        if self._device:
            self._device.close()
            self._device = None
