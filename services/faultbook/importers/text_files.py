"""Files of text: their size limit and their encoding."""

import codecs
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from faultbook_schemas.refusal import Refusal

# Old code pages cannot be told apart by a few accented names, so any other must be named.
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
GARBLED = 0.2
"""The library's own measure of mess, from which text is not taken for Windows-1252."""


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
    # By mess alone, valid UTF-8 that is full of codes and signs can lose to Windows-1252.
    content = read_bytes(path, megabytes)
    fits = from_bytes(
        content, cp_isolation=USUAL_ENCODINGS, threshold=inf, preemptive_behaviour=False
    )
    match = min(fits, key=lambda fit: USUAL_ENCODINGS.index(fit.encoding), default=None)
    if match is None or (match.encoding == "cp1252" and match.chaos >= GARBLED):
        raise Refusal(
            f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8 or, "
            "for a table, name its encoding with --encoding."
        )
    return codecs.lookup(match.encoding).name


def read_text(path: Path, megabytes: int) -> str:
    return path.read_text(encoding_of(path, megabytes)).removeprefix("\ufeff")
