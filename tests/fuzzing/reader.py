"""What every file's target does: write the bytes to a file, read it, and use what comes."""

import tempfile
import zlib
from pathlib import Path

import hairpin as hp

TESTS = Path(__file__).parents[1]


class Reader:
    """A subclass has `seeds()`, which are honest inputs, and `read(path)`."""

    name = "input"

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="hairpin-fuzz-")
        self.path = Path(self._folder.name, self.name)

    def feed(self, data):
        """Say whether it was taken. Any error but an `InputError` is a fault."""
        self._luck = zlib.crc32(data)
        try:
            self.path.write_bytes(self._sealed(data))
            self.read(self.path)
        except hp.InputError:
            return False
        return True

    def close(self):
        self._folder.cleanup()

    def seal(self, data):
        """A checksum would stop every change, so an input may be what is inside the file."""
        return data

    def one_in(self, count):
        """Picks a few inputs, always the same ones, for what is too slow to do to all."""
        return self._luck % count == 0

    def _sealed(self, data):
        try:
            return self.seal(data)
        except Exception:  # no such file could be written, so the input is the file itself
            return data
