"""Reading an outage table without a store."""

from datetime import UTC, datetime, timedelta

from faultbook.importers.downtime.columns import complete
from faultbook.importers.downtime.mapping import OutageMapping
from faultbook.importers.downtime.rows import OutageReader
from faultbook.importers.ledger import Ledger

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def read(path, **flags):
    ledger = Ledger()
    mapping = OutageMapping(**{"timezone": "UTC"} | flags)
    table, _ = mapping.open(path, [])
    reader = OutageReader(table, complete(mapping, table, ledger.notes), ledger, None)
    return [outage for _, outage in reader.outages(NOW)], ledger


def spans(path, **flags):
    outages, ledger = read(path, **flags)
    assert ledger.rejections == []
    return [(outage.machine, outage.down, outage.up) for outage in outages]


def hours(path, **flags):
    """The length of each outage, None while it is open, and the reason for each rejected row."""
    outages, ledger = read(path, **flags)
    lengths = [outage.up and (outage.up - outage.down) / timedelta(hours=1) for outage in outages]
    return lengths, dict(ledger.rejections)
