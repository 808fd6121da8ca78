"""`ModelStock`: builds each car's models, and keeps them for as long as a car needs them."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from hairpin.app.render.cars.blueprint import Blueprint
from hairpin.app.render.cars.gltf import fit_model, read_model
from hairpin.app.render.cars.shapes import body_mesh, wheel_mesh
from hairpin.app.render.mesh import Mesh
from hairpin.app.render.models import Model
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.spec import CarSpec
from hairpin.util.errors import InputError


class ModelStock:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._models: dict[Hashable, Model] = {}
        self._files: dict[str, Mesh | str] = {}  # what each holds, or what is wrong with it

    @property
    def problems(self) -> list[str]:
        return [found for found in self._files.values() if isinstance(found, str)]

    def models_for(self, specs: Sequence[CarSpec]) -> list[tuple[Model, Model]]:
        """A body and a wheel for each car, shared where they are alike. All others are freed."""
        distinct = {id(spec): spec for spec in specs}
        paths = {spec.appearance.model for spec in specs}
        self._files = {path: self._files.get(path) or _read(path) for path in paths if path}
        pairs = {key: self._pair(spec) for key, spec in distinct.items()}
        used = {model for pair in pairs.values() for model in pair}
        for key in [key for key, model in self._models.items() if model not in used]:
            self._renderer.remove_model(self._models.pop(key))
        return [pairs[id(spec)] for spec in specs]

    def _pair(self, spec: CarSpec) -> tuple[Model, Model]:
        plan, path = Blueprint.of(spec), spec.appearance.model or ""
        own = self._files.get(path)
        key = plan, path if isinstance(own, Mesh) else ""
        if key not in self._models:
            mesh = fit_model(own, plan) if isinstance(own, Mesh) else body_mesh(plan)
            self._models[key] = self._renderer.add_model(mesh)
        if plan.style not in self._models:
            self._models[plan.style] = self._renderer.add_model(wheel_mesh(plan.style))
        return self._models[key], self._models[plan.style]


def _read(path: str) -> Mesh | str:
    try:
        return read_model(Path(path))
    except InputError as error:
        return f"{error}. The car has its built-in shape instead."
