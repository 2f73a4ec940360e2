"""Where a store is: a folder, or a Kafka address."""

import os
from pathlib import Path

from platformdirs import user_data_path

from faultbook.log.contract import Log
from faultbook.log.embedded import EmbeddedLog
from faultbook_schemas.refusal import Refusal


def default_store() -> str:
    return os.environ.get("FAULTBOOK_STORE") or str(user_data_path("faultbook") / "store")


def open_log(store: str) -> Log:
    if "://" in store:
        raise Refusal("A store is a folder, or kafka://HOST:PORT/NAME.")
    folder = Path(store).expanduser()
    if folder.is_file():
        raise Refusal(f"{folder} is a file; a store is a folder.")
    return EmbeddedLog(folder)


def people_file(folder: Path) -> Path:
    return Path(os.environ.get("FAULTBOOK_PEOPLE") or folder / "people.db")
