"""`Piece`: what choosing a surface needs to know of a model's part."""

from typing import NamedTuple

from hairpin.util.arrays import Floats


class Piece(NamedTuple):
    """The triangles of one object that have one material. Either name may be empty."""

    name: str
    material: str
    corners: Floats  # for each triangle, three rows of the file's own x, y, z
