"""The store, person and request id that one run of the command line works with."""

import getpass
from dataclasses import dataclass
from functools import cached_property

import typer

from faultbook.book import Faultbook, Receipt
from faultbook.commands.command import Command
from faultbook_replay.history import History


@dataclass
class Invocation:
    store: str | None
    person: str | None
    request: str | None

    @cached_property
    def book(self) -> Faultbook:
        """For reading, which never creates a store."""
        return Faultbook(self.store)

    @cached_property
    def writer(self) -> Faultbook:
        return self.book.acting_as(self.book.people.enrol(self.person or getpass.getuser()))

    def close(self) -> None:
        if "book" in vars(self):
            self.book.close()


def invocation(ctx: typer.Context) -> Invocation:
    assert isinstance(ctx.obj, Invocation)
    return ctx.obj


def history(ctx: typer.Context, equipment_type: str, at: str | None = None) -> History:
    return invocation(ctx).book.history(equipment_type, at)


def run(ctx: typer.Context, equipment_type: str, command: Command) -> Receipt:
    return invocation(ctx).writer.run(equipment_type, command, invocation(ctx).request)
