"""Outages from tables: their observed span, and what people and later exports do to them."""

import pytest

HEADER = "machine,down,up,reason\n"
COLUMNS = ("--machine", "machine", "--down", "down", "--up", "up", "--reason", "reason")


@pytest.fixture
def take(cli, tmp_path):
    def take(*rows):
        (tmp_path / "stops.csv").write_text(HEADER + "\n".join(rows))
        file = tmp_path / "stops.csv"
        cli("downtime", "import", "press", file, *COLUMNS, "--timezone", "Europe/Berlin")
        return [line["id"] for line in cli.json("outage", "list", "press")["outages"]]

    return take


def figures(cli, *options):
    return cli.json("replay", "reliability", "press", *options)


def test_a_table_is_observed_from_its_first_day_to_its_last(take, cli):
    take("P1,2026-01-05 00:30,2026-01-05 02:30,Jam", "P1,2026-01-07 22:00,,Jam")
    found = figures(cli, "--from", "2026-01-01", "--to", "2026-02-01")
    assert (found["start"], found["end"]) == (
        "2026-01-05T00:00:00+01:00",
        "2026-01-08T00:00:00+01:00",
    )
    assert (found["downtime_hours"], found["uptime_hours"]) == (4, 68)
    assert figures(cli, "--from", "2026-01-08", "--to", "2026-01-09")["failures"] is None


def test_a_persons_correction_outlasts_the_next_export(take, cli):
    first, second = take("P1,2026-01-05 08:00,,Jam", "P2,2026-01-05 08:00,2026-01-05 09:00,Test")
    cli("outage", "correct", "press", first, "--down", "2026-01-05T07:00")
    cli("outage", "void", "press", second)
    take("P1,2026-01-05 08:00,2026-01-05 10:00,Jam", "P2,2026-01-05 08:00,2026-01-05 11:00,Test")
    assert (figures(cli)["failures"], figures(cli)["downtime_hours"]) == (1, 3)


def test_voiding_a_row_with_a_mistyped_year_mends_the_observed_span(take, cli):
    mistyped, _ = take(
        "P1,2016-01-05 08:00,2016-01-05 09:00,Jam", "P1,2026-01-05 08:00,2026-01-05 09:00,Jam"
    )
    cli("outage", "void", "press", mistyped)
    assert figures(cli)["uptime_hours"] == 23


def test_a_report_at_an_old_point_is_unchanged_by_a_later_import(take, cli):
    take("P1,2026-01-05 08:00,,Jam")
    point = figures(cli)["basis"]["position"]
    then = figures(cli, "--at", point)
    take("P1,2026-01-05 08:00,2026-01-05 09:00,Jam", "P2,2026-01-02 08:00,2026-01-02 09:00,Jam")
    assert figures(cli, "--at", point) == then
    assert (then["downtime_hours"], figures(cli)["downtime_hours"]) == (16, 2)
