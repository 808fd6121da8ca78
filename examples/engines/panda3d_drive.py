"""Drive round a glTF level. Panda3D draws the file, and hairpin loads the same file as its ground.

    pip install panda3d panda3d-gltf
    python panda3d_drive.py [LEVEL.glb]

The arrow keys drive, Space is the handbrake, C changes the camera, and R goes back to the origin.
"""

import argparse
import math
import tempfile
from pathlib import Path

import simplepbr
from direct.showbase.ShowBase import ShowBase
from panda3d import core

import hairpin as hp

AXES = hp.Axes("panda3d")  # its models face +Y, and its quaternions begin with w
KEYS = {k: getattr(core.KeyboardButton, k)() for k in ("up", "down", "left", "right", "space")}
SKY = (0.14, 0.32, 0.85, 1)


class Game(ShowBase):
    def __init__(self, level, ground):
        super().__init__()
        self.world, self.rig = hp.World(ground), hp.Camera("chase", ground)
        self.car = self.world.add_car(hp.load_car("rally"), (0, 0))
        self.loader.load_model(core.Filename.from_os_specific(str(level))).reparent_to(self.render)
        self.build_car()
        self.light()
        self.speedometer = core.TextNode("speedometer")
        label = self.a2dBottomLeft.attach_new_node(self.speedometer)
        label.set_pos_hpr_scale((0.08, 0, 0.08), (0, 0, 0), (0.09, 0.09, 0.09))
        self.disable_mouse()
        self.accept("r", lambda: self.car.reset(position=(0, 0), heading=0))
        self.accept("c", self.rig.next)
        self.accept("escape", self.userExit)

    def box(self, parent, colour, size, centre=(0, 0, 0)):
        """Made of six cards, so that the example needs no model of a car."""
        box, card, material = parent.attach_new_node("box"), core.CardMaker(""), core.Material()
        card.set_frame(-0.5, 0.5, -0.5, 0.5)
        for turn in ((0, 0, 0), (90, 0, 0), (180, 0, 0), (270, 0, 0), (0, 90, 0), (0, -90, 0)):
            face = box.attach_new_node(card.generate())
            face.set_hpr(turn)
            face.set_y(face, -0.5)
        material.base_color, material.roughness, material.metallic = (*colour, 1), 0.5, 0
        box.set_material(material)
        box.set_pos_hpr_scale(centre, (0, 0, 0), size)
        box.flatten_light()

    def build_car(self):
        spec, paint, dark = self.car.spec, (0.7, 0.04, 0.01), (0.015, 0.015, 0.02)
        length, width, radius = spec.body.length, spec.body.width, spec.wheels.radius
        self.body = self.render.attach_new_node("car")  # its origin is the centre of mass
        self.box(self.body, paint, (0.88 * width, length, 0.5), (0, 0, 0.05))
        self.box(self.body, (0.02, 0.04, 0.07), (0.76 * width, 0.5 * length, 0.4), (0, -0.2, 0.5))
        self.box(self.body, (0.9, 0.9, 0.9), (0.78 * width, 0.5 * length, 0.06), (0, -0.2, 0.72))
        self.box(self.body, dark, (0.9 * width, 0.3, 0.05), (0, -0.47 * length, 0.42))
        for side in (-0.3 * width, 0.3 * width):
            self.box(self.body, (1, 0.8, 0.4), (0.3, length + 0.04, 0.12), (side, 0, 0.15))
        self.tyres = [self.body.attach_new_node("tyre") for _ in self.car.wheels]
        for tyre in self.tyres:
            for angle in range(0, 180, 20):  # nine planks make a wheel
                plank = tyre.attach_new_node("plank")
                plank.set_p(angle)
                self.box(plank, dark, (0.32, 2 * radius, 0.36 * radius))

    def light(self):
        self.win.set_clear_color(SKY)
        simplepbr.init(enable_shadows=True, max_lights=1)  # with more, shadows crash Mesa's driver
        sun, sky = core.DirectionalLight("sun"), core.AmbientLight("sky")
        sun.color, sky.color = (2.2, 2.1, 1.9, 1), (0.35, 0.4, 0.5, 1)
        sun.set_shadow_caster(True, 2048, 2048)
        sun.get_lens().set_film_size(40, 40)
        sun.get_lens().set_near_far(-25, 25)
        self.sun = self.render.attach_new_node(sun)
        self.sun.set_hpr(-40, -42, 0)
        self.render.set_light(self.sun)
        self.render.set_light(self.render.attach_new_node(sky))

    def update(self, dt, held):
        """`held` tells whether a key is down."""
        car = self.car
        backing = held("down") and car.local_velocity[0] < 0.5
        car.control(throttle=held("up") or backing, brake=held("down") and not backing)
        car.control(steer=held("left") - held("right"), handbrake=held("space"))
        car.control(gear=-1 if backing else "auto")
        self.world.advance(dt)

        position, orientation = AXES.pose(car.pose)
        self.body.set_pos_quat(core.Point3(*position), core.Quat(*orientation))
        for tyre, wheel in zip(self.tyres, car.wheels, strict=True):
            tyre.set_pos(self.render, *(position + AXES.vector(wheel.hub - car.position)))
            rolled = (tyre.get_p() - math.degrees(wheel.spin * dt)) % 360
            tyre.set_hpr(math.degrees(wheel.steer_angle), rolled, 0)
        view = self.rig.view(car, tuple(self.win.size))
        self.camera.set_pos(*AXES.position(view.position))
        self.camera.look_at(*AXES.position(view.position + view.forward))
        self.camLens.set_min_fov(math.degrees(view.fov))
        self.sun.set_pos(*position)
        self.speedometer.text = f"{hp.to_kmh(car.speed):.0f} km/h on {car.wheels[0].surface}"

    def on_frame(self, task):
        self.update(self.clock.dt, lambda key: self.mouseWatcherNode.is_button_down(KEYS[key]))
        return task.cont


def main():
    parser = argparse.ArgumentParser(description="Drive round a glTF level.")
    parser.add_argument("level", nargs="?", type=Path, help="by default, a built-in track's")
    parser.add_argument("--screenshot", help="hold the throttle down, save this picture, and stop")
    parser.add_argument("--seconds", type=float, default=4.6, help="how long to hold it for")
    options = parser.parse_args()
    core.load_prc_file_data("", "win-size 1100 700\naudio-library-name null\nmodel-cache-dir")
    if options.screenshot:
        core.load_prc_file_data("", "window-type offscreen\naux-display p3headlessgl")

    with tempfile.TemporaryDirectory() as folder:
        level, surfaces = options.level, {}
        if level is None:
            level, surfaces = Path(folder, "level.glb"), {"barrier": "tarmac"}  # makes them solid
            hp.load_track("rallycross").save(level)
        game = Game(level.resolve(), hp.load_ground(level, surfaces=surfaces, smooth=True))
    if not options.screenshot:
        game.task_mgr.add(game.on_frame)
        game.run()
    game.rig.name = "orbit"
    game.rig.drag(-0.06, -0.07)
    for _ in range(round(30 * options.seconds)):
        game.update(1 / 30, lambda key: key == "up")
    for _ in range(2):  # the first frame sets the shadows up
        game.task_mgr.step()
    game.win.save_screenshot(core.Filename.from_os_specific(options.screenshot))
    print(f"You drove {game.car.distance:.0f} m")


if __name__ == "__main__":
    main()
