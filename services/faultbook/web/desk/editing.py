"""An expert's edits of the model."""

from fastapi import APIRouter, Response

from faultbook.commands import knowledge
from faultbook.commands.knowledge import Kind
from faultbook.web.desk.desk import carry_out, edited
from faultbook.web.forms import FromExpert
from faultbook.web.page import go
from faultbook.web.words import url
from faultbook_schemas.knowledge import Remedy

router = APIRouter(prefix="/types/{stream}/edit")


@router.post("/{kind}/add")
def add(form: FromExpert, stream: str, kind: Kind) -> Response:
    model = form.book.history(stream).model
    name = form.name("name", model.causes) if kind == "cause" else form.name("name", model.tests)
    command = knowledge.PutCause(name=name) if kind == "cause" else knowledge.PutTest(name=name)
    notice = form.notice(stream, command, f"“{name}” is in the model.")
    return go(url("types", stream, kind, name=name), notice)


@router.post("/cause")
def edit_cause(form: FromExpert, stream: str) -> Response:
    shown = form.book.history(stream, form.seen).model.causes.require(form.text("name"))
    remedies = tuple(
        Remedy(name=name, minutes=form.number(f"minutes_{n}"), cost=form.number(f"cost_{n}"))
        for n in form.all("rows")
        if (name := form.optional(f"remedy_{n}"))
    )
    command = knowledge.PutCause(
        name=shown.name, seen=form.seen, **edited(shown, remedies=remedies)
    )
    return carry_out(form, stream, command, "The remedies are saved.")


@router.post("/test")
def edit_test(form: FromExpert, stream: str) -> Response:
    shown = form.book.history(stream, form.seen).model.tests.require(form.text("name"))
    # None would keep a value as it is, so one that was wiped is sent as empty.
    changes = edited(
        shown,
        instructions=form.optional("instructions") or "",
        warning=form.optional("warning") or "",
        minutes=form.number("minutes"),
        cost=form.number("cost") or 0,
        limits=form.limits(),
    )
    command = knowledge.PutTest(name=shown.name, seen=form.seen, **changes)
    return carry_out(form, stream, command, "The test is saved.")


@router.post("/link")
def link(form: FromExpert, stream: str) -> Response:
    command = form.command(knowledge.PutLink, strength=form.text("strength"))
    return carry_out(form, stream, command, "The link is saved.")


@router.post("/unlink")
def unlink(form: FromExpert, stream: str) -> Response:
    done = "The link is removed. The history can revert that."
    return carry_out(form, stream, form.command(knowledge.RemoveLink), done)


@router.post("/{kind}/rename")
def rename(form: FromExpert, stream: str, kind: Kind) -> Response:
    command = form.command(knowledge.Rename, kind=kind, to=form.text("new_name"))
    notice = form.notice(stream, command, "Renamed. Its history stays with it.")
    return go(url("types", stream, kind, name=command.to), notice)


@router.post("/{kind}/merge")
def merge(form: FromExpert, stream: str, kind: Kind) -> Response:
    command = knowledge.Merge(kind=kind, name=form.text("name"), into=form.text("into"))
    return carry_out(form, stream, command, f"“{command.name}” is merged into “{command.into}”.")


@router.post("/{kind}/retire")
def retire(form: FromExpert, stream: str, kind: Kind) -> Response:
    command = form.command(knowledge.Retire, kind=kind)
    done = f"“{command.name}” is retired. Adding it again brings it back."
    return carry_out(form, stream, command, done)
