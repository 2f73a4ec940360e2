"""Makes a terminal command from a Command whose fields need no reading or remark of their own."""

from collections.abc import Callable
from inspect import Parameter, Signature, getdoc
from typing import Any

import typer

from faultbook.cli.arguments import Json, Reason, Seen, Type
from faultbook.cli.invocation import run
from faultbook.cli.output import say_done
from faultbook.commands.command import Command

OPTIONS = {"reason": Reason, "seen": Seen}


def from_fields(
    kind: type[Command], done: str, example: str, /, **forms: Any
) -> Callable[..., None]:
    """The fields that `kind` needs are arguments: text, unless `forms` annotates them.

    Its docstring is the help, and `done` may name its fields in braces.
    """

    def function(ctx: typer.Context, **given: Any) -> None:
        equipment_type, as_json = given.pop("equipment_type"), given.pop("as_json")
        command = kind(**given)
        say_done(run(ctx, equipment_type, command), done.format_map(dict(command)), as_json)

    fields, empty = kind.model_fields, Parameter.empty
    parameters = [
        *(("ctx", typer.Context, empty), ("equipment_type", Type, empty)),
        *((name, forms.get(name, str), empty) for name in fields if name not in OPTIONS),
        *((name, option, None) for name, option in OPTIONS.items() if name in fields),
        ("as_json", Json, False),
    ]
    vars(function)["__signature__"] = Signature(
        [Parameter(n, Parameter.KEYWORD_ONLY, annotation=a, default=d) for n, a, d in parameters]
    )
    function.__doc__ = f"{getdoc(kind)}\n\nExample: faultbook {example}"
    return function
