"""`faultbook people`: accounts, tokens, and the names behind the log's actors."""

import sys
from typing import Annotated

import typer
from pydantic import TypeAdapter

from faultbook.cli.arguments import Json
from faultbook.cli.invocation import invocation
from faultbook.cli.output import say, say_json, say_table, warn
from faultbook.people.accounts import Accounts
from faultbook_schemas.values import Name, Role

Who = Annotated[str, typer.Argument(metavar="NAME")]


def add(
    ctx: typer.Context,
    name: Who,
    role: Annotated[Role, typer.Option(help="What the account may do.")],
    program: Annotated[
        bool, typer.Option("--token", help="For a program: print a token, and ask for no password.")
    ] = False,
) -> None:
    """Make an account. From the first one on, the service asks everybody to sign in.

    The password is asked for, or read as one line from standard input.

    Example: faultbook people add line-3-mes --role publisher --token
    """
    name = _checked(name)
    _accounts(ctx).add(name, role, None if program else _password())
    if program:
        token(ctx, name)
    else:
        say(f"{name} can now sign in, as {role}.")


def list_people(ctx: typer.Context, as_json: Json = False) -> None:
    """List everybody who has an account or has used the command line.

    Example: faultbook people list
    """
    people = _accounts(ctx).everyone()
    if as_json:
        say_json({"people": people})
        return
    say_table(
        ("Name", "Role", "Account", "Tokens"),
        (
            (p.name, p.role, p.account, ", ".join(f"{t.id} ({t.label})" for t in p.tokens))
            for p in people
        ),
    )


def role(ctx: typer.Context, name: Who, role: Role) -> None:
    """Give somebody another role. Past events keep the role that they were written with.

    Example: faultbook people role line-3-mes auditor
    """
    _accounts(ctx).set_role(name, role)
    say(f"{name} now has the role {role}.")


def password(ctx: typer.Context, name: Who) -> None:
    """Set a password, and sign out every browser that used the old one.

    Example: faultbook people password shift-lead
    """
    _accounts(ctx).set_password(name, _password())
    say("The password is changed.")


def token(
    ctx: typer.Context,
    name: Who,
    label: Annotated[str, typer.Option(help="What it is for.")] = "token",
) -> None:
    """Print a new token for an account. It acts with that account's role.

    Example: faultbook people token line-3-mes --label "Second gateway"
    """
    say(_accounts(ctx).issue_token(name, _checked(label)))
    warn("Keep this token safe; it cannot be shown again.")


def revoke_token(ctx: typer.Context, id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """End one token, by the id that `people list` shows and that the token begins with.

    Example: faultbook people revoke-token 9f3a01c2
    """
    _accounts(ctx).revoke_token(id)
    say("The token no longer works.")


def revoke(ctx: typer.Context, name: Who) -> None:
    """End an account's password, tokens and sign-ins at once. The name stays in the audit.

    Example: faultbook people revoke line-3-mes
    """
    _accounts(ctx).revoke(name)
    say(f"{name} can no longer use the service.")


def erase(
    ctx: typer.Context,
    name: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Revoke an account and forget the name for good. The events stay, under an opaque id.

    Example: faultbook people erase line-3-mes --yes
    """
    if not yes:
        typer.confirm("The name cannot be brought back. Erase it?", abort=True, err=True)
    _accounts(ctx).erase(name)
    say("The name is erased.")


def start_over(
    ctx: typer.Context, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Go on without a people file that is lost for good. Everybody must still sign in.

    Earlier events stay, under opaque ids. If a file with other accounts is in place, those count.

    Example: faultbook people start-over --yes
    """
    if not yes:
        question = "The lost names, passwords and tokens will no longer count. Give them up?"
        typer.confirm(question, abort=True, err=True)
    invocation(ctx).book.people.start_over()
    say("The lost accounts are given up. Make new ones with `faultbook people add`.")


def _accounts(ctx: typer.Context) -> Accounts:
    people = invocation(ctx).book.people
    people.require()
    return Accounts(people)


def _checked(name: str) -> str:
    return TypeAdapter[str](Name).validate_python(name)


def _password() -> str:
    """Read a password. It is never an option, which other users of the computer could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")
