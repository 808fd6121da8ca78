"""`Sound`: keeps the speaker supplied with the sound of the latest frame."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from hairpin.app.settings import Settings
from hairpin.app.sound.hearing import Hearing
from hairpin.app.sound.mixer import Mixer, Voice
from hairpin.app.sound.speaker import Speaker
from hairpin.app.sound.timbres import RATE, Samples
from hairpin.core.math.rotations import rotate
from hairpin.core.math.scalar import clamp
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View
from hairpin.util.errors import InputError

_SHORTEST_BLOCK = 0.055  # s: a long block costs little more to make than a short one
_LEAD = (0.1, 0.3)  # s of sound kept ready: at least, and at most on a slow machine
_BETWEEN_IMPACTS = 0.09  # s, or one crash would be a burst of them
_RIGHT = np.array([0.0, -1.0, 0.0])


class Synthesiser:
    """From frames to samples. It needs no sound card."""

    def __init__(self) -> None:
        self._mixer = Mixer()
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
        if frame and cars and rate > 0 and volume > 0 and (count or frame.contacts):
            right = view.right if view else rotate(frame.orientation[cars[0]], _RIGHT)
            hearing = Hearing(frame, cars, right, volume, pitch=clamp(math.sqrt(rate), 0.5, 1.3))
            voices = hearing.voices() if count else {}
            rested = abs(frame.time - self._last_impact) > _BETWEEN_IMPACTS
            if rested and (impact := hearing.loudest_impact()):
                self._mixer.strike(*impact)
                self._last_impact = frame.time
        if not count or (self._mixer.silent and not voices):
            return np.zeros((count, 2), np.float32)
        return self._mixer.render(voices, count)


class Sound:
    """With no sound card it does nothing, and `problem` says so."""

    def __init__(self, settings: Settings) -> None:
        self.problem: str | None = None
        self._settings = settings
        self._synthesiser = Synthesiser()
        self._speaker: Speaker | None = None
        self._lead, self._filled = _LEAD[0] * RATE, 0
        try:
            self._speaker = Speaker()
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
        """Call it once a frame. With no frame, or the game at a `rate` of 0, it fades out."""
        if self._speaker is None:
            return
        queued = self._speaker.queued
        # Keep twice what a recent frame used. It shrinks slowly, since slow frames come in runs.
        wanted = max(2.0 * (self._filled - queued), 0.99 * self._lead)
        self._lead = clamp(wanted, _LEAD[0] * RATE, _LEAD[1] * RATE)
        count = int(self._lead) - queued
        count = count if count >= _SHORTEST_BLOCK * RATE else 0
        volume = 0.0 if self._settings.muted else self._settings.volume**2  # as the ear judges it
        block = self._synthesiser.render(count, frame, cars, view, rate=rate, volume=volume)
        if count:
            self._speaker.play(block)
        self._filled = queued + count

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()
            self._speaker = None
