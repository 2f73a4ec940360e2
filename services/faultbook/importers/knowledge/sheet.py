"""A knowledge table, read from its file to a model file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from faultbook.importers.knowledge.assembly import Claim, assemble
from faultbook.importers.knowledge.mapping import CONTROLS, KnowledgeMapping, complete
from faultbook.importers.knowledge.statements import StatementReader
from faultbook.importers.ledger import Ledger
from faultbook.importers.tables.cells import quoted
from faultbook_schemas.model_file import ModelFile


@dataclass(frozen=True)
class KnowledgeSheet:
    model: ModelFile
    claims: list[Claim]
    mapping: KnowledgeMapping
    read_as: str
    ledger: Ledger
    filled: list[tuple[int, str, str]]
    """The row, column and value of each cell that was read as "as above"."""


def read_knowledge_table(
    path: Path, asked: KnowledgeMapping, earlier: Iterable[KnowledgeMapping] = ()
) -> KnowledgeSheet:
    ledger = Ledger()
    table, remembered = asked.open(path, earlier)
    for column in (*asked.split, *asked.whole, *asked.as_above):
        table.index(column)
    mapping = complete(asked.over(remembered, table, ledger.notes), table, ledger.notes)
    reader = StatementReader(table, mapping, ledger)
    statements = list(reader.statements())
    ledger.refuse_if_unusable(table.name, pending=len(statements))
    if reader.set_aside:
        ledger.notes.append(f"Placeholders left out: {', '.join(map(quoted, reader.set_aside))}.")
    controls = bool(CONTROLS.best_of(mapping.columns("test")))
    model, claims = assemble(statements, tests_by_component=controls)
    filled = [(row, table.columns[place], value) for row, place, value in reader.filled]
    return KnowledgeSheet(model, claims, mapping, table.grid.description, ledger, filled)
