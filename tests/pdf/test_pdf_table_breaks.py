"""Tables that go on over a page break."""

import pytest

from tests.support.drawn_pdfs import cells, tables

HEAD = [["Group", "Loss", "Time"]]


def start(page, body, *, head=HEAD, **options):
    page.table(640, head, body, **options)
    page.next_page()


@pytest.mark.parametrize("margin", [0, 30])
@pytest.mark.parametrize("has_header", [True, False])
def test_levels_of_sections_go_on_under_their_outer_title(page, margin, has_header):
    start(page, [["Adults"], ["  Men"], ["    Urban", "0.61", "12.5"], ["    Rural", "0.42", "19.3"]])
    rest = [["    Remote", "0.35", "11.8"], ["  Women"], ["    Urban", "0.77", "14.1"], ["Total", "0.58", "21.9"]]
    page.table(60, HEAD * has_header, rest, caption="", xs=[x + margin for x in (76, 200, 270)], right=400 + margin)
    found = cells(page.read())
    assert found["Adults / Men / Remote | Loss"] == "0.35"
    assert (found["Adults / Women / Urban | Loss"], found["Total | Time"]) == ("0.77", "21.9")


def test_each_cell_keeps_its_own_page_and_place(page):
    start(page, [["Base", "0.61", "12.5"], ["Ours", "0.42", "19.3"]])
    page.table(60, HEAD, [["Wide", "0.77", "14.1"], ["Deep", "0.58", "21.9"]], caption="", xs=(106, 230, 300))
    first, second = (table.cells[0] for table in tables(page.read()))
    assert (first.text, first.page, second.text, second.page) == ("0.61", 1, "0.77", 2)
    assert (first.bbox[0] * 612, first.bbox[3] * 792) == pytest.approx((200, 682), abs=1)
    assert (second.bbox[0] * 612, second.bbox[3] * 792) == pytest.approx((230, 102), abs=1)


def test_a_column_that_is_empty_on_the_next_page_does_not_end_the_section(page):
    head = [["Group", "Loss", "Time", "Size"]]
    start(page, [["Adults"], ["  Men", "0.61", "12.5", "40"], ["  Women", "0.42", "19.3", "55"]], head=head)
    page.table(60, head, [["  Others", "0.77", "", "31"], ["  Unknown", "0.58", "", "12"]], caption="")
    assert cells(page.read())["Adults / Others | Size"] == "31"


def test_a_part_with_other_widths_still_takes_the_header(page):
    start(page, [["Base", "0.61", "12.5"], ["Ours", "0.42", "19.3"]])
    page.table(60, [], [["Wide", "0.77", "14.1"], ["Deep", "0.58", "21.9"]], caption="", xs=(76, 150, 330))
    assert cells(page.read())["Deep | Time"] == "21.9"
