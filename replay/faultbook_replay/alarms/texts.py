"""What alarm codes and tags mean, as imported tables say."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field

from faultbook_replay.history import History
from faultbook_replay.projection import Projection
from faultbook_schemas.events.alarms import AlarmsNamed
from faultbook_schemas.events.envelope import AnyEvent
from faultbook_schemas.signals import code_key


@dataclass
class AlarmTexts(Projection):
    VERSION = 1
    FOLDS = (AlarmsNamed,)

    by_import: dict[int, dict[str, str]] = field(default_factory=dict)

    def apply(self, event: AnyEvent) -> None:
        if isinstance(named := event.data, AlarmsNamed):
            new = {code_key(code): text for code, text in named.texts.items()}
            self.by_import[named.batch] = self.by_import.get(named.batch, {}) | new


def texts_of(history: History) -> Mapping[str, str]:
    """By `code_key`: what the latest import that stands says."""
    tables = sorted(history.fold(AlarmTexts).by_import.items(), reverse=True)
    return ChainMap(*(t for batch, t in tables if batch not in history.equipment.undone_imports))


def with_text(words: str, code: str, texts: Mapping[str, str], most: int = 120) -> str:
    """Words about an alarm or a tag, followed by its text if it has one."""
    text = texts.get(code_key(code), "")
    return f"{words}: {text[: most - 1] + '…' if text[most:] else text}" if text else words
