"""What every model's reader gives, and how much it may give."""

from typing import NamedTuple

from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError

MAX_BYTES = 500_000_000  # of a file and those that it names, together
MAX_TRIANGLES = 5_000_000


class Piece(NamedTuple):
    """The triangles of one object that have one material. Either name may be empty."""

    name: str
    material: str
    corners: Floats  # for each triangle, three rows of the file's own x, y, z


def check_count(triangles: int, most: int = MAX_TRIANGLES) -> None:
    if triangles > most:
        raise InputError(f"it has over {most:,} triangles: make a simpler one")
