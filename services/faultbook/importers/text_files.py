"""Files of text: their size limit and their encoding."""

import codecs
from pathlib import Path

from charset_normalizer import from_bytes

from faultbook_schemas.refusal import Refusal

# Old code pages cannot be told apart by a few accented names, so any other must be named.
USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]


def check_size(path: Path, megabytes: int) -> None:
    if not path.is_file():
        raise Refusal(f"There is no file {path}; check the path.")
    if path.stat().st_size > megabytes * 10**6:
        raise Refusal(f"{path.name} is larger than {megabytes:,} MB; split it.")


def read_bytes(path: Path, megabytes: int) -> bytes:
    check_size(path, megabytes)
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None


def encoding_of(path: Path, megabytes: int) -> str:
    match = from_bytes(read_bytes(path, megabytes), cp_isolation=USUAL_ENCODINGS).best()
    if match is None:
        raise Refusal(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 or, "
            "for a table, name its encoding with --encoding."
        )
    return codecs.lookup(match.encoding).name


def read_text(path: Path, megabytes: int) -> str:
    return path.read_text(encoding_of(path, megabytes)).removeprefix("\ufeff")
