import random
from contextlib import suppress

import pytest

from faultbook.commands.machines import AddMachines, SetServiceDates
from faultbook_schemas.refusal import Refusal
from faultbook_schemas.working_hours import parse_hours


def names(cli):
    return [machine["name"] for machine in cli.json("machine", "list", "press")["machines"]]


def test_merging_a_mistyped_machine_shrinks_the_fleet_and_pairs_its_up(presses, cli):
    presses.send("down", "P-07", 1)
    presses.send("up", "P07", 3)
    assert presses.figures().machines == 2
    cli("machine", "merge", "press", "P07", "P-07")
    presses.outage("p07", 5, 6)
    assert (names(cli), presses.spans()) == (["P-07"], [(1, 3), (5, 6)])
    assert "already one" in cli.refused("machine", "merge", "press", "P-07", "P07")


def test_a_mistaken_merge_can_be_taken_back(presses, cli):
    presses.outage("P1", 1, 5)
    presses.outage("P2", 2, 3)
    before = presses.figures().by_machine
    cli("machine", "merge", "press", "P2", "P1")
    assert presses.figures().failures == 1
    cli("machine", "unmerge", "press", "p2")
    assert presses.figures().by_machine == before
    assert "was merged" in cli.refused("machine", "unmerge", "press", "P2")


def test_a_renamed_machine_keeps_its_outages_and_answers_to_its_old_name(presses, cli):
    presses.send("down", "P1", 1)
    cli("machine", "add", "press", "P2", "p2", "P1")
    cli("machine", "rename", "press", "P1", "Big press")
    presses.send("up", "P1", 2)
    assert names(cli) == ["Big press", "P2"]
    assert presses.figures().by_machine[0].machine == "Big press"
    assert "already a machine" in cli.refused("machine", "rename", "press", "P2", "big press")


def test_a_machine_adds_uptime_only_within_its_service_dates(presses, cli):
    presses.outage("P1", 1, 2)
    cli("machine", "add", "press", "P2")
    cli("machine", "service", "press", "P2", "--from", "2026-02-02T12:00")
    cli("machine", "service", "press", "P2", "--until", "2026-02-02T18:00")
    assert presses.figures().uptime_hours == 23 + 6
    assert presses.figures(24, 48).machines == 1
    cli("machine", "service", "press", "P2", "--from", "none")
    assert presses.figures().uptime_hours == 23 + 18
    assert "check the dates" in cli.refused(
        "machine", "service", "press", "P2", "--from", "2027-01-01"
    )


def test_only_working_hours_count(presses, cli):
    presses.outage("P1", 13, 24 + 7)
    cli("type", "set", "press", "--hours", "mon-fri 6:00-14:00", "--hours", "Sat 22:00-02:00")
    cli("type", "set", "press", "--closed", "2026-02-04..2026-02-06")
    cli("type", "set", "press", "--reopened", "2026-02-05")
    found = presses.figures(0, 168)
    assert (found.downtime_hours, found.mttr_hours, found.uptime_hours) == (2, 2, 3 * 8 + 4 - 2)
    assert "Mon-Fri 6:00-14:00, Sat 22:00-02:00" in cli("type", "show", "press")
    cli("type", "set", "press", "--hours", "none", "--hours-from", "always")
    assert presses.figures(0, 168).uptime_hours == 5 * 24 - 18


def test_times_given_with_a_new_zone_are_in_that_zone(cli):
    cli("type", "set", "press", "--timezone", "Asia/Tokyo", "--observed-from", "2026-01-01")
    assert cli.json("type", "show", "press")["observed_from"] == "2025-12-31T15:00:00Z"
    assert [found["name"] for found in cli.json("type", "list")["types"]] == ["press"]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (("--timezone", "Mars/Olympus"), "no time zone"),
        (("--hours", "weekdays"), "write them like"),
        (("--hours", "none", "--hours-from", "soon"), "no date"),
        (("--hours-from", "2026-01-01"), "give both"),
        (("--closed", "24.12.2026"), "no date"),
        (("--closed", "2026-12-26..2026-12-24"), "backwards"),
        (("--closed", "1900-01-01..2199-01-01"), "10,000 days"),
        (("--closed", "0001-01-01"), "1900"),
        (("--shortest-failure", "nan"), "shortest failure minutes"),
        (
            ("--observed-from", "2026-02-01", "--observed-until", "2026-01-01"),
            "end after it starts",
        ),
    ],
)
def test_a_bad_setting_is_refused_and_nothing_is_written(cli, book, options, why):
    assert why in cli.refused("type", "set", "press", *options)
    assert not book.types()


def test_working_hours_may_run_over_the_end_of_the_week():
    assert parse_hours("Sat - Mon, wed 00:00 – 24:00").days == ("Mon", "Wed", "Sat", "Sun")


def test_any_text_is_refused_or_gives_hours_that_read_back_the_same():
    draw, read = random.Random(1), 0
    pieces = ["Mon", "sun", "-", ",", " ", "06:00", "24:00", "25:00", "٣", "\0", "Fri"]
    for _ in range(3000):
        words = ["Mon", "-", "Fri", " ", "06:00", "-", "22:00"]
        for _ in range(draw.randrange(3)):
            place = draw.randrange(len(words))
            words[place : place + draw.randrange(2)] = [draw.choice(pieces)]
        with suppress(Refusal):
            hours = parse_hours("".join(words))
            assert parse_hours(str(hours)) == hours
            read += 1
    assert 1000 < read < 2000


def test_a_service_date_that_is_left_out_stays_and_none_clears_it(book):
    def after(**dates):
        book.run("press", SetServiceDates(machine="P1", **dates))
        machine = book.history("press").equipment.machines.require("P1")
        return [day and day.year for day in (machine.in_service_from, machine.in_service_until)]

    book.run("press", AddMachines(machines=["P1"]))
    after(in_service_from="2020-06-01T00:00Z")
    assert after(in_service_until="2025-06-01T00:00Z") == [2020, 2025]
    assert after(in_service_from=None) == [None, 2025]
