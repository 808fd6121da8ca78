"""`load_ground`: a mesh from a modelling program, as ground to drive on."""

from itertools import chain, repeat

import numpy as np

from hairpin.content.axes import Axes
from hairpin.content.formats.ground.materials import Choices, choose_surfaces
from hairpin.content.formats.ground.pieces import Piece
from hairpin.content.formats.model.load import SUFFIXES, naming, read_model
from hairpin.content.ground import Ground
from hairpin.core.ground.surface import SURFACES, Surface
from hairpin.util.errors import InputError
from hairpin.util.files.read_write import PathLike, as_path
from hairpin.util.limits import MAX_COORDINATE


def load_ground(
    path: PathLike,
    *,
    surfaces: Choices | None = None,
    axes: Axes | str = "gltf",
    smooth: bool = False,
) -> Ground:
    """The triangles of a .glb, .gltf or .obj file, with surfaces from its materials' names.

    `surfaces` maps the name of a material or an object, or a pattern such as "tree*", to a surface,
    or to None to leave it out. `axes` are the file's: Y up and in metres, unless you say otherwise.
    """
    file, back = as_path(path), (axes if isinstance(axes, Axes) else Axes(axes)).inverse
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{path}: a level's name must end in .glb, .gltf or .obj; "
            "for a .png or a .npy, use load_height_map"
        )
    model = read_model(path, geometry_only=True)
    with naming(path), np.errstate(all="ignore"):  # what overflows is refused once it is placed
        pieces = [
            Piece(part.name, part.material.name, part.vertices[part.primitive.triangles])
            for part in model.parts
        ]
        chosen = choose_surfaces(pieces, {} if surfaces is None else surfaces, file.name)
        kept = [(piece, one) for piece, one in zip(pieces, chosen, strict=True) if one]
        if not kept:
            raise InputError("every triangle is left out" if pieces else "it has no triangles")
        return _joined(kept, back, smooth)


def _joined(pieces: list[tuple[Piece, Surface]], back: Axes, smooth: bool) -> Ground:
    """Files split vertices wherever a material or a texture does. Smoothing needs them shared."""
    for piece, _ in pieces:
        if not np.abs(back.vector(np.nan_to_num(piece.corners, nan=1e99))).max() <= MAX_COORDINATE:
            raise InputError(
                f"{piece.name!r:.60} has a vertex that is not a number within {MAX_COORDINATE:g} m"
            )
    corners = back.position(np.concatenate([piece.corners for piece, _ in pieces]))
    vertices, triangles = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    # A preset's name is much quicker to tell from another than a whole Surface is.
    keys = [one.name if SURFACES.get(one.name) is one else one for _, one in pieces]
    each = (repeat(key, len(piece.corners)) for key, (piece, _) in zip(keys, pieces, strict=True))
    return Ground.mesh(vertices, triangles.reshape(-1, 3), chain(*each), smooth=smooth)
