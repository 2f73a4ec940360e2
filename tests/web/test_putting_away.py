from faultbook.commands.breakdowns import MarkDown


def test_a_stray_machine_leaves_the_board_and_comes_back(press, visit, book):
    book.run("press", MarkDown(machine="TEST"))
    page = visit("/types/press/machines").follow("Edit TEST").press("Put away")
    assert "TEST" in visit("/").text
    page = page.press("Put it away")
    assert "TEST" not in visit("/").text
    page.press("Bring back: TEST")
    assert "TEST" in visit("/").text


def test_a_stray_type_leaves_the_board_and_an_expert_finds_it_again(press, visit, book):
    book.run("trial", MarkDown(machine="TEST"))
    visit("/types/trial/machines").press("Put this type away")
    assert "TEST" not in visit("/").text
    visit("/types").follow("trial").press("Bring this type back")
    assert "TEST" in visit("/").text
