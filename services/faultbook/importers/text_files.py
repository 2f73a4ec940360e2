"""Files of text: their size limit and their encoding.

Text is Unicode unless its encoding is named. Old code pages cannot be told apart by a few accented
names, so none is guessed.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from json import detect_encoding
from pathlib import Path

from faultbook_schemas.refusal import Refusal

ENCODINGS = {
    "cp1252": "Western Europe",
    "cp1250": "Central Europe",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gbk": "Chinese",
    "cp949": "Korean",
}
"""The usual old code pages."""


class NotText(Refusal):
    """A file that is not in the encoding that it was read in."""

    def with_option(self) -> Refusal:
        """The same refusal, for a command that has `--encoding`."""
        usual = ", ".join(f"{name} ({where})" for name, where in ENCODINGS.items())
        way_out = f"name its encoding with --encoding: {usual} or another"
        return Refusal(f"{str(self).removesuffix('.')}, or {way_out}.")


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


def check_encoding(path: Path, content: bytes, encoding: str | None) -> None:
    """Refuse a code page for a file that is Unicode. It would read any bytes, and garble these."""
    if encoding and not encoding.lower().startswith("utf") and not content.isascii():
        with suppress(UnicodeError):
            content.decode(actual := detect_encoding(content))
            raise Refusal(
                f"{path.name} is {actual.removesuffix('-sig').upper()} text, which {encoding} "
                "would garble; leave out --encoding."
            )


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIOWrapper]:
    try:
        with (
            path.open("rb") as file,
            TextIOWrapper(file, encoding or detect_encoding(file.peek())) as text,
        ):
            yield text
    except (UnicodeError, LookupError):
        raise NotText(f"{path.name} is not {encoding or 'UTF-8'} text; save it as UTF-8.") from None
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path, megabytes: int, encoding: str | None = None) -> str:
    check_encoding(path, read_bytes(path, megabytes), encoding)
    with open_text(path, encoding) as file:
        return file.read()
