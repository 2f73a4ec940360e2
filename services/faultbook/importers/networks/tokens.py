"""The words and marks that BIF and NET files are made of."""

import re
from collections.abc import Iterator

from faultbook.importers.networks.network import MAX_DEPTH, Unfit

_MARKS = frozenset("{}()[];|=")


class Tokens:
    """A cursor over a text. Commas and comments are passed over; quoted text keeps its quotes."""

    def __init__(self, text: str, comment: str) -> None:
        self._text = text
        self._matches: Iterator[re.Match[str]] = re.finditer(
            rf'{comment}|("(?:[^"\\]|\\.)*+"?|[{{}}()\[\];|=]|(?:(?!{comment})[^\s,"{{}}()\[\];|=])++)',
            text,
            re.DOTALL,
        )
        self._place = 0
        self.next = ""
        self._advance()

    def take(self) -> str:
        token = self.next
        if not token:
            raise self.fault("the file ends too soon")
        self._advance()
        return token

    def skip(self, token: str) -> bool:
        """Pass over this token, if it is next."""
        return self.next.lower() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.skip(token):
            raise self.fault(f"expected {token!r}")

    def word(self) -> str:
        if self.next in _MARKS:
            raise self.fault("expected a name or a number")
        return self.take().removeprefix('"').removesuffix('"')

    def words_to(self, end: str, passing: str = "") -> list[str]:
        """The words up to a mark, which is taken too. The marks in `passing` are left out."""
        words, depth = [], 0
        while not self.skip(end):
            if self.next in _MARKS and self.next in passing:
                depth += {"(": 1, ")": -1}.get(self.take(), 0)
                if depth > MAX_DEPTH:
                    raise self.fault(f"brackets are nested more than {MAX_DEPTH} deep")
            else:
                words.append(self.word())
        return words

    def fault(self, problem: str) -> Unfit:
        line = self._text.count("\n", 0, self._place) + 1
        found = f", at {self.next[:40]!r}" if self.next else ""
        return Unfit(f"line {line}{found}: {problem}; export the network again")

    def _advance(self) -> None:
        match = next((match for match in self._matches if match[1]), None)
        self.next, self._place = (match[1], match.start()) if match else ("", self._place)
