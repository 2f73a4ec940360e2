"""Importing files. The query takes the flags of the command line, and the body is the file."""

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


@router.post(f"{TYPE}/imports/model", openapi_extra=FILE_AS_BODY)
async def import_model(
    request: Request,
    _: AsExpert,
    equipment_type: TypeName,
    sent: Annotated[ModelUpload, Query()],
) -> Imported:
    """Import a model file, a network or a troubleshooting table. A second time adds nothing."""
    return await slowly(request, _import_model, equipment_type, sent, await upload(request))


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
    return await slowly(request, _import_outages, equipment_type, sent, await upload(request))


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
