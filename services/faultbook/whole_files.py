"""The one way in which a command writes a file: whole or not at all, and never over history."""

import os
import secrets
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from faultbook.store.files import Copy, belongs_to_a_store, kind_of_copy
from faultbook_schemas.refusal import Clash, Refusal

Continues = Mapping[Copy, Callable[[Path], bool]]
"""For a kind of copy: whether the new file holds all that an existing file of this kind does."""


@contextmanager
def whole_file(
    path: Path, continues: Continues | None = None, private: bool = False
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, or of what that links to, once the block has ended.

    It replaces no file of any store, and no backup, export or checkpoint unless it `continues` it.
    A `private` file is for its owner alone; any other keeps the mode of the one that it replaces.
    """
    target = Path(os.path.realpath(path))
    _refuse_loss(path, target, continues or {})
    draft = target.with_name(f"{target.name}.{secrets.token_hex(4)}.part")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if target.exists() and not private:
                with suppress(PermissionError):  # Some file systems have no modes.
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def _refuse_loss(path: Path, target: Path, continues: Continues) -> None:
    if path.exists() and not path.is_file():
        raise Refusal(f"{path} is a folder or a device; name a file.")
    if belongs_to_a_store(path) or belongs_to_a_store(target):
        raise Clash(f"{path} is a database or another file of a store; name another file.")
    kind = kind_of_copy(target) if target.exists() else None
    if kind and not (kind in continues and continues[kind](target)):
        raise Clash(
            f"{path} is a {kind}, and the new file would not hold all that it does; "
            "name another file, or delete this one first."
        )
