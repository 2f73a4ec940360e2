"""A question as a command, and its answer drawn in the terminal."""

from collections.abc import Callable, Iterable, Iterator
from inspect import Parameter, Signature
from typing import Annotated, Any, TypeVar

import typer
from pydantic import ValidationError

from faultbook.cli.arguments import At, Json, Type
from faultbook.cli.invocation import invocation
from faultbook.cli.output import progress, say, say_json, table_text, warn
from faultbook.cli.progress import watched
from faultbook.views import parts
from faultbook.views.parts import Part
from faultbook.views.question import Ask, Context, Question
from faultbook_replay.sessions.session import stream_of_session
from faultbook_schemas.refusal import refusal_of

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

    def ask(ctx: typer.Context, at: str | None, as_json: bool, **given: Any) -> None:
        stream = given.pop("equipment_type", None)
        try:
            question = kind(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise typer.BadParameter(str(refusal_of(error))) from None
        stream = stream_of_session(given["session"]) if stream is None else stream
        answer(question, context_of(ctx, stream, at), as_json)

    parameters = [
        ("ctx", typer.Context, Parameter.empty),
        *([] if "session" in kind.model_fields else [("equipment_type", Type, Parameter.empty)]),
        *(_parameter(kind, name, ask) for name, ask in kind.asks(in_terminal=True).items()),
        ("at", At, None),
        ("as_json", Json, False),
    ]
    ask.__doc__, ask.__annotations__ = kind.__doc__, {}  # Typer would prefer the annotations.
    vars(ask)["__signature__"] = Signature(
        [Parameter(n, Parameter.KEYWORD_ONLY, annotation=a, default=d) for n, a, d in parameters]
    )
    return ask


def _parameter(kind: type[Question], name: str, ask: Ask) -> tuple[str, Any, Any]:
    field = kind.model_fields[name]
    default = Parameter.empty if field.is_required() else field.default
    annotation, default = (list[str] | None, None) if default == () else (field.annotation, default)
    if ask.argument:
        return (
            name,
            Annotated[annotation, typer.Argument(metavar=ask.metavar, help=ask.help)],
            default,
        )
    option = typer.Option(
        f"--{ask.name or name}".replace("_", "-"), metavar=ask.metavar, help=ask.help
    )
    return name, Annotated[annotation, option], default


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
            case parts.Bullets(lines) | parts.SmallPrint(lines):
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
