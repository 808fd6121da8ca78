"""A front end for tests: it gives a game presses, and keeps what the game shows."""

import textwrap
from typing import ClassVar

from hairpin.game.app.runner import Runner
from hairpin.game.front_end import FrameInput, FrontEnd, Press
from hairpin.game.racing.car_controls import Axes, RawInput

FRAME = 1 / 30
FLAT_OUT = RawInput(Axes(throttle=1.0))
# A stage of 150 m, which a kart with its pedal down finishes in about 12 s.
PRELUDE = """\
import hairpin as hp

def sprint(rivals=1, **rules):
    track = hp.Track.from_points([(0, 0), (75, 0), (150, 0)], width=14, closed=False, name="sprint")
    race = hp.Race(hp.World(track), **{"countdown": 1} | rules)
    me = race.add_car(hp.load_car("kart"), name="You")
    for n in range(rivals):
        race.add_car(hp.load_car("kart"), name=f"Rival {n}", driver=hp.Driver(skill=0))
    return race, me

"""


def write_game(folder, body, name="game.py"):
    """`body` is that of `main`."""
    path = folder / name
    body = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    path.write_text(f"{PRELUDE}async def main(app):\n{body}\n", "utf-8")
    return path


class Player:
    started: ClassVar = []

    def __init__(self, runner):
        self.runner, self.seen = runner, []
        self.started.append(runner)
        self.settle()

    @classmethod
    def of(cls, script, **front_end):
        return cls(Runner.of_script(script, FrontEnd(**front_end)))

    @property
    def app(self):
        return self.runner.app

    @property
    def display(self):
        return self.seen[-1]

    @property
    def race(self):
        return self.display.scene.source

    @property
    def labels(self):
        dialog = self.display.dialog
        return getattr(dialog, "buttons", None) or tuple(row.label for row in dialog.rows)

    def frame(self, **inputs):
        self.seen.append(self.runner.frame(FRAME, FrameInput(**inputs)))
        return self.display

    def settle(self, **inputs):
        """One frame with this input, and then as many as go on loading."""
        self.frame(**inputs)
        return self.until(lambda display: not display.loading)

    def until(self, condition, seconds=60, **inputs):
        for _ in range(round(seconds / FRAME)):
            if condition(self.display):
                return self.display
            assert self.display.error is None
            assert not self.display.over
            self.frame(**inputs)
        raise AssertionError(f"still waiting after {seconds} s, at {self.display}")

    def wait(self, seconds, **inputs):
        for _ in range(round(seconds / FRAME)):
            self.frame(**inputs)
        return self.display

    def move(self, *moves):
        return self.settle(moves=moves)

    def press(self, action, player=0):
        return self.settle(presses=(Press(action, player),))

    def click(self, label):
        return self.settle(pointed=self.labels.index(label), click="accept")

    def drive_to_flag(self):
        return self.until(lambda display: all(display.scene.flagged), driving=(FLAT_OUT,) * 2)
