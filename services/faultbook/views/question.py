"""A question: a read-only request with its query and its view, as a command has its `decide`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from faultbook.book import Faultbook
from faultbook.views.cells import Cell, text_of
from faultbook.views.parts import Empty, Part
from faultbook_replay.history import History
from faultbook_replay.reliability.breakdowns import Breakdowns
from faultbook_schemas.values import Entry, Frozen


@dataclass(frozen=True)
class Ask:
    """How the front ends ask for one field of a question."""

    help: str
    metavar: str | None = None
    label: str | None = None
    """A field with a label is on the page's form, perhaps with a hint."""
    hint: str = ""
    _: KW_ONLY
    name: str | None = None
    """Of the option and the query parameter, where it is not the field's own."""
    argument: bool = False
    """The command line takes it by its place, and not as an option."""
    terminal_only: bool = False
    on_page: str | None = None
    """Its name in a page's address, where that differs again."""


@dataclass(frozen=True)
class Context:
    """What a question may read."""

    book: Faultbook
    history: History
    progress: Callable[[Sequence[Any], str], Iterable[Any]] = lambda items, doing: items

    @cached_property
    def breakdowns(self) -> Breakdowns:
        return Breakdowns(self.history)

    @cached_property
    def people(self) -> Mapping[str, str]:
        return self.book.people.names()

    def text(self, cell: Cell) -> str:
        return text_of(cell, self.history.equipment.zone, self.people)


class Question(Frozen):
    """A subclass's docstring is its help, and each of its fields is annotated with an `Ask`."""

    TITLE: ClassVar[str] = ""
    PURPOSE: ClassVar[str] = ""
    """The heading of its page, and the line below that."""
    UNDER: ClassVar[str | None] = None
    """For a page that is not in the menu: the entry that it belongs to."""
    BUTTON: ClassVar[str] = "Show"
    UNASKED: ClassVar[Empty | None] = None
    """What its page shows until there is something to answer."""
    SLOW: ClassVar[bool] = True
    """It reads much of the history, so the API answers it in a worker process."""

    def query(self, context: Context) -> Any:
        """The answer as data. The API pages a sequence, and the terminal shows any `warnings`."""
        raise NotImplementedError

    def view(self, found: Any, context: Context) -> Iterable[Part]:
        """The answer as people read it."""
        raise NotImplementedError

    def printed(self, found: Any, context: Context) -> object:
        """The answer as `--json` prints it."""
        return found

    @classmethod
    def from_page(cls, given: dict[str, Any], context: Context) -> Self | None:
        """The question that a page's address asks, if it asks one yet."""
        return cls(**given)

    @classmethod
    def suggestions(cls, context: Context) -> dict[str, Iterable[Entry | str]]:
        """By field: the names that its page offers."""
        model, machines = context.history.model, context.history.equipment.machines
        return {"cause": model.causes, "test": model.tests, "machine": machines}

    @classmethod
    def of_session(cls) -> bool:
        """Whether it is about one session, which then names the equipment type."""
        return "session" in cls.model_fields

    @classmethod
    def asks(cls, in_terminal: bool = False) -> dict[str, Ask]:
        """By field: those that the service offers, or all."""
        return {
            name: ask
            for name, field in cls.model_fields.items()
            for ask in field.metadata
            if isinstance(ask, Ask) and (in_terminal or not ask.terminal_only)
        }
