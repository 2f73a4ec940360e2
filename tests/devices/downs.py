"""A down that carries a device's readings, as a PLC sends it."""

from faultbook.publishing import publish
from faultbook_schemas.inbound import Inbound
from tests.web.press import down


def send_down(book, device, readings, machine="P-07", id="1"):
    data = {"device": device, "readings": readings} if readings else {}
    event = down(book.clock(), id=f"{machine}/{id}", machine=machine, **data)
    assert not publish(book, [Inbound.model_validate(event)]).warnings
