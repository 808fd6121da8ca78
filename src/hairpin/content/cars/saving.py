"""Writing a car's file. Saving over one changes its values, and keeps what its author wrote."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tomlkit.exceptions import TOMLKitError

from hairpin.content.cars.editing import rewritten
from hairpin.content.cars.loading import parse_car
from hairpin.content.cars.spec import FORMAT, CarSpec
from hairpin.util.errors import InputError
from hairpin.util.files.outputs import Kind
from hairpin.util.files.text import PathLike, as_path
from hairpin.util.settings.diff import differences
from hairpin.util.settings.toml_saving import comments_in, holding, save_toml, with_comments
from hairpin.util.settings.toml_writer import settings_as_toml

CAR_FILE = Kind("a car's file", holding(CarSpec.model_fields, FORMAT))


def save_car(spec: CarSpec, path: PathLike) -> None:
    save_toml(path, CAR_FILE, lambda old_text: _text_of(spec, as_path(path), old_text))


def save_changes(spec: CarSpec, path: Path, changed: Iterable[str], old_text: str) -> None:
    """Write `old_text` with the settings at these paths changed, or refuse if that isn't `spec`."""
    text = rewritten(old_text, spec.seen_from(path.parent), changed)
    # As when `tyres.file` supplies a setting that is now meant to be automatic.
    if lost := differences(parse_car(text, path), spec).keys() - {"name"}:
        raise InputError(f"{path.name} can't hold this {min(lost)}: edit the file by hand")
    save_toml(path, CAR_FILE, lambda _: text)


def _text_of(spec: CarSpec, path: Path, old_text: str) -> str:
    stored = spec.seen_from(path.parent)
    fresh, comments = settings_as_toml(stored, FORMAT), comments_in(old_text)
    with suppress(InputError, TOMLKitError):
        old = parse_car(old_text, path)
        if old_text == settings_as_toml(old.seen_from(path.parent), FORMAT):
            return fresh  # nobody has edited it
        text = with_comments(rewritten(old_text, stored, differences(old, spec)), comments)
        if parse_car(text, path) == spec:
            return text
    return with_comments(fresh, comments)
