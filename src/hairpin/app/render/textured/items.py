"""`ModelItems`: the models that a game has asked to show."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hairpin.app.render.renderer import Renderer
from hairpin.app.render.textured.model import TexturedModel
from hairpin.content.formats.model.stored import read_object
from hairpin.content.model import ModelFile
from hairpin.game.display import ModelItem
from hairpin.util.errors import InputError

_MOST_IDLE = 64  # hidden models that stay on the card, since a pick-up or a missile soon returns


class ModelItems:
    """Items of one file are drawn together, as instances."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        # One that its colour makes translucent is drawn in a later pass, so it has its own copy.
        self._models: dict[tuple[ModelFile, bool], TexturedModel] = {}
        self._problems: dict[ModelFile, str] = {}
        self._items: Sequence[ModelItem] = ()

    @property
    def problems(self) -> list[str]:
        return list(self._problems.values())

    def show(self, items: Sequence[ModelItem]) -> None:
        if not items and not self._items:
            return
        self._items = tuple(items)
        groups = defaultdict(list)
        for item in items:
            if item.colour[3] > 0 and all(item.scale):
                groups[item.path, item.colour[3] < 1].append(
                    (*item.position, *item.orientation, *item.scale, *item.colour)
                )
        idle = [key for key in self._models if key not in groups]
        for key in idle[:-_MOST_IDLE]:
            self._renderer.remove_model(self._models.pop(key))
        for key in idle[-_MOST_IDLE:]:
            self._models[key].place(())
        for key, group in groups.items():
            if (model := self._model(key)) is not None:
                rows = np.array(group)
                model.place(
                    rows[:, :3],
                    rows[:, 3:7],
                    scales=rows[:, 7:10],
                    colours=rows[:, 10:13],
                    opacity=rows[:, 13],
                )

    def release(self) -> None:
        while self._models:
            self._renderer.remove_model(self._models.popitem()[1])

    def _model(self, key: tuple[ModelFile, bool]) -> TexturedModel | None:
        if key not in self._models and key[0] not in self._problems:
            try:
                self._models[key] = self._renderer.add_textured(read_object(key[0]))
            except InputError as error:
                self._problems[key[0]] = str(error)
        return self._models.get(key)
