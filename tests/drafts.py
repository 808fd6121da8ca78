"""Small tracks for the editor's tests."""

import numpy as np

from hairpin.app.editor.model.document import Document
from hairpin.app.editor.model.draft import Draft
from hairpin.content.track.spec import TrackSpec


def ring(radius, count):
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return (radius * np.column_stack([np.cos(angle), np.sin(angle)])).round(3).tolist()


def sketch(points, **settings):
    return Document(Draft.of(TrackSpec(points=points, **settings)))
