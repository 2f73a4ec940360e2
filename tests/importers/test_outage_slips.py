"""Outage tables that would give wrong hours if they were read as they stand."""

import pytest

from faultbook.importers.text_files import read_text
from faultbook_schemas.refusal import Refusal
from tests.importers.outages import hours, read, spans
from tests.importers.tables import saved

SOUND = "Machine,Start,End\nP,2026-03-02 06:00,2026-03-02 08:00\n"
PLACEHOLDERS = [
    "0",
    "0000-00-00 00:00:00",
    "00.01.1900 00:00",
    "1/1/0001 12:00:00 AM",
    "1753-01-01",
    "1899-12-30 00:00",
    "1970-01-01T00:00:00Z",
    "1970-01-01 01:00",
    "31.12.9999 23:59:59",
]


@pytest.mark.parametrize("cell", PLACEHOLDERS)
def test_a_placeholder_is_no_end_and_no_start(tmp_path, cell):
    text = f"{SOUND}P,2026-03-03 06:00,{cell}\nP,{cell},2026-03-04 06:00\n"
    lengths, rejected = hours(saved(tmp_path, text), timezone="Europe/Berlin")
    assert (lengths, list(rejected)) == ([2, None], [4])
    assert "placeholder" in rejected[4]


@pytest.mark.parametrize("cell", ["1970-01-03 04:10", "1899-12-30 07:15"])
def test_a_time_before_1971_is_rejected_at_either_end(tmp_path, cell):
    text = f"{SOUND}P,2026-03-03 06:00,{cell}\nP,{cell},2026-03-04 06:00\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert (lengths, list(rejected)) == ([2], [3, 4])


@pytest.mark.parametrize(
    ("day", "clock", "length"),
    [
        ("", "00:00:00", None),
        ("00.00.0000", "00:00:00", None),
        ("", "09:00", 2),
        ("26.03.2026", "00:00:00", 17),
    ],
)
def test_midnight_without_its_date_is_no_end(tmp_path, day, clock, length):
    text = "Machine,Start date,Start time,End date,End time\nP,23.03.2026,07:00,24.03.2026,08:00\n"
    assert hours(saved(tmp_path, f"{text}P,25.03.2026,07:00,{day},{clock}\n")) == ([25, length], {})


@pytest.mark.parametrize(
    ("start", "end", "minutes", "length"),
    [
        ("23:30", "0:00", "", 0.5),
        ("17:00", "7:00", "", 14),
        ("23:00", "2:00", "150", 3),
        ("22:00", "1:00", "-1260", 3),
        ("12:50", "1:05", "15", 0.25),
        ("10:00", "8:00", "1320", 22),
        ("8:00", "10:00", "1560", 26),
        ("8:00", "10:00", "90", 2),
        ("11:55", "11:43", "-12", "23.8 hours"),
        ("14:55", "14:43", "", "23.8 hours"),
        ("11:30", "1:00", "", "13.5 hours"),
        ("23:00", "2:00", "15", "duration does not fit"),
    ],
)
def test_an_end_without_a_date_is_on_the_next_day_only_if_that_is_likely(
    tmp_path, start, end, minutes, length
):
    text = f"Machine,Date,From,To,Duration (min)\nP,2026-03-02,{start},{end},{minutes}\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert length in (rejected[2] if isinstance(length, str) else lengths)


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("OUTAGE.START.DATE,OUTAGE.START.TIME,OUTAGE.RESTORATION.DATE,OUTAGE.RESTORATION.TIME", {}),
        ("Date,Problem_Start_Time,End date,Problem_End_Time", {}),
        ("Call date,Call time,Fix date,Fix time", {"down": "Call date", "up": "Fix date"}),
        ("Start,,End,\n,Date,Time,Date,Time", {}),
        ("Start,Start,End,End\nMachine,Date,Time,Date,Time", {}),
    ],
)
@pytest.mark.parametrize("midnight", ["", " 12:00:00 AM", "T00:00:00Z"])
def test_a_date_finds_its_time_of_day(tmp_path, header, flags, midnight):
    text = f"Machine,{header}\nP,2026-03-02{midnight},17:00,2026-03-04{midnight},20:00\n"
    assert hours(saved(tmp_path, text), **flags) == ([51], {})


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Called", "7:15"),
        ("Called", "0715"),
        ("Time", "071500"),
        *((heading, "715") for heading in ("Start time", "Time", "Begin", "Zeit", "Uhrzeit")),
    ],
)
def test_a_time_of_day_that_would_go_unused_is_asked_about(tmp_path, heading, cell):
    path = saved(tmp_path, f"Machine,Date,{heading},Minutes\nP,2026-03-02,{cell},30\n")
    with pytest.raises(Refusal, match=f"'{heading}' is not used.*--down-time.*--ignore"):
        read(path)
    assert f"{spans(path, down_time=heading)[0][1]:%H:%M}" == "07:15"
    assert spans(path, ignore=[heading])[0][1].hour == 0


def test_other_numbers_beside_a_date_are_not_taken_for_times(tmp_path):
    text = "Machine,Date,Cost,Code,Minutes\nP,2026-03-02,1200,0715,30\nP,2026-03-03,930,0790,60\n"
    assert hours(saved(tmp_path, text)) == ([0.5, 1], {})


@pytest.mark.parametrize("actual", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("named", ["cp1252", "latin-1", "gbk"])
def test_a_code_page_is_refused_for_a_file_that_is_unicode(tmp_path, actual, named):
    path = tmp_path / "stops.csv"
    path.write_text(SOUND, "ascii")
    assert hours(path, encoding=named) == ([2], {})
    path.write_text(SOUND.replace("P,", "Presse Süd,"), actual)
    assert spans(path, encoding=actual)[0][0] == "Presse Süd"
    for reading in (lambda: read(path, encoding=named), lambda: read_text(path, 1, named)):
        with pytest.raises(Refusal, match=f"is {actual[:5].upper()}.*leave out --encoding"):
            reading()


def test_a_bare_date_is_not_preferred_to_a_full_time(tmp_path):
    path = saved(tmp_path, "Machine,Date,Called,Minutes\nP,2026-03-02,2026-03-02 07:15,30\n")
    with pytest.raises(Refusal, match="--down; it may be 'Date' or 'Called'"):
        read(path)


def test_times_of_day_without_a_heading_are_not_passed_over(tmp_path):
    text = "Machine,Start,,End,\nP,2026-03-02,7:15,2026-03-03,8:00\n"
    with pytest.raises(Refusal, match="beside 'Start' have no heading"):
        read(saved(tmp_path, text))


def test_an_id_that_a_spreadsheet_rounded_is_rejected(tmp_path):
    text = "Ticket,Machine,Start,Hours\n4.00012E+11,P,2026-03-02,1\n7,1E5,2026-03-03,2\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert lengths == [2] and "was rounded" in rejected[2]


def test_an_end_by_the_clock_needs_a_start_by_the_clock(tmp_path):
    with pytest.raises(Refusal, match="--down-time"):
        read(saved(tmp_path, "Machine,Date,End\nP,2026-03-02,7:15\n"))


@pytest.mark.parametrize("end", ["", ","])
def test_a_shifted_row_is_rejected_even_if_its_last_cell_is_empty(tmp_path, end):
    text = f"Machine,Start,Hours,Reason\nP,2026-03-02,1,5,{end}\nP,2026-03-03,2,Jam{end}\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert lengths == [2] and "more cells than headings" in rejected[2]


@pytest.mark.parametrize("separator", [",", ";", ", "])
@pytest.mark.parametrize("between", [0, 2])
def test_two_stray_quotes_do_not_make_one_cell_of_several_rows(tmp_path, separator, between):
    reasons = ['"Jam', *["Leak"] * between, 'Pipe 2"']
    rows = [f"2026-03-02 06:00,2026-03-02 07:00,7,{reason}\n" for reason in reasons]
    text = "".join(["Start,End,Machine,Reason\n", *rows]).replace(",", separator)
    with pytest.raises(
        Refusal, match=f"line 2: a quote opens here and closes in line {between + 3}"
    ):
        read(saved(tmp_path, text))


def test_a_remark_of_several_lines_may_hold_commas(tmp_path):
    text = 'Machine,Start,End,Reason\nP,2026-03-02,,"Jam\nbelt, guard, roll, and feeder"\n'
    assert read(saved(tmp_path, text))[0][0].reason == "Jam belt, guard, roll, and feeder"


def test_a_second_table_is_not_read_by_the_first_ones_headings(tmp_path):
    first, second = (
        "Machine,Start,Hours\nP,2026-03-02,2\n",
        "Machine,Start,Minutes\nP,2026-03-03,30\n",
    )
    lengths, rejected = hours(saved(tmp_path, first + second + first.upper()))
    assert (lengths, list(rejected)) == ([2, 2], [3, 4])


@pytest.mark.parametrize("between", ["\n", ",,\n", "\nPlanned work\n", "Planned work\n"])
@pytest.mark.parametrize("header", ["Line,Planned from,Planned to", "Crew 2026,Comes,Goes"])
def test_a_second_table_is_known_whatever_its_headings(tmp_path, between, header):
    text = f"{SOUND}{between}{header}\nP,2026-03-03 08:00,2026-03-03 16:00\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert lengths == [2] and "another table starts" in rejected[max(rejected)]


@pytest.mark.parametrize("row", ["P,n/a,n/a", "P,soon,2026-03-03 07:00", "Night shift", ",March"])
def test_a_bad_row_after_a_blank_line_starts_no_table(tmp_path, row):
    text = f"{SOUND}\n{row}\nP,2026-03-03 08:00,2026-03-03 16:00\n"
    lengths, rejected = hours(saved(tmp_path, text))
    assert (lengths, list(rejected)) == ([2, 8], [4])


def test_a_row_with_words_that_could_be_headings_is_still_a_row(tmp_path):
    text = "Machine,Start,End,Reason,Kind\nPress,Mar 2 2026 06:00,Mar 2 2026 08:00,Fault,Downtime\n"
    assert hours(saved(tmp_path, text)) == ([2], {})


FEED = [
    ["ts", "asset", "status"],
    ["2026-03-02 08:00", "A", "2.0"],
    ["2026-03-02 09:00", "A", "3.0"],
    ["2026-03-02 09:10", "B", "3.0"],
    ["2026-03-02 09:30", "A", "4.0"],
    ["2026-03-02 10:00", "A", "5.0"],
    ["2026-03-02 12:00", "A", "2.0"],
]


@pytest.mark.parametrize("order", [1, -1])
def test_in_a_feed_of_states_each_row_lasts_until_its_machines_next(tmp_path, order):
    path = saved(tmp_path, [FEED[0], *FEED[1:][::order]])
    outages, ledger = read(path, state="status", down_state=["3", "4"], planned=["5"])
    assert [(o.machine, f"{o.down:%H:%M}", o.up and o.up.hour, o.planned) for o in outages] == [
        ("A", "09:00", 10, False),
        ("A", "10:00", 12, True),
        ("B", "09:10", None, False),
    ]
    assert +ledger.counts == {"filtered": 2, "merged": 1}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("end", "kept"),
    [
        ("2026-03-02 09:1x,A,Run", [("A", 2), ("B", 74)]),
        ("2026-03-02 09:10,A,", [("A", 2), ("B", 74)]),
        ("2062-03-02 09:10,A,Run", [("A", 2), ("B", 74)]),
        ("2026-03-02 09:10,,Run", [("A", 2)]),
        ("2026-03-02 09:10,A,Run,slowly", [("A", 2)]),
    ],
)
def test_an_outage_that_a_rejected_state_may_have_ended_is_rejected(tmp_path, order, end, kept):
    rows = ["2026-03-02 09:00,A,Fault", "2026-03-02 09:00,B,Fault", end, "2026-03-05 10:00,A,Run"]
    rows += ["2026-03-05 11:00,B,Run", "2026-03-06 10:00,A,Fault", "2026-03-06 12:00,A,Run"]
    path = saved(tmp_path, "\n".join(["Time,Machine,Status", *rows[::order]]))
    outages, ledger = read(path, state="Status", down_state=["Fault"])
    assert sorted((o.machine, (o.up - o.down).total_seconds() / 3600) for o in outages) == kept
    assert ledger.counts.total() + len(outages) == len(rows)
    assert f"may end in row {4 if order > 0 else 6}" in ledger.rejections[-1][1]


def test_a_feed_of_states_is_asked_for_its_column_and_its_states(tmp_path):
    with pytest.raises(Refusal, match="--state"):
        read(saved(tmp_path, FEED))
    with pytest.raises(Refusal, match=r"--down-state; 'status' holds '2\.0', '3\.0'"):
        read(saved(tmp_path, FEED), state="status")


def test_a_filter_finds_a_whole_number_that_is_written_with_a_point(tmp_path):
    text = (
        "Machine,Start,Hours,Code\nP,2026-03-02,1,3.0\nP,2026-03-03,2,30\nP,2026-03-04,4,3.0E+00\n"
    )
    assert hours(saved(tmp_path, text), only=["Code=3"]) == ([1, 4], {})
