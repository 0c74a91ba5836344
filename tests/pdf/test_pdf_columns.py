"""Where a header ends, what the file's order says of its cells, and columns that touch or are empty."""

from tests.support.drawn_pdfs import cells, tables

XS = (76, 170, 240, 310, 380)
BODY = [["Lau", "156", "27.8", "3.15", "0.42"], ["Avan", "883", "16.1", "2.75", "0.37"]]


def frame(page, under_header, bottom, right=440):
    page.text(72, 150, "Table 1: Outcomes.")
    for y in (160, under_header, bottom):
        if y:
            page.rule(y, 72, right)


def test_cells_that_span_two_rows_show_that_their_neighbour_spans_columns(page):
    frame(page, 192, 226)
    page.text(76, 179, "Study")
    page.text(170, 179, "Size")
    page.text(330, 172, "Diet against fasting", centred=True)
    page.rows(185, [["", "", "Gain", "Loss", "Rest"]], XS)
    page.rows(204, BODY, XS)
    assert list(cells(page.read()))[:4] == ["Lau | Size"] + [
        f"Lau | Diet against fasting / {name}" for name in ("Gain", "Loss", "Rest")
    ]


def test_the_last_line_of_a_wrapped_header_does_not_take_the_rule_under_its_neighbours(page):
    frame(page, 208, 242)
    page.text(76, 172, "Study")
    page.text(214, 172, "Control", centred=True)
    for y, text in ((172, "Mask and Hygiene"), (184, "Group")):
        page.text(354, y, text, centred=True)
    page.rule(189, 165, 420)
    page.rows(201, [["", "Count", "Rate", "Count", "Rate"]], XS)
    page.rows(220, BODY, XS)
    found = cells(page.read())
    assert (found["Lau | Control / Rate"], found["Lau | Mask and Hygiene Group / Rate"]) == ("27.8", "0.42")


def test_a_header_with_no_rule_ends_where_its_cells_do(page):
    frame(page, None, 240)
    page.lines(170, 172, ["Cost in", "2014 USD", "per head"])
    page.lines(240, 172, ["Gain in", "2015 USD"])
    page.rows(216, [row[:3] for row in BODY], XS)
    assert cells(page.read())["Avan | Cost in 2014 USD per head"] == "883"


def test_the_first_line_of_a_tall_first_row_is_not_header(page):
    frame(page, 178, 240)
    page.rows(172, [["Study", "Group", "Dose", "Size"]], XS)
    page.text(76, 196, "Lau")
    page.lines(170, 190, ["Healthy", "adults"])
    page.lines(240, 190, ["Twice", "daily"])
    page.text(310, 196, "156")
    page.rows(218, [["Avan", "Children", "Once", "883"], ["Berg", "Infants", "Never", "412"]], XS)
    assert tables(page.read())[0].grid[0] == ("Study", "Group", "Dose", "Size")


def test_a_row_of_words_among_ruled_rows_is_no_header(page):
    rows = [[f"Site {name}", f"{40 + i}", f"{70 - i}"] for i, name in enumerate("ABCDEFGH")]
    rows[5][1:] = ["Not available", "Not available"]
    frame(page, 238, None)
    page.text(76, 172, "Place")
    page.lines(170, 172, ["First", "dose", "given to", "those", "aged", "one"])
    page.lines(240, 178, ["Second", "dose", "given", "in good", "time"])
    page.rows(249, rows, XS)
    for index in range(len(rows)):
        page.rule(253 + 14 * index, 72, 440)
    assert cells(page.read())["Site H | Second dose given in good time"] == "63"


def test_sizes_beside_each_section_are_no_header(page):
    body = [["Age", "(n = 25)", "(n = 33)"], [" Young", "4.3", "9.1"], [" Old", "1.7", "2.3"]]
    body += [["Work", "(n = 25)", "(n = 33)"], [" Nurse", "3.2", "2.8"], [" Other", "1.8", "6.1"]]
    page.table(150, [["Trait", "Cases", "Controls"]], body)
    assert [name.split(" | ")[1] for name, text in cells(page.read()).items() if text in ("9.1", "6.1")] == [
        "Controls"
    ] * 2


def test_names_under_a_ruled_off_row_of_groups_are_header(page):
    page.table(150, [["Oil", "", "Standard"]], [["Dose", "Gain", "Dose", "Loss"], *[row[1:] for row in BODY]])
    assert tables(page.read())[0].cells[-1].column == ("Standard", "Loss")


def test_a_word_over_the_numbers_of_models_spans_them(page):
    frame(page, 206, 240, 360)
    page.text(248, 172, "Dependent variable:", centred=True)
    page.rule(176, 160, 360)
    page.text(248, 187, "Remittances", centred=True)
    page.rows(201, [["", "(1)", "(2)", "(3)"]], (76, 172, 242, 312))
    page.rows(218, [row[:4] for row in BODY], XS)
    assert cells(page.read())["Lau | Dependent variable: / Remittances / (3)"] == "3.15"


def test_values_that_touch_are_parted_by_their_columns(page):
    xs = (76, 150, 182, 214)
    body = [["Age", "1.20*", "3.40*", "5.60*"], ["Size", "2.10*", "4.30*", "6.50*"], ["Wage"], []]
    page.table(150, [["Term", "Low", "Mid", "Top"]], body, xs=xs)
    page.rows(218, [["", "-17.30*-15.17*-27.53*"]], (76, 147))
    page.rows(232, [["Household_incomes9.45", "", "8.25", "7.75"]], xs)
    found = cells(page.read())
    assert [found[f"Wage | {name}"] for name in ("Low", "Mid", "Top")] == ["-17.30*", "-15.17*", "-27.53*"]
    assert found["Household_incomes | Low"] == "9.45"


def test_a_column_of_stars_keeps_its_own_header(page):
    body = [["Lau", "1.56", "2.78", "***"], ["Avan", "8.83", "1.61", "**"], ["Berg", "4.12", "3.35", "*"]]
    page.table(150, [["Study", "Spring", "Autumn", "Test"]], body)
    assert cells(page.read())["Avan | Autumn"] == "1.61"


def test_the_header_of_an_empty_column_goes_to_no_other(page):
    head = [["Study", "Size", "Other", "Age"], ["", "N = 37", "N = 9", ""]]
    page.table(150, head, [[name, size, "", age] for name, size, age, *_ in BODY])
    assert list(cells(page.read()))[:2] == ["Lau | Size N = 37", "Lau | Age"]


def test_a_fit_that_is_centred_under_two_columns_is_no_column(page):
    page.table(150, [[""], ["Term", "Beta", "p", "Beta", "p"]], [*BODY, [""]], xs=XS, right=440)
    for x, name, fit in ((213, "Early", "0.59"), (353, "Late", "0.69")):
        page.text(x, 172, name, centred=True)
        page.text(x, 232, fit, centred=True)
    page.text(76, 232, "Fit")
    found = cells(page.read())
    assert (found["Lau | Early / p"], found["Fit | Late / Beta"]) == ("27.8", "0.69")


def test_headers_a_space_apart_are_parted_if_each_is_centred_on_a_column(page):
    page.table(150, [["Trade"]], [["Mining"], ["Retail"]])
    middle = page.text(200, 172, "Unweighted")
    end = page.text(middle + 2.5, 172, "by wage")
    for y, left, right in ((190, "0.83", "0.71"), (204, "0.25", "0.37")):
        page.text((200 + middle) / 2, y, left, centred=True)
        page.text((middle + 2.5 + end) / 2, y, right, centred=True)
    assert cells(page.read())["Retail | by wage"] == "0.37"


def test_a_justified_header_is_one_cell(page):
    frame(page, 192, 226)
    page.rows(172, [["Study", "Size", "", "", ""]], XS)
    page.rows(172, [["Mean", "age"]], (215, 275))
    page.rows(184, [["at", "the", "start"]], (215, 240, 271))
    page.text(310, 172, "Gain")
    page.rows(204, [row[:4] for row in BODY], XS)
    assert cells(page.read())["Lau | Mean age at the start"] == "27.8"


def test_a_second_header_with_other_columns_stays_under_the_groups(page):
    head = [["", "", "Anxiety", "", "", "Sleep"], ["Term", "SS", "df", "F", "SS", "df", "F"]]
    rows = [["Zone", "8.7", "1", "3.4", "3.7", "1", "7.3"], ["Sex", "4.5", "2", "1.9", "9.2", "2", "1.6"]]
    again = [["Pair", "SE", "", "p", "SE", "", "p"], ["Men", "0.7", "", "0.03", "0.1", "", "0.22"]]
    page.table(
        150, head, [*rows, *again, ["Women", "0.6", "", "0.04", "0.2", "", "0.07"]], xs=(76, *range(150, 400, 45))
    )
    assert cells(page.read())["Women | Sleep / p"] == "0.07"


def test_a_unit_under_some_headers_leaves_out_those_that_span_both_rows(page):
    frame(page, 192, 226)
    page.text(160, 179, "Samples")
    page.rows(172, [["Giza", "Cairo", "Tanta"]], XS[2:])
    page.text(321, 185, "Isolates", centred=True)
    page.rows(204, BODY, XS)
    assert list(cells(page.read()))[:2] == ["Lau | Samples", "Lau | Giza / Isolates"]


def test_a_title_beside_a_test_does_not_join_the_columns_under_it(page):
    page.table(150, [["Study", "Size", "Age", "Gain", "p"]], [[], *(row[:4] for row in BODY * 2)], xs=XS, right=440)
    page.rows(190, [["Nitrogen oxides in towns and cities", "0.003"]], (180, 380))
    assert [cell.column for cell in tables(page.read())[0].cells if cell.text == "27.8"] == [("Age",)] * 2
