"""A workbook gives what its sheets show."""

import openpyxl
import pytest
import xlsxwriter

from citeark_engine.checking import check_paper
from tests.support.documents import brief


def book_of(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Table S1"
    for row in rows:
        book.active.append(row)
    return book


def read(book, folder):
    book.save(folder / "tables.xlsx")
    inventory = check_paper(folder / "tables.xlsx")
    assert inventory.gaps == ()
    return [(each.table, *each.row, *each.column, brief(each)) for each in inventory.measurements]


@pytest.mark.parametrize(
    ("stored", "form", "shown"),
    [
        (1, "0.00", "1.00"),
        (0.125, "0.00", "0.13"),
        (-1234.56, "#,##0.0_);(#,##0.0)", "-1234.6"),
        (0.8214, "0.0%", "82.1 %"),
        (1.25e-5, "0.0E+00", "1.3e-5"),
        (0, "0.00E+00", "0.00"),
        (123456, "##0.0E+0", "123456"),
        (0.1234, "+0.0%;-0.0%", "12.3 %"),
        (-0.1234, r"#.0%_);[Red]\(#.0%\)", "-12.3 %"),
        (0.123, "0.0#%", "12.3 %"),
        (12.34, '0.0"%"', "12.3 %"),
        (-1.234, "0;-0.00", "-1.23"),
        (1234567, "#,##0,", "1235"),
        (0.0456, '[<0.001]"<0.001";0.000', "0.0456"),
        (1.25e-5, "0.000", "1.25e-5"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(tmp_path, stored, form, shown):
    book = book_of([], [None, "Model", "Score"], [None, "Forest", stored])
    book.active["C3"].number_format = form
    assert read(book, tmp_path) == [("Table S1", "Forest", "Score", shown)]


def test_rows_after_an_empty_one_keep_their_header_unless_they_bring_another(tmp_path):
    book = book_of(["Model", "F1"], [], ["A", 0.5], [], ["B", 0.6], [], ["Site", 2020], ["North", 0.7])
    assert read(book, tmp_path) == [
        ("Table S1", "A", "F1", "0.5"),
        ("Table S1", "B", "F1", "0.6"),
        ("Table S1", "North", "2020", "0.7"),
    ]


def test_tables_side_by_side_keep_their_own_rows_and_a_hidden_sheet_is_left_out(tmp_path):
    book = book_of(["Model", "F1", None, "Site", "Rate"], ["A", 0.5, None, "North", 0.7])
    old = book.copy_worksheet(book.active)
    old.sheet_state = "hidden"
    assert [each[1:] for each in read(book, tmp_path)] == [("A", "F1", "0.5"), ("North", "Rate", "0.7")]


def test_raised_and_struck_parts_of_a_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "tables.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Model", "Score", "Size"])
        sheet.write("A2", "Forest")
        sheet.write_rich_string("B2", "12.5", book.add_format({"font_script": 1}), "14")
        sheet.write_rich_string("C2", book.add_format({"font_strikeout": True}), "61", "58")
    assert [each.value for each in check_paper(tmp_path / "tables.xlsx").measurements] == ["12.5", "58"]


def test_a_line_break_as_windows_writes_it(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "tables.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Model", "Mean\r\nscore"])
        sheet.write_row("A2", ["Forest", "1.5\r\n(0.2)"])
    (found,) = check_paper(tmp_path / "tables.xlsx").measurements
    assert (found.column, found.value) == (("Mean score",), "1.5")
