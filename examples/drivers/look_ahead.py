"""A driver that reads the road ahead for its corners and its grip, and goes round slower cars.

hairpin race --driver examples/drivers/look_ahead.py
"""

import numpy as np

import hairpin as hp

METRES = np.arange(0.0, 150.0, 5.0)
GRIP = 6.0  # m/s² that it dares to use on dry tarmac
CRAWL = 3.0  # m/s: a car that stops can no longer steer round


def drive(senses: hp.Senses) -> dict[str, float]:
    # Each place has a cornering speed, v² = a·r, and there must be room to brake down to it.
    road = senses.road_ahead(METRES)
    grip = GRIP * road.friction
    cornering = grip / np.maximum(abs(road.curvature), 1e-4)
    wanted = np.sqrt((cornering + grip * METRES).min())

    lane = 0.0
    for other in senses.nearby_cars(10 + senses.speed):
        if other.lead > -6 and abs(other.offset) < 3:
            lane = other.offset + (3 if senses.offset > other.offset else -3)
            if other.lead > 0 and abs(other.offset - senses.offset) < 2.2:
                wanted = min(wanted, max(other.car.speed + 0.5 * (other.lead - 9), CRAWL))
            break
    lane = np.clip(lane, 2 - road.right_width[0], road.left_width[0] - 2)

    # Steer along the circle that passes through a point ahead.
    aim = senses.road_ahead(6 + 0.5 * senses.speed, lane)
    bend = 2 * aim.left / (aim.forward**2 + aim.left**2)
    spare = wanted - senses.speed
    return {
        "steer_angle": senses.spec.wheelbase * bend,
        "throttle": 0.3 * spare,
        "brake": -0.2 * spare,
    }
