"""A `faultbook session` command for every step, made from the step's own fields.

A field that the step needs is an argument, and any other is an option.
"""

from collections.abc import Callable, Iterator
from inspect import Parameter, Signature, getdoc
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from faultbook.cli import arguments as arg
from faultbook.cli.invocation import history
from faultbook.cli.output import warn
from faultbook.cli.sessions import screen
from faultbook.cli.sessions.steps import mention_if_new, time_of
from faultbook.commands.session_table import STEPS
from faultbook.commands.sessions import Step
from faultbook_replay.sessions.session import stream_of_session

OWN_FORM: dict[str, dict[str, Any]] = {
    "session": {"session": arg.SessionId},
    "seen": {"seen": arg.Seen},
    "causes": {"causes": Annotated[list[str], typer.Argument(metavar="CAUSE...")]},
    "since": {
        "since": Annotated[str | None, typer.Option(metavar="TIME", help="When it ran again.")]
    },
    "remedies": {"remedies": arg.Remedies},
    "strength": {"strength": arg.Strength},
    "outcomes": {"outcomes": arg.Outcomes},
    "limits": {"low": arg.Low, "high": arg.High, "unit": arg.Unit},
}
"""By field: its arguments or options, where plain text or a flag would not do."""
READERS: dict[str, Callable[..., object]] = {
    "remedies": arg.remedies_of,
    "strength": arg.strength_of,
    "limits": arg.limits_of,
}
NUMBERS = {"minutes": float, "cost": float, "step": int}


def _command(word: str, kind: type[Step], example: str) -> Callable[..., None]:
    def command(ctx: typer.Context, **given: Any) -> None:
        stream, as_json = stream_of_session(given["session"]), given.pop("as_json")
        before = history(ctx, stream)
        for field in READERS.keys() & kind.model_fields.keys():
            given[field] = READERS[field](*map(given.pop, OWN_FORM[field]))
        if "since" in given:
            given["since"] = time_of(given["since"], before)
        step = kind(**arg.given(**given))
        screen.take(ctx, step, as_json)
        if remark := step.remark(before.model):
            warn(remark)
        after = history(ctx, stream).model
        for cause in after.causes:
            mention_if_new(before.model.causes, cause.name)
        for test in after.tests:
            mention_if_new(before.model.tests, test.name)

    fields = sorted(kind.model_fields.items(), key=lambda item: item[0] in ("add_cause", "seen"))
    own = (parameter for name, field in fields for parameter in _parameters(name, field))
    vars(command)["__signature__"] = Signature(
        [_named("ctx", typer.Context), *own, _named("as_json", arg.Json, False)]
    )
    command.__doc__ = f"{getdoc(kind)}\n\nExample: faultbook session {word} press-17 {example}"
    return command


def _parameters(name: str, field: FieldInfo) -> Iterator[Parameter]:
    plain: Any = str
    default: object = Parameter.empty
    if not field.is_required():
        default = False if field.annotation is bool else None
        kind = bool if field.annotation is bool else NUMBERS.get(name, str) | None
        plain = Annotated[
            kind, typer.Option(f"--{name.replace('_', '-')}", help=f"{field.description}.")
        ]
    for option, annotation in OWN_FORM.get(name, {name: plain}).items():
        yield _named(option, annotation, default)


def _named(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


COMMANDS = {word: _command(word, *entry) for word, entry in STEPS.items()}
