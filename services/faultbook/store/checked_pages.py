"""SQLite files whose every page ends in a checksum. By itself, SQLite reads many a damaged byte."""

from pathlib import Path
from typing import Any
from zlib import crc32

import apsw

PAGE, SUM = 4096, 4


def open_checked(path: Path) -> apsw.Connection:
    """Open or create such a file. Reading a damaged page then raises apsw's `CorruptError`."""
    connection = apsw.Connection(str(path), vfs=_FILES.NAME)
    connection.reserve_bytes(reserve=SUM)
    return connection


class _File(apsw.VFSFile):
    def xRead(self, amount: int, offset: int) -> bytes:
        page = super().xRead(amount, offset)
        if page and amount == PAGE and page[-SUM:] != _sum(page, offset):
            raise apsw.CorruptError("a page does not match its checksum")
        return page

    def xWrite(self, data: Any, offset: int) -> None:
        page = bytes(data)
        super().xWrite(page[:-SUM] + _sum(page, offset), offset)


class _Files(apsw.VFS):
    NAME = "faultbook-checked"

    def xOpen(self, name: str | apsw.URIFilename | None, flags: list[int]) -> apsw.VFSFile:
        kind = _File if flags[0] & apsw.SQLITE_OPEN_MAIN_DB else apsw.VFSFile
        return kind("", name, flags)


def _sum(page: bytes, offset: int) -> bytes:
    return crc32(page[:-SUM], offset // PAGE).to_bytes(SUM)


_FILES = _Files(_Files.NAME, base="")
