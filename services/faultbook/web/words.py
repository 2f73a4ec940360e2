"""Addresses as the pages write them."""

import re
from urllib.parse import quote, urlencode


def url(*parts: object, **query: object) -> str:
    """An address on this service. What is None or empty stays out of the query."""
    path = "".join(f"/{quote(str(part), safe='')}" for part in parts) or "/"
    given = urlencode({key: value for key, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def own(address: str) -> str:
    """An address that came with a request. A link must not lead through us to another site."""
    return address if re.fullmatch(r"/(?!/)[^\\\s]*", address) else "/"
