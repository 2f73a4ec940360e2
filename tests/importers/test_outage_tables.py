import random
import re
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

import openpyxl
import pytest

from faultbook.importers.tables import table as tables
from faultbook_schemas.refusal import Refusal
from tests.importers.outages import read, spans
from tests.importers.tables import WAYS, damaged, saved

ROUNDS = 100
CLEAN = [
    ["Machine", "Start", "End", "Reason"],
    ["P-07", "2026-03-02 06:15", "2026-03-02 08:00", "Ölverlust; Presse"],
    ["P-08", "2026-03-14 23:30", "2026-03-15 00:45", 'Jam, 5" feeder'],
    ["P-07", "2026-03-20 12:00", "", "Noise"],
]


def utc(day, hour, minute=0):
    return datetime(2026, 3, day, hour, minute, tzinfo=UTC)


EXPECTED = [
    ("P-07", utc(2, 6, 15), utc(2, 8)),
    ("P-08", utc(14, 23, 30), utc(15, 0, 45)),
    ("P-07", utc(20, 12), None),
]


def respelled(header, spell):
    blank = [""] * len(spell(utc(1, 1)))
    return [header, *([m, *spell(down), *(spell(up) if up else blank)] for m, down, up in EXPECTED)]


def serial(moment):
    return (moment - datetime(1899, 12, 30, tzinfo=UTC)) / timedelta(days=1)


@pytest.mark.parametrize("way", WAYS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    path = WAYS[way](tmp_path, CLEAN)
    assert spans(path) == EXPECTED
    assert [outage.reason for outage in read(path)[0]] == [row[3] for row in CLEAN[1:]]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%y %H.%M",
        "%m/%d/%Y %I:%M %p",
        "%d-%b-%y %H:%M",
        "%B %d, %Y at %I:%M%p",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%Y-%m-%d %I:%M:%S %p",
        "%Y%m%d %H:%M",
    ],
)
def test_the_usual_spellings_of_a_time_agree(tmp_path, spelling):
    rows = respelled(["Machine", "Start", "End"], lambda moment: [moment.strftime(spelling)])
    assert spans(saved(tmp_path, rows)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("a.xlsx", lambda moment: moment.replace(tzinfo=None)),
        ("a.xlsx", serial),
        ("a.csv", lambda moment: f"{serial(moment):.6f}".replace(".", ",")),
        ("a.jsonl", lambda moment: int(moment.timestamp() * 1000)),
    ],
)
def test_spreadsheet_dates_and_unix_times_are_read(tmp_path, name, spell):
    rows = respelled(["Machine", "Start", "End"], lambda moment: [spell(moment)])
    assert spans(saved(tmp_path, rows, name)) == EXPECTED


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("flags", [{}, {"down": "start date", "up": "End Time"}])
def test_a_date_and_its_time_may_stand_in_two_columns(tmp_path, name, flags):
    header = ["Machine", "Start date", "Start time", "End date", "End time"]
    rows = respelled(header, lambda moment: [moment.date(), moment.time()])
    assert spans(saved(tmp_path, rows, name), **flags) == EXPECTED


def test_a_shift_log_with_one_date_runs_past_midnight(tmp_path):
    text = "Date,Machine,From,To\n2.3.2026,P-07,6:15,8:00\n14.3.2026,P-08,23:30,0:45\n"
    assert spans(saved(tmp_path, text)) == EXPECTED[:2]


def test_a_date_order_is_never_guessed(tmp_path):
    path = saved(tmp_path, "Machine,Start,End\nP,02/03/2026 06:00,\n")
    with pytest.raises(Refusal, match=r"row 2.*02/03/2026.*--dates day-first"):
        read(path)
    assert spans(path, dates="day-first")[0][1] == utc(2, 6)
    assert spans(path, dates="month-first")[0][1].month == 2


def test_a_short_year_in_front_is_not_taken_for_the_day(tmp_path):
    rows = respelled(["Machine", "Start", "End"], lambda moment: [f"{moment:%y-%m-%d %H:%M}"])
    with pytest.raises(Refusal, match="--dates year-first"):
        read(saved(tmp_path, rows))
    assert spans(saved(tmp_path, rows), dates="year-first") == EXPECTED


def test_dates_that_contradict_each_other_or_the_flag_are_refused(tmp_path):
    text = "Machine,Start,End\nP,02/03/2026 06:00,13/03/2026 06:00\n"
    with pytest.raises(Refusal, match="is not month-first"):
        read(saved(tmp_path, text), dates="month-first")
    with pytest.raises(Refusal, match="has the day first and"):
        read(saved(tmp_path, text + "P,03/14/2026 06:00,\n"))


def test_times_without_an_offset_need_a_zone(tmp_path):
    with pytest.raises(Refusal, match="--timezone"):
        read(saved(tmp_path, CLEAN), timezone=None)
    assert spans(saved(tmp_path, CLEAN), timezone="Europe/Berlin")[0][1] == utc(2, 5, 15)


def test_the_repeated_hour_must_be_chosen_unless_only_one_choice_is_possible(tmp_path):
    path = saved(tmp_path, "Machine,Start,End\nP,2026-10-25 02:50,2026-10-25 02:10\n")
    with pytest.raises(Refusal, match=r"came twice.*--repeated-hour"):
        read(path, timezone="Europe/Berlin")
    [(_, down, up)] = spans(path, timezone="Europe/Berlin", repeated_hour="first")
    assert (down.hour, up - down) == (0, timedelta(minutes=20))


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Duration (min)", "90"),
        ("Downtime [h]", "1,5"),
        ("duration_hours", "1.5"),
        ("Seconds", "5 400,0"),
        ("Seconds", "5.4E+03"),
        ("Duration", "1:30"),
        ("Duration", "1h 30m"),
        ("Duration", "1,5 hours"),
        ("Duration", "PT1H30M"),
        ("Duration", "0 days 01:30:00.000000000"),
        ("Duration", timedelta(minutes=90)),
        ("Duration", time(1, 30)),
        ("Hours", 1.5),
    ],
)
def test_a_duration_stands_in_for_the_up_time(tmp_path, heading, cell):
    rows = [["Machine", "Start", heading], ["P", "2026-03-02 06:00", cell]]
    path = saved(tmp_path, rows, "a.csv" if isinstance(cell, str) else "a.xlsx")
    assert spans(path) == [("P", utc(2, 6), utc(2, 7, 30))]


def test_a_bare_duration_needs_a_unit_and_a_clear_decimal_mark(tmp_path):
    text = "Machine;Start;Duration\nP;2026-03-02 06:00;1,440\n"
    with pytest.raises(Refusal, match="--duration-unit"):
        read(saved(tmp_path, text))
    with pytest.raises(Refusal, match=r"may be 1440 or 1.44.*--decimal"):
        read(saved(tmp_path, text), duration_unit="minutes")
    assert spans(saved(tmp_path, text), duration_unit="minutes", decimal="point")[0][2] == utc(3, 6)
    proven = saved(tmp_path, text + "P;2026-03-04 06:00;2,5\n")
    assert spans(proven, duration_unit="minutes")[0][2] == utc(2, 6) + timedelta(minutes=1.44)


def test_each_bad_row_is_rejected_with_its_line_and_reason(tmp_path):
    text = """Machine,Start,End,Reason
        P,2026-03-02 06:00,2026-03-02 07:00,"two
        lines"
        ,2026-03-02 06:00,,
        P,,,
        P,2026-02-30 06:00,,
        P,2026-03-02 06:00,2026-03-01 06:00,
        P,2026-03-29 02:30,,
        P,2026-03-02 06:00,,Jam, feeder
        P,2026-03-02 06:00,2926-03-02 07:00,
        #REF!,2026-03-02 06:00,,
        P,2026-03-02 06:00,#VALUE!,
    """
    outages, ledger = read(saved(tmp_path, text), timezone="Europe/Berlin")
    assert [outage.reason for outage in outages] == ["two lines"]
    reasons = ["no machine", "no down time", "not a date", "before the down", "does not exist"]
    reasons += ["more cells", "year 2926", "not plain text", "not a date"]
    assert [row for row, _ in ledger.rejections] == list(range(4, 13))
    assert all(part in why for part, (_, why) in zip(reasons, ledger.rejections, strict=True))


def test_a_stray_quote_cannot_swallow_the_rows_after_it(tmp_path):
    text = 'Machine,Start,End,Reason\nP,2026-03-02 06:00,,"Jam\nQ,2026-03-03 06:00,,"Leak"\n'
    with pytest.raises(Refusal, match="line 2: a quoted cell"):
        read(saved(tmp_path, text))


def test_a_remark_beside_a_sheet_does_not_cost_its_row(tmp_path):
    assert spans(saved(tmp_path, [*CLEAN[:3], [*CLEAN[3], "see me"]], "a.xlsx")) == EXPECTED


def test_filters_leave_out_rows_that_are_no_outage(tmp_path):
    outages, ledger = read(saved(tmp_path, CLEAN), only=["machine=p-*"], skip=["Reason=JAM*"])
    assert (len(outages), ledger.counts["filtered"]) == (2, 1)


def test_machines_are_named_by_several_columns_or_by_a_flag(tmp_path):
    path = saved(tmp_path, [["Line", "No", "Start", "End"], ["A", 7, date(2026, 3, 2)]], "a.xlsx")
    assert spans(path, machine=["Line", "No"])[0][0] == "A 7"
    assert spans(path, machine_name="Big press")[0][0] == "Big press"


def test_planned_stops_come_from_reasons_or_from_a_column(tmp_path):
    rows = [[*row, mark] for row, mark in zip(CLEAN, ["Planned", "TRUE", "no", ""], strict=True)]
    outages, ledger = read(saved(tmp_path, rows), planned=["NOISE", "Claening"])
    assert [outage.planned for outage in outages] == [True, False, True]
    assert ledger.notes == ["No row has the planned reason 'Claening'."]


def test_columns_that_nobody_asked_for_cost_no_rows(tmp_path):
    text = f"Machine,Start,End,Planned (h),Cause\nP,2026-03-02 06:00,,8,{'word ' * 200}\x1b\n"
    [outage], _ = read(saved(tmp_path, text))
    assert (outage.planned, outage.cause) == (False, ("word " * 100).strip())


def test_a_column_that_is_missing_or_not_obvious_is_asked_for(tmp_path):
    with pytest.raises(Refusal, match="no column 'Unit'; its columns are 'Machine', 'Start'"):
        read(saved(tmp_path, CLEAN), machine=["Unit"])
    with pytest.raises(Refusal, match=r"--machine.*'Machine ID' or 'Machine name'"):
        read(saved(tmp_path, "Machine ID,Machine name,Start,End\n1,P,2026-03-02,\n"))


def test_utf_8_that_is_full_of_signs_is_still_utf_8(tmp_path):
    rng = random.Random(1)
    words = ["µm", "±5%", "!!! ### $$$", "xYzAbC", "<>~^", "Größe", "→", "≥ 5", "60 °C", "€"]
    for _ in range(200):
        reasons = rng.choices(words, k=rng.randint(1, 4))
        text = "Unit,From,To,Reason\n" + "".join(f"P,2026-03-02,,{word}\n" for word in reasons)
        assert [outage.reason for outage in read(saved(tmp_path, text))[0]] == reasons


def test_downtime_is_a_length_and_a_heading_can_name_utc(tmp_path):
    text = "Machine,Start (UTC),Uptime,Downtime\nP,2026-03-02,700,1:30\n"
    assert spans(saved(tmp_path, text), timezone=None) == [("P", utc(2, 0), utc(2, 1, 30))]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Düse"),
        ("cp1250", "Lis č. 1"),
        ("cp1251", "Пресс"),
        ("cp932", "プレス機"),
        ("gbk", "冲床"),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 600])
def test_an_old_code_page_is_refused_until_it_is_named(tmp_path, encoding, name, plain_rows):
    text = "Machine,Start,End\n" + "P,2026-03-02,\n" * plain_rows + f"{name},2026-03-02,\n"
    path = saved(tmp_path, text, encoding=encoding)
    with pytest.raises(Refusal, match=f"not UTF-8 text.*--encoding.*{encoding}"):
        read(path)
    assert spans(path, encoding=encoding)[-1][0] == name
    with pytest.raises(Refusal, match="--encoding"):
        read(path, encoding="no such thing")


def test_the_sheet_with_the_table_is_found_and_a_tie_is_asked_about(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about each machine"])
    for title in ("March", "April"):
        sheet = book.create_sheet(title)
        for row in CLEAN:
            sheet.append(row)
        book.save(tmp_path / f"{title}.xlsx")
    assert (
        spans(tmp_path / "March.xlsx") == spans(tmp_path / "April.xlsx", sheet="april") == EXPECTED
    )
    with pytest.raises(Refusal, match=r"'March', 'April'.*--sheet"):
        read(tmp_path / "April.xlsx")


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    path = saved(tmp_path, CLEAN, "a.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 30_000_000)
    with pytest.raises(Refusal, match="unpacks to more than"):
        read(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "x" * 1_000_001, "longer than"),
        ("a.csv", "x," * 2_000, "more than 1,000 columns"),
        ("a.ndjson", "[" * 100_000, "not a JSON object"),
        ("a.xls", "Machine,Start", "cannot be read as a workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_table_is_refused(tmp_path, name, text, message):
    with pytest.raises(Refusal, match=message):
        read(saved(tmp_path, text, name))


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(tables.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(Refusal, match="larger than"):
        read(tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx", "a.xls"])
def test_a_damaged_table_is_read_or_refused_and_never_crashes(tmp_path, name):
    rng, path = random.Random(name), saved(tmp_path, CLEAN, name)
    content, survived = path.read_bytes(), 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, rng))
        with suppress(Refusal):
            outages, _ = read(path)
            assert all(outage.up is None or outage.up >= outage.down for outage in outages)
            survived += 1
    assert survived < ROUNDS


def test_a_workbook_with_damaged_insides_is_read_or_refused_and_never_crashes(tmp_path):
    rows = respelled(["Machine", "Start", "End"], lambda moment: [moment.replace(tzinfo=None)])
    rng, path = random.Random(1), saved(tmp_path, rows, "a.xlsx")
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    survived = 0
    for _ in range(ROUNDS):
        victim = rng.choice([name for name in parts if re.search("sheet1|styles|workbook", name)])
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, damaged(content, rng) if name == victim else content)
        with suppress(Refusal):
            survived += bool(read(path))
    assert 0 < survived < ROUNDS
