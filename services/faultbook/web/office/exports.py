"""Downloads: a type's model and tables, and the store's log, checkpoint and backup.

A worker writes each to a temporary file, so a large one holds nobody up and is never in memory.
"""

from collections.abc import Callable, Container
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from faultbook.backup import back_up, export_to
from faultbook.book import Faultbook
from faultbook.importers.model_files import write_model_file
from faultbook.log.verify import verified
from faultbook.service.access import Need, Needs, sign_ins
from faultbook.service.jobs import slowly
from faultbook.web.desk.desk import Desk, at_desk, shows
from faultbook.web.page import Frame
from faultbook_replay.audit.views import VIEWS
from faultbook_replay.model.export import model_file
from faultbook_schemas.refusal import NotFound

MODEL_FORMATS = {
    "yaml": "YAML, to edit and import again",
    "json": "JSON",
    "xdsl": "GeNIe",
    "net": "Hugin",
    "bif": "BIF",
}
TABLE_FORMATS = {"csv": "CSV", "parquet": "Parquet"}
TYPE = "/types/{stream}/export"

Write = Callable[[Faultbook, Frame, Path], object]

router = APIRouter()


@shows(router, TYPE, "reader")
def exports(desk: Desk) -> str:
    return desk.draw("export.html", models=MODEL_FORMATS, tables=VIEWS, formats=TABLE_FORMATS)


def downloads(path: str, need: Need, name: str) -> Callable[[Write], Write]:
    """Serve the file that a function writes. Its name may hold the path's parts and the `day`."""

    def register(write: Write) -> Write:
        @router.get(path, name=path, dependencies=[Depends(Needs(need))])
        async def route(request: Request) -> Response:
            frame, folder = Frame.of(request), TemporaryDirectory(prefix="faultbook-")
            file = Path(folder.name, "download")
            try:
                await slowly(request, write, frame, file)
            except BaseException:
                folder.cleanup()
                raise
            [written] = Path(folder.name).iterdir()
            named = name.format(day=sign_ins(request).book.clock().date(), **frame.parts)
            return FileResponse(written, filename=named, background=BackgroundTask(folder.cleanup))

        return write

    return register


@downloads(TYPE + "/model.{ending}", "reader", "{stream}.{ending}")
def model(book: Faultbook, frame: Frame, file: Path) -> None:
    ending = _offered(frame, "ending", MODEL_FORMATS)
    history = at_desk(book, attrgetter("history"), frame)
    write_model_file(model_file(history.model), file.with_suffix(f".{ending}"))


@downloads(TYPE + "/tables/{table}.{ending}", "auditor", "{stream}-{table}-{day}.{ending}")
def table(book: Faultbook, frame: Frame, file: Path) -> None:
    from faultbook.sql import query  # DuckDB is large, and the service itself never needs it.

    name, ending = _offered(frame, "table", VIEWS), _offered(frame, "ending", TABLE_FORMATS)
    history = at_desk(book, attrgetter("history"), frame)
    with query(history, f"FROM {name}", book.people.names()) as answer, file.open("wb") as out:
        (answer.write_csv if ending == "csv" else answer.write_parquet)(out)


@downloads("/log/export", "auditor", "faultbook-log-{day}.jsonl")
def log(book: Faultbook, frame: Frame, file: Path) -> None:
    export_to(file, book, book.log)


@downloads("/log/checkpoint", "auditor", "faultbook-checkpoint-{day}.json")
def checkpoint(book: Faultbook, frame: Frame, file: Path) -> None:
    file.write_bytes(verified(book.log, book.clock()).vouched().as_file())


@downloads("/log/backup", "admin", "faultbook-backup-{day}.zip")
def backup(book: Faultbook, frame: Frame, file: Path) -> None:
    back_up(book, file)


def _offered(frame: Frame, part: str, choices: Container[str]) -> str:
    if frame.parts[part] not in choices:
        raise NotFound("There is no such download; choose one on the page Export.")
    return frame.parts[part]
