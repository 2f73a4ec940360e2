"""A machine's story has all that happened to it, newest first, a page at a time."""

from faultbook.commands.breakdowns import MarkDown, MarkUp
from faultbook.commands.sessions import StartSession
from faultbook_replay.search.machine import PAGE


def test_it_has_outages_repairs_work_orders_and_repeats(orders, repaired, book, clock, cli):
    orders(
        ("Slow", "Seal", "", "Press 1", "2025-01-05"),
        ("Hot", "", "Fan", "P-1"),
        ("X", "Y", "", "P-2"),
    )
    book.run("press", MarkDown(machine="P-1", symptom="Slow"))
    clock.advance(hours=1)
    first = repaired("Slow", "Seal", note="Kit was old", remedy="New kit")
    book.run("press", MarkUp(machine="P-1"))
    clock.advance(days=2)
    book.start("press", StartSession(machine="P-1", symptom="Slow"))
    cli("machine", "merge", "press", "Press 1", "P-1")
    story = cli.json("machine", "show", "press", "press 1")
    again, repair, outage, dated, undated = story["happenings"]
    assert (again["case"]["state"], again["came_back"]) == ("open", first)
    assert [repair["case"][key] for key in ("causes", "action", "notes")] == [
        ["Seal"],
        "New kit",
        "Kit was old",
    ]
    assert (outage["time"], outage["outage"]["up"]) == ("2026-03-02T06:00:00Z", repair["time"])
    assert (dated["kind"], undated["time"], undated["case"]["action"]) == (
        "work order",
        None,
        "Fan",
    )
    assert [(fix["name"], fix["cases"]) for fix in story["repeats"]] == [("Seal", 2)]
    assert "Kit was old" in cli("machine", "show", "press", "P-1")


def test_its_pages_hold_everything_once(orders, cli, tmp_path):
    days = [f"2024-{month:02}-{day:02}" for month in range(1, 9) for day in range(1, 29)]
    rows = "".join(f"P-1,{day} 08:00,{day} 09:00,Seal\n" for day in days)
    (table := tmp_path / "stops.csv").write_text(f"Machine,Down,Up,Cause\n{rows}")
    cli("downtime", "import", "press", table, "--timezone", "UTC")
    orders(*(("Hot", "Fan", "", "P-1", day) for day in days[::5]))
    times, page = [], 1
    while page:
        story = cli.json("machine", "show", "press", "P-1", "--page", page)
        assert len(story["happenings"]) <= PAGE
        times, page = times + [each["time"] for each in story["happenings"]], story["next_page"]
    every = [f"{day}T08:00:00Z" for day in days] + [f"{day}T00:00:00Z" for day in days[::5]]
    assert times == sorted(every, reverse=True)
