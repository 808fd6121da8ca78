"""A driver that knows only its range-finders and its speed.

hairpin race --driver examples/drivers/rays.py
"""

import numpy as np

import hairpin as hp

ANGLES = np.radians([-75, -50, -30, -18, -10, -5, 0, 5, 10, 18, 30, 50, 75])
AHEAD = len(ANGLES) // 2
BRAKING = 4.0  # m/s², with plenty in hand
SLOWEST = 9.0  # m/s, for the tightest corner


def drive(senses: hp.Senses) -> dict[str, float]:
    road = senses.rays(ANGLES)
    traffic = senses.rays(ANGLES, to="cars")[AHEAD - 2 : AHEAD + 3].min()

    # Steer towards the open road: the longer a ray, the harder it pulls.
    pull = np.minimum(road, 12 + senses.speed) ** 2
    turn = pull @ ANGLES / (pull.sum() + 1)

    # Go no faster than lets it slow down in the room ahead: v² = u² + 2·a·s.
    for_road = SLOWEST**2 + 2 * BRAKING * max(road[AHEAD] - 15, 0)
    for_traffic = 4 * BRAKING * max(traffic - 4, 0)
    spare = np.sqrt(min(for_road, for_traffic)) - senses.speed
    return {"steer": 2 * turn, "throttle": 0.3 * spare, "brake": -0.2 * spare}
