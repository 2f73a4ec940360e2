"""Clearing the list of rejected events."""

from fastapi import APIRouter, Response

from faultbook.store.rejected import clear_rejected
from faultbook.web.desk.desk import back
from faultbook.web.forms import FromExpert

router = APIRouter(prefix="/types/{stream}")


@router.post("/cleanup/clear")
def clear(form: FromExpert) -> Response:
    clear_rejected(form.book.folder)
    return back(form, "The list of rejected events is cleared.")
