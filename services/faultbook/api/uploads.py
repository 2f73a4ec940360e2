"""A file that is sent as a request's body. Importers read paths, so it is given one for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import Field

FileName = Annotated[
    str,
    Field(
        pattern=r"^[^/\\:\x00-\x1f]*\.[A-Za-z]{1,5}$",
        max_length=60,  # Even at four bytes a letter, every file system takes that.
        description="The file's name, whose ending says what kind it is",
    ),
]

FILE_AS_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@contextmanager
def saved(name: FileName, content: bytes) -> Iterator[Path]:
    with TemporaryDirectory(prefix="faultbook-") as folder:
        (path := Path(folder, name)).write_bytes(content)
        yield path
