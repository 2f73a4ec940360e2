"""Importing files. The query takes the options of the command line, and the body is the file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import Query
from pydantic import Field

from faultbook.api.routing import TYPE, Body, Done, Routes, TypeName
from faultbook.api.uploads import FileName, saved
from faultbook.book import Faultbook
from faultbook.importers.alarms.history import HistoryMapping, plan_history_import
from faultbook.importers.alarms.names import NamesMapping, plan_names_import
from faultbook.importers.cases.importing import plan_cases_import
from faultbook.importers.cases.mapping import CaseMapping
from faultbook.importers.downtime.importing import plan_downtime_import
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.knowledge.mapping import KnowledgeMapping
from faultbook.importers.model_import import plan_model_import, store_model
from faultbook.importers.networks.flattening import Loss
from faultbook.importers.report import TableAccount, reworded
from faultbook.importers.table_import import TablePlan, import_table
from faultbook.importers.tables.mapping import TableMapping
from faultbook.importers.undoing import undo_import
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.values import Frozen, Text


class Upload(Frozen):
    file: FileName
    dry_run: bool = Field(False, description="Say what would happen, and store nothing")
    fresh: bool = Field(False, description="Forget the columns that earlier imports named")

    def flags(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True, exclude={*Upload.model_fields, "flatten"})


class ModelUpload(Upload, KnowledgeMapping, defer_build=False):
    flatten: bool = Field(False, description="Turn a deeper network into two layers")


class DowntimeUpload(Upload, OutageMapping, defer_build=False): ...


class CasesUpload(Upload, CaseMapping, defer_build=False): ...


class NamesUpload(Upload, NamesMapping, defer_build=False): ...


class HistoryUpload(Upload, HistoryMapping, defer_build=False): ...


class Imported(Frozen):
    id: int | None = Field(description="Null after a dry run, or if there was nothing new")
    changes: dict[str, int]
    table: TableAccount | None
    flattening: Loss | None = None


class ImportToUndo(Body):
    id: int
    reason: Text | None = None


routes = Routes("Imports")


def _in_query(text: str) -> str:
    """An importer's words, with each option as its parameter: --dates X becomes ?dates=X."""
    return reworded(text, lambda name, value: f"?{name}={value}" if value else f"?{name}")


@contextmanager
def _importing(sent: Upload, content: bytes) -> Iterator[Path]:
    """The file that was sent, while a refusal of it names parameters in place of options."""
    try:
        with saved(sent.file, content) as path:
            yield path
    except Refusal as refusal:
        refusal.args = tuple(_in_query(a) if isinstance(a, str) else a for a in refusal.args)
        raise


@routes.job(f"{TYPE}/imports/model", "expert")
def import_model(
    book: Faultbook, equipment_type: TypeName, sent: Annotated[ModelUpload, Query()], content: bytes
) -> Imported:
    """Import a model file, a network or a troubleshooting table. A second time adds nothing."""
    history, asked = book.history_or_empty(equipment_type), KnowledgeMapping(**sent.flags())
    with _importing(sent, content) as path:
        plan = plan_model_import(history, path, asked, fresh=sent.fresh, flatten=sent.flatten)
        id = None if sent.dry_run else store_model(book, equipment_type, plan)
    table = plan.table and plan.table.worded(_in_query)
    return Imported(id=id, changes=plan.changes, table=table, flattening=plan.flattening)


@routes.job(f"{TYPE}/imports/downtime", "expert")
def import_outages(
    book: Faultbook,
    equipment_type: TypeName,
    sent: Annotated[DowntimeUpload, Query()],
    content: bytes,
) -> Imported:
    """Import a table of outages. Known rows add nothing, so exports may overlap."""
    return _table(
        book, equipment_type, sent, content, OutageMapping, plan_downtime_import, "outages"
    )


@routes.job(f"{TYPE}/imports/cases", "expert")
def import_cases(
    book: Faultbook, equipment_type: TypeName, sent: Annotated[CasesUpload, Query()], content: bytes
) -> Imported:
    """Import work orders as past cases. Known rows add nothing, so exports may overlap."""
    return _table(book, equipment_type, sent, content, CaseMapping, plan_cases_import, "cases")


@routes.job(f"{TYPE}/imports/alarm-names", "expert")
def import_alarm_names(
    book: Faultbook, equipment_type: TypeName, sent: Annotated[NamesUpload, Query()], content: bytes
) -> Imported:
    """Import a table that gives alarm codes and tags their texts."""
    return _table(book, equipment_type, sent, content, NamesMapping, plan_names_import)


@routes.job(f"{TYPE}/imports/alarm-history", "expert")
def import_alarm_history(
    book: Faultbook,
    equipment_type: TypeName,
    sent: Annotated[HistoryUpload, Query()],
    content: bytes,
) -> Imported:
    """Import an alarm history, which gives past cases the alarms around their stops."""
    return _table(book, equipment_type, sent, content, HistoryMapping, plan_history_import)


def _table(
    book: Faultbook,
    equipment_type: str,
    sent: Upload,
    content: bytes,
    kind: type[TableMapping],
    plan_import: Callable[..., TablePlan],
    rows_are: str | None = None,
) -> Imported:
    history, asked = book.history_or_empty(equipment_type), kind(**sent.flags())
    with _importing(sent, content) as path:
        plan = plan_import(history, path, asked, fresh=sent.fresh)
        id = None if sent.dry_run else import_table(book, equipment_type, plan)
    rows = {rows_are: plan.rows_to_store} if rows_are else {}
    news = {"machines": plan.new_machines, **plan.new_names._asdict()}
    changes = rows | {what: len(new) for what, new in news.items()}
    return Imported(id=id, changes=changes, table=plan.table.worded(_in_query))


@routes.job(f"{TYPE}/imports/undo", "expert")
def undo_an_import(book: Faultbook, equipment_type: TypeName, undone: ImportToUndo) -> Done:
    """Take back all that an import brought."""
    return Done.of(undo_import(book, equipment_type, undone.id, undone.reason))
