"""Alarms and tags on the floor."""

import pytest

from tests.alarms.lathe import Lathe


@pytest.fixture
def board(book, visit):
    lathe = Lathe(book)
    lathe.learn_two_faults()
    lathe.down(["W1", "<b>", "E2"], "L-7", readings={f"Tag {n}": n for n in range(300)})
    return visit("/")


def test_the_board_shows_the_alarms_and_one_tap_gives_advice(board):
    assert "Alarm E2 Alarm W1, and 1 more" in board.text
    screen = board.press("Start on L-7")
    assert "Filter" in screen.text and "E2 W1 <b> 3 alarms and 300 tags in all" in screen.text
    assert board.press("Start on L-7").path == screen.path


def test_an_alarm_is_set_aside_and_counted_again(board):
    screen = board.press("Start on L-7")
    aside = screen.press("Set aside E2")
    assert "E2 set aside" in aside.text
    assert screen.press("Set aside E2").status == 200
    assert "set aside" not in aside.press("Count E2 again").text


def test_the_sheet_finds_a_tag_among_many_and_sets_all_aside(board):
    sheet = board.press("Start on L-7").follow("3 alarms")
    assert "Tag 299" not in sheet.text
    assert "Tag 299 is 299" in sheet.press("Find", find="tag 299").text
    assert "in all, set aside" in sheet.press("Set it all aside").text
