"""The stress cases of ../shared/peers/peer_stress.py, on hairpin. It prints what that would.

The cases are the peers' own code. Only the engine that they build is swapped.
"""

import json

import numpy as np
from scene_drive import scene_car

import hairpin as hp

# isort: split
import engines
import peer_stress

CAR = scene_car(speed=100 / 3.6).change({"engine.redline_rpm": 12_000})  # so that it gets there


class Hairpin(engines.World):
    """`setup.ccd` is ignored, since collision is always continuous."""

    def __init__(self, setup):
        vertices = setup.mesh.vertices.astype(float) + setup.mesh_origin
        self._world = hp.World(hp.Ground.mesh(vertices, setup.mesh.triangles), hz=setup.hz)
        self._fleet = self._world.add_cars(CAR, setup.poses[:, :2])
        self._fleet.place(setup.poses[:, :3], setup.poses[:, 3:], setup.velocity)
        if setup.wall:
            (x, y, _), (half_length, half_thickness, top) = setup.wall
            ends = (x - half_length, y), (x + half_length, y)
            self._world.add_wall(*ends, height=top, thickness=2 * half_thickness)

    def step(self, throttle, brake, steer):
        self._fleet.control(throttle=throttle, brake=brake, steer_angle=steer)
        self._world.step()

    def state(self):
        return np.hstack([self._fleet.position, self._fleet.orientation, self._fleet.velocity])

    def save(self):
        return [self._world.snapshot().to_bytes()]

    def restore(self, saved):
        self._world.restore(saved[0])


def main():
    peer_stress.build = lambda _, setup: Hairpin(setup)
    for name, case in peer_stress.CASES.items():
        print(json.dumps({"peer": "hairpin", "case": name, **case("hairpin")}), flush=True)


if __name__ == "__main__":
    main()
