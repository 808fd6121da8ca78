"""How a game's uneven frames become even steps."""

import math

from hairpin.core.math.scalar import clamp
from hairpin.jit.decorators import formula

LONGEST_FRAME = 0.25  # s: after a longer pause the world falls behind, rather than leaping


@formula
def steps_in_frame(remainder: float, frame_seconds: float, hz: float) -> tuple[int, float]:
    """The whole steps that are due after a frame, and the share of a step that is then left."""
    due = remainder + clamp(frame_seconds, 0.0, LONGEST_FRAME) * hz
    steps = math.floor(due + 1e-9)  # so that 1/60 s is two steps at 120 Hz, and not 1.999...
    return steps, max(due - steps, 0.0)
