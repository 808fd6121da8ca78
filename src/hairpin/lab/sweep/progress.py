"""The progress file, from which an interrupted sweep resumes.

Its first line is a JSON header, written atomically. Each fleet then appends a line: a checksum, a
space, and its rows as JSON. The checksum covers the sweep's digest too, so a line that is torn,
damaged or another sweep's is passed over, and those rows are measured again.
"""

import hashlib
import json
import os
from contextlib import suppress
from importlib.metadata import version
from typing import BinaryIO

from hairpin.lab.sweep.job import Batch
from hairpin.util.errors import InputError, brief
from hairpin.util.files.outputs import Kind, matching, save_file
from hairpin.util.files.read_write import PathLike, as_path

FORMAT = 1
_KIND = "hairpin sweep progress"
_LONGEST_HEADER = 4096  # bytes
PROGRESS_FILE = Kind("a sweep's progress file", matching(rf'\{{[^\n]*"{_KIND}"'.encode()))


class ProgressFile:
    def __init__(self, path: PathLike, digest: str) -> None:
        self._path, self._digest, self._release = as_path(path), digest, version("hairpin")

    def open(self, restart: bool = False) -> Batch:
        """Return the rows that are done. Only a file with none to lose is begun afresh unasked."""
        header, lines = self._read()
        if lines and not restart:
            self._check(header)
            return {row: measured for line in lines for row, measured in self._rows(line).items()}
        header = {"kind": _KIND, "format": FORMAT, "hairpin": self._release, "sweep": self._digest}
        save_file(self._path, PROGRESS_FILE, json.dumps(header))
        return {}

    def add(self, batch: Batch) -> None:
        text = json.dumps(batch).encode()
        try:
            with self._path.open("ab") as file:
                # The line end comes first, to part this line from one that was cut short.
                file.write(b"\n" + self._checksum(text) + b" " + text)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"{self._path}: can't be written: {error.strerror}") from None

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _read(self) -> tuple[dict[str, object], list[bytes]]:
        try:
            if not self._path.is_file() or not self._path.stat().st_size:
                return {}, []
            with self._path.open("rb") as file:
                return self._read_header(file), [line.strip() for line in file if line.strip()]
        except OSError as error:
            raise InputError(f"{self._path}: can't be read: {error.strerror}") from None

    def _read_header(self, file: BinaryIO) -> dict[str, object]:
        try:
            header = json.loads(file.readline(_LONGEST_HEADER))
        except (ValueError, RecursionError):
            header = None
        if not isinstance(header, dict) or header.get("kind") != _KIND:
            raise InputError(
                f"{self._path}: this is not a sweep's progress file: move it, or use another name"
            )
        return header

    def _check(self, header: dict[str, object]) -> None:
        if header.get("format") != FORMAT:
            fault = f"is in format {brief(header.get('format'))}, and this hairpin reads {FORMAT}"
        elif header.get("hairpin") != self._release:
            fault = f"was measured by hairpin {brief(header.get('hairpin'))}, not {self._release}"
        elif header.get("sweep") != self._digest:
            fault = "is of a different sweep, with another car, grid, track or options"
        else:
            return
        raise InputError(
            f"{self._path}: the progress here {fault}. Use another name to keep it, or discard it "
            "with --restart (restart=True in Python)"
        )

    def _rows(self, line: bytes) -> Batch:
        checksum, _, text = line.partition(b" ")
        if checksum == self._checksum(text):
            with suppress(ValueError, TypeError, AttributeError, RecursionError):
                return {int(row): {**measured} for row, measured in json.loads(text).items()}
        return {}

    def _checksum(self, text: bytes) -> bytes:
        return hashlib.sha256(self._digest.encode() + text).hexdigest()[:16].encode()
