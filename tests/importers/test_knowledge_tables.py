import csv
import random
import re
from contextlib import suppress

import openpyxl
import pytest

from faultbook.importers.knowledge.lists import items_of
from faultbook.importers.knowledge.mapping import KnowledgeMapping
from faultbook.importers.knowledge.sheet import read_knowledge_table
from faultbook_schemas.refusal import Refusal
from tests.importers.tables import WAYS, damaged, saved

FMEA = [
    ["Component", "Effect(s) of failure", "Potential cause", "Occ.", "Current controls", "Action"],
    ["Pump", "No flow; Noise", "Wear", "6", "Visual check", "Fit a new rotor"],
    ["", "", "Air in the line", "2", "No current controls", ""],
    ["Düse", "Drips", "wear.", "4", "Visual check", "1. Clean it 2. Replace it"],
]


def read(path, **flags):
    return read_knowledge_table(path, KnowledgeMapping(**flags))


def links(sheet):
    return {(link.cause, link.test) for link in sheet.model.links}


def remedies(sheet):
    return {cause.name: [remedy.name for remedy in cause.remedies] for cause in sheet.model.causes}


@pytest.mark.parametrize("way", WAYS)
def test_an_fmea_gives_the_same_model_however_it_was_saved(tmp_path, way):
    sheet = read(WAYS[way](tmp_path, FMEA))
    assert links(sheet) == {
        ("Wear (Pump)", "No flow"),
        ("Wear (Pump)", "Noise"),
        ("Wear (Pump)", "Visual check (Pump)"),
        ("Air in the line", "No flow"),
        ("Air in the line", "Noise"),
        ("wear (Düse)", "Drips"),
        ("wear (Düse)", "Visual check (Düse)"),
    }
    assert remedies(sheet) == {
        "Wear (Pump)": ["Fit a new rotor"],
        "Air in the line": [],
        "wear (Düse)": ["Clean it", "Replace it"],
    }
    assert [cause.weight for cause in sheet.model.causes] == [1.5, 0.5, 1.0]
    assert {test.name for test in sheet.model.tests if test.symptom} == {
        "No flow",
        "Noise",
        "Drips",
    }


def test_the_cells_that_were_filled_from_above_are_listed(tmp_path):
    assert read(saved(tmp_path, FMEA)).filled == [
        (3, "Component", "Pump"),
        (3, "Effect(s) of failure", "No flow; Noise"),
    ]


def test_a_blank_is_not_filled_from_another_component(tmp_path):
    sheet = read(saved(tmp_path, "Part,Symptom,Cause\nPump,Noise,Wear\nValve,,Dirt\n"))
    assert links(sheet) == {("Wear", "Noise")}
    assert sheet.ledger.rejections == [(3, "no symptom or test that would show its cause")]


def test_a_symptom_may_group_the_components(tmp_path):
    text = "Symptom,Part,Cause,Check\nNoise,Pump,Wear,Listen\n,Valve,Dirt,Listen\n"
    assert links(read(saved(tmp_path, text))) == {
        (cause, test) for cause in ("Wear", "Dirt") for test in ("Noise", "Listen")
    }


def test_ditto_marks_and_merged_cells_repeat_even_a_remedy(tmp_path):
    rows = [["Problem", "Cause", "Remedy"], ["Noise", "Wear", "Overhaul"], ["", "Dirt", "As above"]]
    assert remedies(read(saved(tmp_path, rows)))["Dirt"] == ["Overhaul"]
    book = openpyxl.load_workbook(saved(tmp_path, rows, "a.xlsx"))
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")
    assert remedies(read(tmp_path / "a.xlsx"))["Dirt"] == ["Overhaul"]


def test_commas_split_a_column_only_where_it_shows_them_to_be_lists(tmp_path):
    rows = [
        ["Symptom", "Cause"],
        ["Noise", "Bearing worn, drive end"],
        ["Noise, heat", "Bearing worn, fan end"],
        ["Smoke, noise", "Rotor rubs"],
    ]
    path = saved(tmp_path, rows)
    model = read(path).model
    assert [test.name for test in model.tests] == ["Noise", "heat", "Smoke"]
    assert [cause.name for cause in model.causes] == [row[1] for row in rows[1:]]
    model = read(path, whole=["symptom"], split=["cause"]).model
    assert [test.name for test in model.tests] == [row[0] for row in rows[1:]]
    assert len(model.causes) == 4


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("- Dirt\n- Wear", ["Dirt", "Wear"]),
        ("The filter is\nclogged", ["The filter is clogged"]),
        ("Gap over 0,5 mm, or wear (inner, outer),", ["Gap over 0,5 mm", "wear (inner, outer)"]),
        ("Valve leaks\n(older models only)", ["Valve leaks (older models only)"]),
        ("Valve leaks (on\nType B)\nDirt", ["Valve leaks (on Type B)", "Dirt"]),
        ("Pressure below\n5 bar\n24 V missing", ["Pressure below 5 bar", "24 V missing"]),
        ("1. Reset the\nPLC\n2. Call\nService", ["Reset the PLC", "Call Service"]),
        ("Фильтр\nзабит\nИзнос", ["Фильтр забит", "Износ"]),
        ("Does not switch on\nHums", ["Does not switch on", "Hums"]),
        ("Runs, but gives no flow", ["Runs, but gives no flow"]),
    ],
)
def test_a_list_is_cut_between_its_items_only(cell, items):
    assert items_of(cell, commas=True) == items


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_header_of_two_rows_is_one_header(tmp_path, name):
    rows = [
        ["Effect", "Cause", "Current controls", "", "Occ", "After the action", ""],
        ["", "", "Prevention", "Detection", "", "Sev", "Occ"],
        ["No flow", "Wear", "Training", "Flow test", "6", "7", "2"],
        ["Noise", "Dirt", "Audit", "Listen", "2", "7", "2"],
    ]
    sheet = read(saved(tmp_path, rows, name))
    assert links(sheet) == {
        ("Wear", "No flow"),
        ("Wear", "Flow test"),
        ("Dirt", "Noise"),
        ("Dirt", "Listen"),
    }
    assert [cause.weight for cause in sheet.model.causes] == [1.5, 0.5]


@pytest.mark.parametrize("below", [True, False])
def test_another_table_in_the_file_is_rejected_with_its_header(tmp_path, below):
    other = [["Severity", "Cause", "Function", "Effect"], ["9", "Broken wire", "Sense", "No speed"]]
    sheet = read(saved(tmp_path, [*FMEA, *other] if below else [*other, [], *FMEA]))
    assert links(sheet) == links(read(saved(tmp_path, FMEA)))
    assert [row for row, _ in sheet.ledger.rejections] == ([5, 6] if below else [1, 2])
    assert all("another table starts" in why for _, why in sheet.ledger.rejections)


@pytest.mark.parametrize("spelling", ["{} (0.{})", "{} [0,{}]", "{} ({}0 %)"])
@pytest.mark.parametrize("flags", [{}, {"split": ["Symptoms"]}])
def test_chances_in_brackets_are_strengths(tmp_path, spelling, flags):
    cells = [[("drips", 8), ("hums", 2)], [("hums", 6)]]
    lists = [", ".join(spelling.format(*item) for item in cell) for cell in cells]
    path = saved(tmp_path, [["Cause", "Symptoms"], *zip(("Wear", "Dirt"), lists, strict=True)])
    assert {(k.cause, k.test): k.strength for k in read(path, **flags).model.links} == {
        ("Wear", "drips"): 0.8,
        ("Wear", "hums"): 0.2,
        ("Dirt", "hums"): 0.6,
    }


def test_a_remark_that_ran_over_into_the_next_row_is_no_cause(tmp_path):
    sheet = read(saved(tmp_path, "Symptom,Cause\nDrips,Valve leaks\n,(older models)\n"))
    assert links(sheet) == {("Valve leaks", "Drips")}
    assert "only a remark" in dict(sheet.ledger.rejections)[3]


def test_a_number_in_brackets_is_not_always_a_strength(tmp_path):
    text = "Symptom,Cause\nStalls at load (80%),Pump (1)\nHums,Pump (2)\nDrips,Seal\n"
    assert ("Pump (1)", "Stalls at load (80%)") in links(read(saved(tmp_path, text)))
    path = saved(tmp_path, "Symptom,Cause\nHums,Wear (0.7); Dirt (0.3)\n")
    with pytest.raises(Refusal, match=r"causes have chances in brackets.*--whole"):
        read(path)


@pytest.mark.parametrize(("heading", "code"), [("Alarm", "Oil low"), ("Fault", "E-101")])
def test_a_blank_alarm_code_is_no_alarm(tmp_path, heading, code):
    rows = [
        [heading, "Cause", "Check", "Remedy"],
        [code, "Leak", "Look", "Seal it"],
        ["", "", "", "Top up"],
        ["", "Worn belt", "Press it", ""],
        ["", "Dirt", "", ""],
    ]
    sheet = read(path := saved(tmp_path, rows))
    assert links(sheet) == {("Leak", code), ("Leak", "Look"), ("Worn belt", "Press it")}
    assert remedies(sheet)["Leak"] == ["Seal it", "Top up"]
    [(row, why)] = sheet.ledger.rejections
    assert row == 5 and "--as-above" in why
    assert {("Worn belt", code), ("Dirt", code)} < links(read(path, as_above=[heading]))


def test_a_plant_can_name_its_own_placeholders(tmp_path):
    sheet = read(saved(tmp_path, FMEA), placeholder=["visual check"])
    assert all(test.symptom for test in sheet.model.tests)


def test_a_table_without_obvious_columns_asks_for_them(tmp_path):
    path = saved(tmp_path, "What,Why\nNoise,Wear\n")
    with pytest.raises(Refusal, match="--symptom; its columns are 'What', 'Why'"):
        read(path)
    assert links(read(path, symptom="what", cause="WHY")) == {("Wear", "Noise")}


def test_a_damaged_sheet_is_read_or_refused_and_never_crashes(tmp_path):
    rng, path = random.Random(1), saved(tmp_path, FMEA)
    content = path.read_bytes()
    for _ in range(200):
        path.write_bytes(damaged(content, rng))
        with suppress(Refusal):
            assert read(path).model.links


@pytest.mark.realdata
def test_the_valve_fmeca_gives_the_pairs_that_a_plain_reading_finds(shared):
    path = shared / "data/knowledge/valve_fmeca.csv"
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter=";"))
    sheet = read(path)
    assert links(sheet) == {(row["Fault_Root_Cause"], row["Fault_Effect"]) for row in rows}
    assert (len(sheet.model.tests), len(sheet.model.causes), len(links(sheet))) == (7, 8, 11)
    assert {(c, r) for c, known in remedies(sheet).items() for r in known} == {
        (row["Fault_Root_Cause"], row["Corrective_Measure"]) for row in rows
    }


def plainly_split(cell):
    items = (" ".join(item.lower().split()).rstrip(".") for item in re.split("[,;]", cell))
    return [re.sub("^(and|or) ", "", item) for item in items if item]


@pytest.mark.realdata
def test_the_mining_fmea_keeps_each_part_to_its_own_causes_and_actions(shared):
    path = shared / "data/knowledge/mining_vehicle_fmea.csv"
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True)))[1:]
    # Counted without names: a part begins at each row that has any of the first three cells.
    part, effect, cause, pairs, actions = 0, "", "", set(), {}
    for number, row in enumerate(rows, 2):
        part += any(cell.strip() for cell in row[:3])
        effect, cause = row[4].strip() or effect, row[6].strip() or cause
        pairs |= {((part, c), e) for c in plainly_split(cause) for e in plainly_split(effect)}
        actions[number] = " ".join(row[11].split())
    sheet = read(path)
    symptoms = {test.name for test in sheet.model.tests if test.symptom}
    assert (len(rows), len(sheet.claims), sheet.ledger.rejections) == (330, 330, [])
    assert len(sheet.model.causes) == len({cause for cause, _ in pairs})
    assert {name.lower() for name in symptoms} == {effect for _, effect in pairs}
    assert sum(test in symptoms for _, test in links(sheet)) == len(pairs)
    assert all(remedy in actions[claim.row] for claim in sheet.claims for remedy in claim.remedies)
    assert not [t for t in sheet.model.tests if re.match("no current|investigated", t.name, re.I)]
    assert {"General wear and tear (Fuel Tank)", "General wear and tear (Injectors)"} <= set(
        remedies(sheet)
    )
