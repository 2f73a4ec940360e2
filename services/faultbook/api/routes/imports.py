"""Importing files. The query takes the options of the command line, and the body is the file."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Query, Request
from pydantic import Field

from faultbook.api.routing import TYPE, Body, Done, Routes, TypeName
from faultbook.api.uploads import FILE_AS_BODY, FileName, saved
from faultbook.book import Faultbook
from faultbook.importers.downtime.importing import import_downtime, plan_downtime_import
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.knowledge.mapping import KnowledgeMapping
from faultbook.importers.model_import import plan_model_import
from faultbook.importers.report import TableAccount
from faultbook.importers.undoing import undo_import
from faultbook.service.access import AsExpert
from faultbook.service.gate import upload
from faultbook.service.jobs import slowly
from faultbook_replay.history import History
from faultbook_replay.imports import Import, imports_of
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen, Text


class Upload(Frozen):
    file: FileName
    dry_run: bool = Field(False, description="Say what would happen, and store nothing")
    fresh: bool = Field(False, description="Forget the columns that earlier imports named")

    def flags(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True, exclude=set(Upload.model_fields))


class ModelUpload(Upload, KnowledgeMapping, defer_build=False): ...


class DowntimeUpload(Upload, OutageMapping, defer_build=False): ...


class Imported(Frozen):
    id: int | None = Field(description="Null after a dry run, or if there was nothing new")
    changes: dict[str, int]
    table: TableAccount | None


class ImportToUndo(Body):
    id: int
    reason: Text | None = None


routes = Routes("Imports")
router = routes.router

# Quoted text is the file's own, and is matched so that it stays as it is.
_OPTION = re.compile(
    r"""(?<!\w)('[^']*'|"[^"]*")|(?<![\w-])--([a-z][a-z-]*)"""
    r"""( (?=['"A-Z]|\w+-first|(point|comma|first|second|minutes)\b))?"""
)


def _in_query(text: str) -> str:
    """An importer's words, with each option as its parameter: --dates X becomes ?dates=X."""
    return _OPTION.sub(lambda m: m[1] or f"?{m[2].replace('-', '_')}{'=' if m[3] else ''}", text)


async def _import(
    request: Request, work: Callable[..., Imported], stream: str, sent: Upload
) -> Imported:
    content = await upload(request)
    try:
        imported = await slowly(request, work, stream, sent, content)
    except Refusal as refusal:
        refusal.args = tuple(_in_query(a) if isinstance(a, str) else a for a in refusal.args)
        raise
    return imported.model_copy(
        update={"table": imported.table and imported.table.worded(_in_query)}
    )


@router.post(f"{TYPE}/imports/model", openapi_extra=FILE_AS_BODY)
async def import_model(
    request: Request,
    _: AsExpert,
    equipment_type: TypeName,
    sent: Annotated[ModelUpload, Query()],
) -> Imported:
    """Import a model file, a network or a troubleshooting table. A second time adds nothing."""
    return await _import(request, _import_model, equipment_type, sent)


def _import_model(book: Faultbook, stream: str, sent: ModelUpload, content: bytes) -> Imported:
    history, asked = book.history_or_empty(stream), KnowledgeMapping(**sent.flags())
    with saved(sent.file, content) as path:
        plan = plan_model_import(history, path, asked, fresh=sent.fresh)
    written = [] if sent.dry_run else book.run(stream, plan.command).records
    id = written[0].position if written else None
    return Imported(id=id, changes=plan.changes, table=plan.table)


@router.post(f"{TYPE}/imports/downtime", openapi_extra=FILE_AS_BODY)
async def import_outages(
    request: Request,
    _: AsExpert,
    equipment_type: TypeName,
    sent: Annotated[DowntimeUpload, Query()],
) -> Imported:
    """Import a table of outages. Known rows add nothing, so exports may overlap."""
    return await _import(request, _import_outages, equipment_type, sent)


def _import_outages(book: Faultbook, stream: str, sent: DowntimeUpload, content: bytes) -> Imported:
    history, asked = book.history_or_empty(stream), OutageMapping(**sent.flags())
    with saved(sent.file, content) as path:
        plan = plan_downtime_import(history, path, asked, fresh=sent.fresh)
    return Imported(
        id=None if sent.dry_run else import_downtime(book, stream, plan),
        changes={
            "outages": len(plan.outages),
            "machines": len(plan.new_machines),
            "causes": len(plan.new_causes),
        },
        table=plan.table,
    )


@router.post(f"{TYPE}/imports/undo")
async def undo_an_import(
    request: Request, _: AsExpert, equipment_type: TypeName, undone: ImportToUndo
) -> Done:
    """Take back all that an import brought."""
    return Done.of(await slowly(request, undo_import, equipment_type, undone.id, undone.reason))


@routes.report("/imports")
def list_imports(history: History) -> list[Import]:
    """A type's imports, oldest first."""
    return imports_of(history)
