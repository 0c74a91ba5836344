"""Groups of rows and of columns, and which columns name the rows."""

import pytest

from tests.support.drawn_pdfs import HEIGHT, Drawn, cells, tables

FIVE = (76, 180, 230, 290, 340)


def test_a_row_with_only_a_p_value_heads_the_rows_that_it_tests(page):
    body = [
        ["Sex", "", "", "0.378"],
        ["Male", "159", "108"],
        ["Female", "267", "177"],
        ["Age", "42.0", "38.0", "0.241"],
    ]
    page.table(150, [["Variable", "Train", "Test", "p"]], body)
    found = cells(page.read())
    assert (found["Sex | p"], found["Sex / Female | Test"], found["Age | Train"]) == ("0.378", "177", "42.0")


def test_the_body_may_rename_the_groups_of_columns(page):
    head = [["", "Death", "", "Stroke"], ["Model", "HR", "p", "HR", "p"]]
    rows = [["Crude", "4.18", "0.01", "6.30", "0.02"], ["Full", "2.96", "0.03", "4.52", "0.04"]]
    page.table(150, head, [*rows, ["", "Sepsis", "", "Relapse"], ["Crude", "3.05", "0.05", "1.66", "0.06"]], xs=FIVE)
    found = cells(page.read())
    assert (found["Crude | Stroke / HR"], found["Crude | Relapse / HR"]) == ("6.30", "1.66")


def test_a_second_header_stands_under_the_groups_of_the_first(page):
    head = [["", "Cases", "", "Others"], ["", "M", "SD", "M", "SD"]]
    body = [["Age", "17.5", "3.41", "18.9", "4.01"], ["", "Count", "Share", "Count", "Share"]]
    page.table(
        150, head, [*body, ["Men", "65", "27.2", "227", "45.2"], ["Women", "159", "66.5", "267", "53.2"]], xs=FIVE
    )
    page.rule(208)
    page.rule(222)
    assert cells(page.read())["Men | Others / Count"] == "227"


def test_spanning_headers_may_stand_over_the_first_rule(page):
    page.text(215, 156, "Recall", centred=True)
    page.text(325, 156, "Rank", centred=True)
    body = [["Base", "0.06", "0.19", "0.26", "0.97"], ["Ours", "0.75", "4.09", "1.01", "4.00"]]
    page.table(150, [["Model", "Top", "All", "Top", "All"]], body, caption="", xs=FIVE)
    page.text(72, 230, "Table 1: Outcomes.")
    assert cells(page.read())["Ours | Rank / Top"] == "1.01"


def test_a_spanning_header_beside_single_ones_takes_all_that_are_under_it(page):
    head = [["Term", "B", "95% CI"], ["", "", "Lower", "Upper"]]
    page.table(150, head, [["Age", "0.21", "0.11", "0.31"], ["Sex", "0.45", "0.30", "0.60"]])
    assert cells(page.read())["Sex | 95% CI / Upper"] == "0.60"


def test_panels_are_named_by_the_header_over_their_labels(page):
    body = [["Young", "101", "25.7"], ["Missing", "3", "0.8"], ["Housing", "Count", "Share"], ["Missing", "58", "14.8"]]
    page.table(150, [["Age", "Count", "Share"]], [*body, ["Rented", "234", "59.5"]])
    found = cells(page.read())
    assert (found["Age / Missing | Count"], found["Housing / Missing | Count"]) == ("3", "58")


def test_a_header_of_numbers_may_come_again(page):
    body = [["Base", "54.6", "76.8", "89.6"], ["Ours", "71.0", "81.0", "85.1"], ["Size", "2", "6", "30"]]
    page.table(
        150, [["Size", "1", "3", "12"]], [*body, ["Base", "12.5", "30.9", "69.5"], ["Ours", "27.3", "35.6", "59.8"]]
    )
    page.rule(222)
    found = cells(page.read())
    assert (found["Base | 12"], found["Base | 30"], len(found)) == ("89.6", "69.5", 12)


def test_a_title_in_bold_stands_over_those_that_are_not(page):
    body = [
        [""],
        ["Belief"],
        ["  Now", "83.3"],
        ["  Later", "7.2"],
        ["Cause"],
        ["  Human", "94.7"],
        ["  Nature", "5.3"],
    ]
    page.table(150, [["Item", "Share"]], body)
    page.text(76, 190, "Cognitive", font="Times-Bold")
    assert cells(page.read())["Cognitive / Cause / Human | Share"] == "94.7"


def test_bands_of_age_among_words_are_labels(page):
    body = [["Sex", "male", "95.1"], ["", "female", "94.7"], ["Age", "0 - 50", "95.2"]]
    body += [["", band, f"93.{digit}"] for digit, band in enumerate(("50 - 60", "60 - 70", "70 - 80", "> 80"))]
    page.table(150, [["Attribute", "Group", "Dice"]], body)
    assert cells(page.read())["Age / 50 - 60 | Dice"] == "93.0"


def test_switches_that_together_tell_rows_apart_are_labels(page):
    body = [["1", "0", "0", "23.18"], ["1", "1", "0", "24.46"], ["1", "1", "1", "24.15"], ["0", "1", "1", "24.24"]]
    page.table(150, [["Text", "Graph", "Codes", "F1"]], body)
    assert cells(page.read()) == {f"{' / '.join(row[:3])} | F1": row[3] for row in body}


def test_a_value_with_a_grade_in_brackets_is_no_label(page):
    body = [["Rabies", "16 (high)", "1"], ["Anthrax", "9 (medium)", "2"], ["Mange", "1 (negligible)", "3"]]
    page.table(150, [["Hazard", "Risk", "Rank"]], body)
    assert cells(page.read())["Anthrax | Risk"] == "9 (medium)"


def test_a_column_of_ranges_is_not_joined_to_values_that_have_their_own(page):
    body = [["Media", "9 (8–12)", "(3–15)"], ["Feelings", "19 (15–23)", "(6–30)"]]
    page.table(150, [["Scale", "Median (IQR)", "(Min–Max)"]], body)
    assert cells(page.read())["Feelings | (Min–Max)"] == "(6–30)"


def test_a_table_with_no_rules_keeps_out_of_the_other_column(tmp_path):
    page = Drawn(tmp_path / "paper.pdf")
    line = "and so the line goes on in the same way as before it"
    page.lines(72, 100, [line] * 8)
    page.lines(320, 100, [line] * 6)
    page.text(320, 190, "Table 1: Files.")
    page.lines(
        72,
        210,
        ["Imaging, Lecture Notes In Computer Science 142,", "Pages 142–153, Cham. Springer International Press"] * 2,
    )
    for step, row in enumerate([["Method", "Files"], ["Frames", "547"], ["Cycles", "151"], ["Shapes", "139"]]):
        page.rows(210 + 12 * step, [row], xs=(330, 420))
    assert cells(page.read()) == {"Frames | Files": "547", "Cycles | Files": "151", "Shapes | Files": "139"}


def test_a_header_close_under_its_caption_is_not_part_of_it(page):
    page.text(90, 150, "Table 1: Ablations on the ward's records")
    page.rows(162, [["Ablation Experiment", "RMSE", "Silhouette"]], xs=(90, 186, 226))
    page.rows(
        178, [["Block", "5.58", "0.120"], ["Grid", "7.59", "0.137"], ["None", "5.41", "0.401"]], xs=(90, 186, 226)
    )
    page.rule(166, 86, 290)
    page.rule(212, 86, 290)
    assert cells(page.read())["Block | RMSE"] == "5.58"


def test_a_group_may_fill_the_whole_of_the_next_page(page):
    head = [["Pathway", "Gene", "Reads", "Share"]]
    page.table(
        640, head, [["Early", "DXS", "83.5", "1.81"], ["", "DXR", "77.2", "2.92"], ["Late", "FOLK", "9.5", "3.3"]]
    )
    page.next_page()
    rest = [["", "ICMT", "12.9", "4.14"], ["", "PCME", "18.1", "5.25"], ["", "CHLP", "14.6", "6.36"]]
    page.table(60, head, rest, caption="Table 1: Continued.")
    assert cells(page.read())["Late / PCME | Reads"] == "18.1"


def test_years_over_the_numbers_of_models_are_header(page):
    page.text(72, 150, "Table 1: Outcomes.")
    page.rule(160)
    head = [["", "All", "Day", "Day"], ["", "2010", "2010", "2006"], ["", "(1)", "(2)", "(3)"]]
    page.rows(172, [*head, ["Match", "1.047", "1.038", "0.881"], ["Win", "1.596", "1.297", "1.916"]])
    page.rule(234)
    assert tables(page.read())[0].cells[-1].column[-1].endswith("(3)")


def test_the_same_settings_under_each_group_are_header_whatever_heads_the_labels(page):
    xs = (76, 130, 200, 250, 320, 370)
    body = [["Ohio", "Maths", "2.71", "3.08", "2.84", "3.50"], ["Utah", "Reading", "2.93", "3.87", "3.68", "4.08"]]
    page.table(150, [["State", "Test", "Year one", "", "Year two"]], [["", "", "5", "25", "5", "25"], *body], xs=xs)
    assert cells(page.read())["Utah / Reading | Year two / 25"] == "4.08"


def test_a_list_of_tables_at_the_foot_of_a_page_gives_no_caption(page):
    page.lines(72, 690, ["Table S1", "", "Table S2"])
    page.next_page()
    page.table(70, [["Model", "Dev", "Test"]], [["Forest", "82.1", "0.81"], ["Linear", "71.4", "0.70"]], caption="")
    assert [table.label for table in tables(page.read())] == [None]


def test_a_gap_in_all_rules_parts_no_table_whose_rows_are_drawn_whole(page):
    page.text(72, 150, "Table 1: Outcomes.")
    xs = (76, 170, 220, 330, 380)
    body = [["Acre", "72.6", "74.7", "65.6", "68.0"], ["Bahia", "73.3", "76.7", "68.4", "70.4"]]
    body += [["Piaui", "71.4", "75.4", "65.4", "69.1"]]
    page.rows(172, [["", "Females", "", "Males"], ["State", "2000", "2007", "2000", "2007"], *body], xs)
    for y in (160, 190, 234):
        page.rule(y, 72, 260)
        page.rule(y, 320, 420)
    assert cells(page.read())["Bahia | Males / 2007"] == "70.4"


def test_a_second_panel_of_two_columns_has_its_own_number_and_names(page):
    page.text(72, 150, "Table 1: Outcomes.")
    for top, number, names, tens in ((160, "(1)", ("Urban", "Rural"), 1), (226, "(2)", ("Young", "Old"), 2)):
        page.rule(top, 72, 312)
        page.text(245, top + 12, number, centred=True)
        page.rows(top + 26, [["", *names]])
        page.rule(top + 31, 72, 312)
        page.rows(top + 44, [["Effect", f"0.{tens}1", f"0.{tens}2"], ["Size", f"0.{tens}3", f"0.{tens}4"]])
    page.rule(292, 72, 312)
    found = cells(page.read())
    assert (found["Size | (1) / Rural"], found["Effect | (2) / Young"], len(found)) == ("0.14", "0.21", 8)


def test_a_row_that_goes_on_under_its_label_again_heads_no_others(page):
    first, again = ["10", "48.1", "Recoded", "Slip"], ["10", "", "Rounded"]
    rest = [["15", "92.3", "Merged", "Slip"], ["16", "77.0", "Dropped", "Choice"]]
    page.table(150, [["Team", "Exact", "Cause", "Kind"]], [first, [], again, [], *rest])
    assert cells(page.read())["15 | Exact"] == "92.3"


def test_turned_headers_of_two_lines_are_whole(page):
    names = [
        ["Exact", "Replication, Raw"],
        ["Directional", "Reproduction"],
        ["Replication", "Error, Trimmed"],
        ["Stata"],
        ["Skill"],
    ]
    xs = (76, 150, 178, 206, 234, 262)
    body = [[name, *(f"0.{tens}{ones}" for ones in range(5))] for tens, name in ((3, "Age"), (4, "Skill"))]
    page.table(150, [*[[]] * 5, ["Variable"]], body, xs=xs, right=290)
    for x, lines in zip(xs[1:], names, strict=True):
        for index, line in enumerate(lines):
            page.canvas.saveState()
            page.canvas.translate(x + 5 + 13 * index, HEIGHT - 244)
            page.canvas.rotate(90)
            page.canvas.drawString(0, 0, line)
            page.canvas.restoreState()
    assert list(cells(page.read()))[:5] == [f"Age | {' '.join(lines)}" for lines in names]


def test_tall_names_under_one_spanning_header_are_header(page):
    page.text(72, 150, "Table 1: Outcomes.")
    page.text(280, 172, "Sub-groups")
    page.text(76, 208, "Trait")
    page.lines(200, 202, ["Overall", "N = 8,803"])
    page.lines(270, 196, ["Aged 65", "or more", "N = 2,506"])
    page.lines(340, 190, ["Diabetes,", "CKD, or", "old age", "N = 4,252"])
    for y, row in ((246, ["Age", "56.7", "70.6", "64.0"]), (264, ["Male", "48.2", "46.7", "48.1"])):
        page.rows(y, [row])
    for y in (160, 178, 234, 252, 270):
        page.rule(y)
    assert cells(page.read())["Male | Sub-groups / Aged 65 or more N = 2,506"] == "46.7"


def test_rules_around_some_columns_leave_none_of_the_others_out(page):
    page.text(72, 150, "Table 1: Outcomes.")
    body = [[name, *(f"{tens}.{ones}" for ones in range(4))] for tens, name in enumerate(("Lee", "Roy", "Kim", "Ali"))]
    page.rows(174, [["Study", "Age", "Sex", "Dose", "Total"], *body], (76, 300, 340, 380, 420))
    for y in (163, 178, 234):
        page.rule(y, 335, 405)
    assert (cells(document := page.read())["Kim | Total"], len(cells(document))) == ("2.3", 16)


@pytest.mark.parametrize("page_turn", [0, 90])
@pytest.mark.parametrize("angle", [45, 70])
def test_slanted_headers_are_words(page, angle, page_turn):
    page.next_page()
    page.canvas.translate(900 * bool(page_turn), 0)
    page.canvas.rotate(page_turn)
    names = ["Disbelief", "Low Security", "Education"]
    page.table(150, [[]] * 5, [["Age", "1.00", "0.75", "0.12"], ["Size", "0.75", "1.00", "0.31"]])
    for x, name in zip((206, 276, 346), names, strict=True):
        page.canvas.saveState()
        page.canvas.translate(x, HEIGHT - 228)
        page.canvas.rotate(angle)
        page.canvas.drawString(0, 0, name)
        page.canvas.restoreState()
    assert list(cells(page.read()))[:3] == [f"Age | {name}" for name in names]


def test_a_first_row_with_two_labels_and_no_estimate_is_no_header(page):
    page.text(72, 150, "Table 1: Outcomes.")
    rows = [["Trait", "Level", "OR", "p"], ["Index", "Low", "Reference"], ["", "Mid", "1.14", "0.128"]]
    page.rows(172, [*rows, ["", "High", "1.66", "0.004"], ["Sex", "Male", "0.97", "0.552"]])
    assert cells(page.read())["Index / Mid | OR"] == "1.14"


@pytest.mark.parametrize("is_table", [False, True])
def test_a_page_that_is_drawn_line_by_line_keeps_its_other_column_out_of_a_table(page, is_table):
    sentence = "the conditions under the same protocol and report it for"
    page.text(72, 150, "Table 1: Outcomes.")
    page.text(320, 150, "Table 2: Times." if is_table else sentence)
    for index, name in enumerate(("Model", "Lee", "Roy", "Kim", "Ali", "Wu")):
        own = [name, f"7{index}.1", f"8{index}.3"] if index else [name, "Dev", "Test"]
        other = [f"{name}ton", f"1{index}.5", f"2{index}.5"] if index else ["Site", "Mean", "Most"]
        page.rows(174 + 14 * index, [own + (other if is_table else [sentence])], (76, 170, 240, 320, 420, 490))
    for y in (163, 178, 250):
        for left in (72, 318)[: 1 + is_table]:
            page.rule(y, left, left + 218)
    for index in range(25):
        page.rows(280 + 12 * index, [[sentence] * 2], (72, 320))
    assert [len(table.cells) for table in tables(page.read())] == [10] * (1 + is_table)
