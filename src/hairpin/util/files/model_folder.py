"""Reading a model that is spread over several files, without straying from its folder."""

from pathlib import Path
from urllib.parse import unquote

from hairpin.util.errors import InputError, brief


class Folder:
    """Reads a model's files, which must all lie in its folder or below."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder, self._max_bytes = folder.resolve(), max_bytes
        self._files: dict[Path, bytes] = {}
        self._bytes_read = 0

    def read(self, name: str) -> bytes:
        path = (self._folder / name).resolve()
        if path not in self._files:
            if not path.is_relative_to(self._folder):
                raise InputError(f"{brief(name)} is outside the model's folder: move it there")
            if not path.is_file():
                raise InputError(f"there is no file {brief(name)}")
            self._bytes_read += path.stat().st_size
            if self._bytes_read > self._max_bytes:
                limit = self._max_bytes // 10**6
                raise InputError(f"a model's files may come to at most {limit} MB")
            self._files[path] = path.read_bytes()
        return self._files[path]

    def __getitem__(self, uri: str) -> bytes:
        return self.read(unquote(uri))

    get = __getitem__
