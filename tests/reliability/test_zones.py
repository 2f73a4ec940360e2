"""British Columbia stopped changing its clocks in 2026, which older rules do not know."""

import pickle
import zoneinfo
from datetime import UTC, datetime, timedelta, timezone
from importlib.resources import files

import pytest

from faultbook.commands.breakdowns import MarkDown
from faultbook.commands.settings import Configure
from faultbook_replay.equipment import EquipmentType
from faultbook_schemas.zones import zone_named

DOWN = datetime(2026, 12, 15, 14, 15, tzinfo=UTC)
LOCAL_DOWN = ("replay", "sql", "press", "SELECT strftime(down, '%H:%M') AS down FROM outages")


@pytest.fixture
def vancouver(book, clock, tmp_path):
    """On a system whose own rules still set the clocks back, as Los Angeles does."""
    (tmp_path / "America").mkdir()
    old_rules = files("tzdata.zoneinfo.America").joinpath("Los_Angeles").read_bytes()
    (tmp_path / "America" / "Vancouver").write_bytes(old_rules)
    zoneinfo.reset_tzpath([tmp_path])
    zone_named.cache_clear()
    clock.now = DOWN
    book.run("press", Configure(timezone="America/Vancouver"))
    book.run("press", MarkDown(machine="P1"))
    yield
    zoneinfo.reset_tzpath()


def test_the_list_and_sql_show_the_same_time_whatever_the_systems_rules(vancouver, cli):
    (outage,) = cli.json("outage", "list", "press")["outages"]
    assert outage["down"] == "2026-12-15T07:15:00-07:00"
    assert cli.json(*LOCAL_DOWN)["rows"] == [{"down": "07:15"}]


def test_sql_refuses_rather_than_show_another_time(vancouver, cli, monkeypatch):
    monkeypatch.setattr(EquipmentType, "zone", timezone(timedelta(hours=-8)))
    assert "different rules" in cli.refused(*LOCAL_DOWN)


def test_a_local_time_can_go_to_another_process():
    time = DOWN.astimezone(zone_named("America/Vancouver"))
    assert pickle.loads(pickle.dumps(time)).isoformat() == "2026-12-15T07:15:00-07:00"
