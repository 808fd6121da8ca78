"""Fuzz the C library's readers of scenes and snapshots. It needs gcc, and no build of the core.

python tests/scene/fuzz.py [SECONDS [SEED]]
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import hairpin as hp
from hairpin.pack.build import NATIVE
from hairpin.pack.scene_library import SOURCES, write_headers


def fuzz(folder, seconds=60, seed=0):
    """Returns how many inputs were accepted and refused. A finding is printed, and raises."""
    world = hp.World(hp.Ground.flat())
    world.add_car(hp.load_car())
    world.add_trigger((0, 0, 0), radius=1)
    world.save_scene(folder / "small.scene", max_cars=2, max_triggers=2)
    write_headers(folder)
    flags = "-O2", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"
    sources = Path(__file__).with_name("fuzz_reader.c"), *SOURCES
    includes = (f"-I{one}" for one in (folder, NATIVE, SOURCES[0].parent))
    subprocess.run(["gcc", *flags, *includes, *sources, "-o", folder / "fuzz"], check=True)
    command = folder / "fuzz", folder / "small.scene", str(seconds), str(seed)
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print(fuzz(Path(temporary), *sys.argv[1:]))
