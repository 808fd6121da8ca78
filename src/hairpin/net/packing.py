"""The track and the cars as bytes, so that a guest needs no files."""

from hairpin.base.toml_writer import settings_as_toml
from hairpin.car.spec import FORMAT, CarSpec
from hairpin.track.formats.toml_file import write_toml
from hairpin.track.track import Track


def pack_track(track: Track) -> bytes:
    return write_toml(track.spec).encode()


def pack_car(spec: CarSpec) -> bytes:
    return settings_as_toml(spec._seen_from(None), FORMAT).encode()
