import pytest

from tests.support.drawn_pdfs import HEIGHT, cells, tables, texts

HEAD = [["Method", "Recall", "Loss"]]
BODY = [["Ridge", "81.1", "0.52"], ["Ours", "90.4", "-0.31"]]
READ = {"Ridge | Recall": "81.1", "Ridge | Loss": "0.52", "Ours | Recall": "90.4", "Ours | Loss": "-0.31"}


def test_a_table_has_its_caption_grid_notes_and_boxes(page):
    page.table(150, HEAD, BODY)
    page.text(72, 222, "Note: means of five runs.", size=8)
    document = page.read()
    (table,) = tables(document)
    assert (table.label, table.caption, table.notes) == ("Table 1", "Table 1: Outcomes.", "Note: means of five runs.")
    assert (table.grid, table.header_rows) == (tuple(map(tuple, HEAD + BODY)), 1)
    assert cells(document) == READ
    cell = table.cells[0]
    assert (cell.position, cell.page, cell.words[0].bbox) == ((1, 1), 1, cell.bbox)
    assert cell.bbox == pytest.approx((200 / 612, 182.5 / HEIGHT, 217.5 / 612, 192.2 / HEIGHT), abs=0.002)


@pytest.mark.parametrize(("x", "y"), [(150, 150), (150, 225), (40, 172)], ids=["above", "below", "margin"])
@pytest.mark.parametrize("ruled", [True, False])
def test_a_caption_may_stand_on_any_side(page, x, y, ruled):
    page.text(x, y, "Table 4: Outcomes.")
    if ruled:
        page.table(150, HEAD, BODY, caption=None, xs=(154, 250, 320))
    else:
        page.rows(172, HEAD + BODY, xs=(154, 250, 320))
    document = page.read()
    assert (cells(document), tables(document)[0].label, document.gaps) == (READ, "Table 4", ())


def test_spanning_headers_with_no_rule_under_them(page):
    page.table(
        150, [[], ["Method", "P", "R", "P", "R"]], [["Ours", "1.1", "2.2", "3.3", "4.4"]], xs=(76, 180, 230, 280, 330)
    )
    page.text(210, 172, "Seen", centred=True)
    page.text(310, 172, "Unseen", centred=True)
    assert cells(page.read()) == {
        "Ours | Seen / P": "1.1",
        "Ours | Seen / R": "2.2",
        "Ours | Unseen / P": "3.3",
        "Ours | Unseen / R": "4.4",
    }


def test_wrapped_headers_and_labels_are_one_text(page):
    body = [["Time spent in", "1.5", "2.5"], ["the clinic"], ["Age", "3.5", "4.5"]]
    page.table(150, [["", "Usual", "New"], ["Outcome", "care", "treatment"]], body)
    assert cells(page.read()) == {
        "Time spent in the clinic | Usual care": "1.5",
        "Time spent in the clinic | New treatment": "2.5",
        "Age | Usual care": "3.5",
        "Age | New treatment": "4.5",
    }


def test_a_section_ends_with_its_indent(page):
    page.table(150, [["", "Count"]], [["Sex"], ["  Female", "12"], ["  Male", "14"], ["Smokers", "7"]])
    assert cells(page.read()) == {"Sex / Female | Count": "12", "Sex / Male | Count": "14", "Smokers | Count": "7"}


def test_numeric_labels_are_headers_and_blanks_repeat_them(page):
    body = [["10", "1", "0.51"], ["", "5", "0.62"], ["20", "1", "0.73"], ["", "5", "0.84"]]
    page.table(150, [["N", "k", "Score"]], body)
    assert list(cells(page.read())) == ["10 / 1 | Score", "10 / 5 | Score", "20 / 1 | Score", "20 / 5 | Score"]


def test_a_spread_joins_its_value_from_the_next_line_or_column(page):
    page.table(150, [["", "(1)", "(2)"]], [["Age", "0.12", "0.34"], ["", "(0.01)", "(0.02)"]])
    body = [["Ours", "90.4", "±", "0.3"], ["Ridge", "81.1", "±", "1.2"]]
    page.table(300, [["Method", "Recall"]], body, caption="Table 2: More.", xs=(76, 200, 230, 250))
    assert cells(page.read()) == {
        "Age | (1)": "0.12 (0.01)",
        "Age | (2)": "0.34 (0.02)",
        "Ours | Recall": "90.4 ± 0.3",
        "Ridge | Recall": "81.1 ± 1.2",
    }


def test_tables_side_by_side_keep_their_own_captions(page):
    page.table(150, HEAD, BODY, xs=(76, 150, 210), right=260)
    page.table(
        150, [["Site", "Size"]], [["North", "12"], ["South", "15"]], caption="Table 2: Sites.", xs=(300, 380), right=430
    )
    found = {table.label: [cell.text for cell in table.cells] for table in tables(page.read())}
    assert found == {"Table 1": ["81.1", "0.52", "90.4", "-0.31"], "Table 2": ["12", "15"]}


def test_a_new_header_in_the_body_starts_a_sub_table(page):
    page.table(150, HEAD, BODY)
    page.table(200, [["Method", "Time", "Memory"]], [["Ours", "12.5", "64.0"]], caption=None)
    document = page.read()
    assert cells(document) == READ | {"Ours | Time": "12.5", "Ours | Memory": "64.0"}
    assert [table.label for table in tables(document)] == ["Table 1", "Table 1"]


@pytest.mark.parametrize("repeated", [True, False])
def test_headers_and_groups_carry_over_a_page_break(page, repeated):
    head = [["Site", "Week", "Score"]]
    page.table(640, head, [["North", "First", "1.5"], ["", "Last", "2.5"], ["South", "First", "3.5"]])
    page.next_page()
    rest = [["", "Last", "4.5"], ["West", "First", "5.5"], ["", "Last", "6.5"]]
    if repeated:
        page.table(80, head, rest, caption="Table 1 (continued)")
    else:
        page.rows(100, rest)
    document = page.read()
    assert cells(document)["South / Last | Score"] == "4.5"
    assert [(table.label, table.caption) for table in tables(document)] == [("Table 1", "Table 1: Outcomes.")] * 2


def test_a_sideways_table_on_an_upright_page(page):
    page.prose(130, 6)
    page.canvas.translate(900, 0)
    page.canvas.rotate(90)
    page.table(150, HEAD, BODY)
    document = page.read()
    assert cells(document) == READ
    x0, y0, x1, y1 = tables(document)[0].cells[0].bbox
    assert (y1 - y0) * HEIGHT > (x1 - x0) * 612


def test_a_table_with_no_caption_is_read_but_a_listing_is_not(page):
    page.table(150, HEAD, BODY, caption=None)
    page.prose(260)
    page.rows(320, [["name", "low", "high"], *[["x", "1", "2"]] * 4], font="Courier")
    document = page.read()
    assert (cells(document), tables(document)[0].label) == (READ, None)
    assert texts(document, "code")


def test_a_header_left_alone_at_the_foot_of_a_page(page):
    page.text(72, 690, "Table 1: Outcomes.")
    page.rows(712, HEAD)
    page.next_page()
    page.rows(80, BODY)
    document = page.read()
    assert (cells(document), tables(document)[0].label, document.gaps) == (READ, "Table 1", ())


def test_a_table_with_no_caption_may_describe_its_rows_in_most_of_its_columns(page):
    names = ["Height", "Width", "Vigour", "Colour", "Shape", "Weight"]
    body = [[name, "Ordinal", "Field", "Spring", "Rated", "310", f"0.{n}15"] for n, name in enumerate(names, 1)]
    head = [["Trait", "Type", "Site", "Season", "Source", "N", "Share"]]
    page.table(200, head, body, caption="", xs=range(76, 480, 60), right=480)
    assert cells(page.read())["Colour / Ordinal | Share"] == "0.415"


def test_a_table_with_no_caption_may_number_its_models(page):
    body = [["Age", "0.61", "0.58"], ["Tenure", "0.42", "0.47"], ["Income", "1.35", "1.29"]]
    page.table(200, [["", "(1)", "(2)"]], body, caption="")
    assert cells(page.read())["Tenure | (2)"] == "0.47"


def test_a_numbered_list_of_answers_is_no_table(page):
    answers = ["-3 would never vote for it", "-2", "-1", "0", "+1", "+2", "+3"]
    page.rows(200, [[f"({number})", text] for number, text in enumerate(answers, 1)], xs=(76, 100))
    assert not tables(page.read())


def test_a_caption_needs_no_mark_before_a_title_with_a_capital(page):
    page.text(72, 160, "Table 4 Summary of stream lengths by region")
    page.table(200, [["Region", "Length", "Share"]], [["North", "815", "0.4"], ["South", "335", "0.2"]], caption="")
    assert [table.label for table in tables(page.read())] == ["Table 4"]


def test_a_sentence_about_a_panel_is_no_caption(page):
    page.text(72, 160, "Table 4 Panel A shows that streams are longer in the north.")
    assert page.read().gaps == ()


def test_a_first_row_of_results_does_not_number_the_columns(page):
    body = [["Forest", "0.95", "0.86"], ["Boost", "0.96", "0.87"], ["Ridge", "0.71", "0.66"]]
    page.table(200, [["Linear", "0.81", "0.77"]], body, caption="")
    assert not any("0.81" in cell.column for table in tables(page.read()) for cell in table.cells)
