"""A question as a command, and its answer drawn in the terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import typer

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.from_fields import form_of, with_fields
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress, say, say_json, table_text, warn
from faultbook.cli.progress import watched
from faultbook.views import parts
from faultbook.views.parts import Part
from faultbook.views.question import Context, Question

Q = TypeVar("Q", bound=Question)


def say_answer(question: Question, context: Context, as_json: bool) -> None:
    found = question.query(context)
    for warning in getattr(found, "warnings", ()):
        warn(f"Warning: {warning}")
    if as_json:
        say_json(question.printed(found, context))
    else:
        say_parts(question.view(found, context), context)


def say_parts(view: Iterable[Part], context: Context) -> None:
    say("\n\n".join(filter(None, _blocks(view, context))))


def context_of(ctx: typer.Context, equipment_type: str, at: str | None = None) -> Context:
    history = watched(ctx, equipment_type, at)
    return Context(invocation(ctx).book, history, lambda all, doing: progress(all, doing, len(all)))


def command(
    kind: type[Q], answer: Callable[[Q, Context, bool], None] = say_answer
) -> Callable[..., None]:
    """A function for typer, with an argument or an option for each of the question's fields."""

    asks = kind.asks(in_terminal=True)
    forms: dict[str, Any] = dict.fromkeys(kind.model_fields) | {
        name: form_of(
            ask.name or name, kind.model_fields[name], ask.argument, ask.metavar, ask.help
        )
        for name, ask in asks.items()
    }

    @with_fields(kind, wrong_usage=True, **forms)
    def ask(
        ctx: typer.Context, equipment_type: Type, question: Q, at: At = None, as_json: Json = False
    ) -> None:
        answer(question, context_of(ctx, equipment_type, at), as_json)

    return ask


def _blocks(view: Iterable[Part], context: Context) -> Iterator[str]:
    """The paragraphs and tables of a view, as text."""
    text = context.text
    for part in view:
        match part:
            case parts.Heading(purpose, title):
                yield f"{title}\n{purpose}".strip()
            case parts.Section(title, inner, beside):
                yield text((title, beside))
                yield from _blocks(inner, context)
            case parts.Folded(title, inner):
                yield title
                yield from _blocks(inner, context)
            case parts.Table():
                yield _table(part, context)
            case parts.Tiles():
                yield table_text(["", ">", ""], [list(map(text, tile)) for tile in part.tiles])
            case parts.Bullets(lines):
                yield "\n".join(lines)
            case parts.Empty():
                yield f"{part.title}. {text(part.text)}"
            case parts.Notice() | parts.CommandHint():
                yield text(part.text)
            case parts.Picture() | parts.Cautions():
                pass
            case _:
                yield text(part)


def _table(table: parts.Table[Any], context: Context) -> str:
    if not table.items:
        return ""
    headings, rows = table.grid(table.items[: table.most])
    texts = [list(map(context.text, row)) for row in rows]
    kept = [n for n in range(len(headings)) if any(row[n] for row in texts)]
    text = table_text([headings[n] for n in kept], [[row[n] for n in kept] for row in texts])
    more = len(table.items) - len(rows)
    return f"{text}\nAnd {more:,} more, which --json lists." if more else text
