"""Which columns of an FMEA or troubleshooting table hold what."""

from typing import ClassVar

from faultbook.importers.tables.headings import Headings
from faultbook.importers.tables.mapping import TableMapping
from faultbook.importers.tables.table import Table
from faultbook_schemas.values import Name, Text

_LIKELY = "(potential|possible|probable|likely)?(failure|fault)?"
_OF_FAILURE = "s?(of(the)?failures?)?"
_MODE = f"{_LIKELY}mode{_OF_FAILURE}"
_CONTROLS = (
    "(current|existing)?(process|design)?(controls?|detection(method|controls?)s?)(detection)?"
)

CONTROLS = Headings(_CONTROLS)
"""The headings of an FMEA's controls, which belong to their own row's component."""


class KnowledgeMapping(TableMapping):
    HEADINGS: ClassVar = {
        "symptom": Headings(
            "(observed)?(symptom|problem|trouble|complaint)s?",
            f"{_LIKELY}(local|end)?effect{_OF_FAILURE}",
            "(fault|failure|alarm)s?",
            _MODE,
        ),
        "cause": Headings(f"{_LIKELY}(root)?cause{_OF_FAILURE}(mechanism{_OF_FAILURE})?", _MODE),
        "test": Headings("(diagnostic)?(test|check)s?|(how|what)to(check|test)", _CONTROLS),
        "remedy": Headings(
            "(possible|suggested)?(remed(y|ies)|solutions?|fix|repairs?|corrections?)",
            "corrective(action|measure)s?",
            "(recommended)?actions?(recommended)?",
        ),
        "occurrence": Headings("(occurr?ence|occ)(rating|ranking|probability)?o?|o"),
        "component": Headings(
            "(sub)?(system|assembly|component|part|item|unit)(name)?|systemelement|functionalunit"
        ),
    }
    SIGNATURE: ClassVar = ("symptom", "cause")
    ESSENTIAL: ClassVar = (("cause",), ("symptom",))
    TOGETHER: ClassVar = ({"split", "whole"},)

    symptom: Text | None = None
    cause: Text | None = None
    test: Text | None = None
    remedy: Text | None = None
    occurrence: Text | None = None
    component: tuple[Text, ...] = ()
    split: tuple[Text, ...] = ()
    whole: tuple[Text, ...] = ()
    as_above: tuple[Text, ...] = ()
    placeholder: tuple[Name, ...] = ()


def complete(mapping: KnowledgeMapping, table: Table, notes: list[str]) -> KnowledgeMapping:
    """Recognise the columns that were not named."""
    for field in ("symptom", "cause"):
        if not getattr(mapping, field):
            column = table.one_of(mapping.recognised(field, table), f"the {field}", f"--{field}")
            mapping = mapping.having(**{field: column})
    for field in ("test", "remedy", "occurrence"):
        mapping = mapping.with_optional(field, table, notes)
    return mapping.having(component=mapping.component or (*mapping.recognised("component", table),))
