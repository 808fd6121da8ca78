"""Holding the throttle on a built-in track, as every newcomer does, ends against its barrier."""

import itertools

import numpy as np
import pytest
from driving import PRESETS, record

import hairpin as hp


@pytest.mark.parametrize("hz", [30, 60, 120])
@pytest.mark.parametrize("name", ["oval", "circuit"])
def test_no_preset_overturns_from_scraping_a_barrier(name, hz):
    """The oval's banking is 18°. A box tips over at 45° or more, so 35° is still on its wheels."""
    track = hp.load_track(name)
    world = hp.World(track, hz=hz)
    for preset, speed, turn in itertools.product(PRESETS, (30, 45, 60), (-0.15, 0, 0.15)):
        heading = track.heading(20) + turn
        world.add_car(
            hp.load_car(preset), track.point(20), heading=heading, speed=speed, collide=False
        )
    fleet, scraped = world.fleet, set()
    fleet.control(throttle=1)

    def read():
        scraped.update(contact.car for contact in world.contacts if contact.kind == "wall")
        return fleet.roll

    assert np.degrees(abs(record(world, 14, read, every=hz // 10))).max() < 35
    assert len(scraped) > 0.8 * len(fleet)
    assert np.isfinite(world.ground.height(fleet.position[:, :2])).all()
