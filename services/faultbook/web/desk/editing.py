"""An expert's edits of the model."""

from fastapi import APIRouter, Response

from faultbook.commands import knowledge
from faultbook.commands.command import Command
from faultbook.commands.knowledge import Kind
from faultbook.web.desk.desk import back
from faultbook.web.forms import Form, FromExpert
from faultbook.web.page import go
from faultbook.web.words import url
from faultbook_replay.history import History
from faultbook_schemas.knowledge import Remedy
from faultbook_schemas.refusal import Clash
from faultbook_schemas.values import Entry

router = APIRouter(prefix="/types/{stream}/edit")


@router.post("/{kind}/add")
def add(form: FromExpert, stream: str, kind: Kind) -> Response:
    model = form.book.history(stream).model
    if kind == "cause":
        form.run(stream, knowledge.PutCause(name=(name := form.name("name", model.causes))))
    else:
        form.run(stream, knowledge.PutTest(name=(name := form.name("name", model.tests))))
    return go(url("types", stream, kind, name=name), f"“{name}” is in the model.")


@router.post("/cause")
def edit_cause(form: FromExpert, stream: str) -> Response:
    history = form.book.history(stream)
    cause = history.model.causes.require(form.text("name"))
    _refuse_if_changed(form, history, cause, knowledge.PutCause)
    remedies = (
        Remedy(name=name, minutes=form.number(f"minutes_{n}"), cost=form.number(f"cost_{n}"))
        for n in form.all("rows")
        if (name := form.optional(f"remedy_{n}"))
    )
    form.run(stream, knowledge.PutCause(name=cause.name, remedies=tuple(remedies)))
    return back(form, "The remedies are saved.")


@router.post("/test")
def edit_test(form: FromExpert, stream: str) -> Response:
    history = form.book.history(stream)
    test = history.model.tests.require(form.text("name"))
    _refuse_if_changed(form, history, test, knowledge.PutTest)
    # None would keep a text as it is, so one that was wiped is sent as empty.
    texts = {
        field: form.optional(field) or ("" if getattr(test, field) else None)
        for field in ("instructions", "warning")
    }
    effort = {"minutes": form.number("minutes"), "cost": form.number("cost") or (test.cost and 0)}
    form.run(stream, knowledge.PutTest(name=test.name, limits=form.limits(), **effort, **texts))
    return back(form, "The test is saved.")


def _refuse_if_changed(form: Form, history: History, entry: Entry, kind: type[Command]) -> None:
    """The form replaces whole fields, and would wipe a warning or remedy that it never showed."""
    if form.text("shown") != entry.model_dump_json() and not form.was_run(history, kind):
        raise Clash(
            f"{entry.name!r} was changed since you looked; reload its page, and edit again."
        )


@router.post("/link")
def link(form: FromExpert, stream: str) -> Response:
    fields = {field: form.text(field) for field in ("cause", "test", "strength")}
    form.run(stream, knowledge.PutLink(**fields))
    return back(form, "The link is saved.")


@router.post("/unlink")
def unlink(form: FromExpert, stream: str) -> Response:
    form.run(stream, knowledge.RemoveLink(cause=form.text("cause"), test=form.text("test")))
    return back(form, "The link is removed. The history can revert that.")


@router.post("/{kind}/rename")
def rename(form: FromExpert, stream: str, kind: Kind) -> Response:
    command = knowledge.Rename(kind=kind, name=form.text("name"), to=form.text("new_name"))
    form.run(stream, command)
    return go(url("types", stream, kind, name=command.to), "Renamed. Its history stays with it.")


@router.post("/{kind}/merge")
def merge(form: FromExpert, stream: str, kind: Kind) -> Response:
    command = knowledge.Merge(kind=kind, name=form.text("name"), into=form.text("into"))
    form.run(stream, command)
    return back(form, f"“{command.name}” is merged into “{command.into}”.")


@router.post("/{kind}/retire")
def retire(form: FromExpert, stream: str, kind: Kind) -> Response:
    form.run(stream, knowledge.Retire(kind=kind, name=form.text("name")))
    return back(form, f"“{form.text('name')}” is retired. Adding it again brings it back.")
