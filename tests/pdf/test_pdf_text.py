import pypdfium2
import pytest
from PIL import Image

from citeark_engine._document import UNREADABLE
from tests.support.drawn_pdfs import HEIGHT, SENTENCE, Drawn, raw_pdf, read, tables, texts

TIMES = "/Subtype /Type1 /BaseFont /Times-Roman"


@pytest.fixture
def page(tmp_path):
    return Drawn(tmp_path / "paper.pdf")


def test_raised_and_lowered_text_never_joins_a_number(page):
    end = page.text(72, 100, "The rate was 95.2")
    end = page.text(end, 96, "1", size=7)
    end = page.text(end + 3, 100, "at a dose x")
    page.text(end, 102, "50", size=7)
    assert texts(page.read(), "paragraph") == ["The rate was 95.2^{1} at a dose x_{50}"]


def test_a_mark_drawn_after_the_rest_of_the_page_finds_its_number(page):
    end = page.text(72, 100, "The error fell to 3 × 10")
    page.prose(200)
    page.text(end, 96, "-4", size=7)
    assert texts(page.read(), "paragraph")[0] == "The error fell to 3 × 10^{-4}"


@pytest.mark.parametrize("shifts", [(0.3,), (0.2, 0.4, 0.6)])
def test_overprinted_bold_is_read_once(page, shifts):
    end = page.text(72, 100, "The best score was")
    for shift in (0, *shifts):
        page.text(end + 3 + shift, 100, "88.0")
    assert texts(page.read(), "paragraph") == ["The best score was 88.0"]


def bar_font(code, name):
    """A font whose one glyph, `5 0 R`, is drawn as a minus."""
    return (
        f"/Subtype /Type3 /FontBBox [0 0 830 700] /FontMatrix [.001 0 0 .001 0 0] /FirstChar {code} /LastChar {code}"
        f" /Widths [830] /Encoding << /Differences [{code} /{name}] >> /CharProcs << /{name} 5 0 R >>"
    )


@pytest.mark.parametrize(
    ("code", "name"),
    [(0, "g1"), (1, "g1"), (50, "g1"), (50, "two")],
)
def test_a_minus_that_its_font_does_not_name_is_read_by_its_shape(tmp_path, code, name):
    content = f"BT /F1 10 Tf 72 700 Td (Size of the effect: ) Tj /F2 10 Tf <{code:02x}> Tj /F1 10 Tf (0.45 here.) Tj ET"
    glyph = "830 0 80 230 750 280 d1 80 230 670 50 re f"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, bar_font(code, name)], glyph))
    assert texts(document, "paragraph") == ["Size of the effect: −0.45 here."]


@pytest.mark.parametrize(("font", "shown"), [("Publisher-Symbols", "−"), ("TeX-matha10", "−")])
def test_a_minus_under_another_name_is_read(tmp_path, font, shown):
    content = "BT /F1 10 Tf 72 700 Td (Size of the effect: ) Tj /F2 10 Tf (A) Tj /F1 10 Tf (0.45 here.) Tj ET"
    dash = f"/Subtype /Type1 /BaseFont /{font} /ToUnicode 5 0 R /Encoding << /Differences [65 /endash] >>"
    wrong = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <41> <00b4> endbfchar"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, dash], wrong))
    assert texts(document, "paragraph") == [f"Size of the effect: {shown}0.45 here."]


@pytest.mark.parametrize(
    ("font", "box", "shown"),
    [
        ("AdvP4C4E74", (83, 230, 694, 270), "−"),
        ("AdvP4C4E74", (83, -137, 694, 636), UNREADABLE),
        ("Publisher-Symbols", (83, -120, 694, -80), UNREADABLE),
    ],
)
def test_an_unnamed_glyph_that_is_no_evident_sign_is_marked(tmp_path, font, box, shown):
    content = "BT /F1 10 Tf 72 700 Td (Size of the effect: ) Tj /F2 10 Tf <01> Tj /F1 10 Tf (0.45 here.) Tj ET"
    x0, y0, x1, y1 = box
    glyph = f"830 0 {x0} {y0} {x1} {y1} d1 {x0} {y0} {x1 - x0} {y1 - y0} re f"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, f"/BaseFont /{font} {bar_font(1, 'C0')}"], glyph))
    assert texts(document, "paragraph") == [f"Size of the effect: {shown}0.45 here."]


@pytest.mark.parametrize(
    ("parts", "shown"),
    [
        (["9,", "237"], "9,237"),
        (["1,", "250,", "000"], "1,250,000"),
        (["128,", "256"], "128, 256"),
        (["[12,", "345]"], "[12, 345]"),
        (["8,", "24,", "720"], "8, 24, 720"),
    ],
)
def test_thousands_in_tex_mathematics_are_told_from_lists(page, parts, shown):
    end = page.text(72, 100, "We took") + 1
    for part in parts:
        end = page.text(end + 1.67, 100, part)
    page.text(end + 2.5, 100, "steps.")
    assert texts(page.read(), "paragraph") == [f"We took {shown} steps."]


@pytest.mark.parametrize(
    ("font", "named", "shown"),
    [
        ("AdvP4C4E51", ":", "."),
        ("AdvP7DA6", ",", "<"),
        ("AdvP7DA6", ".", ">"),
        ("AdvPS7DA6", "$", "≥"),
        ("AdvPS586B", "2", "−"),
        ("AdvP7DB7", ",", "∼"),
        ("AdvPi1", "6", "×"),
        ("AdvP40798", "{", "−"),
        ("AdvP3EAA99", "x", "χ"),
        ("AdvPS3F4C13", "c", "χ"),
        ("AdvPS3F4C13", "m", "μ"),
        ("AdvPSMP13", "l", "μ"),
        ("AdvPS44A44B", "e", "–"),
        ("AdvP4C4E74", "0", "′"),
        ("AdvP4980C", "v", "<"),
        ("AdvPSMP4", "P", "≥"),
        ("AdvPi12", "6", "6"),
    ],
)
def test_a_known_font_may_give_a_sign_the_name_of_another(tmp_path, font, named, shown):
    content = f"BT /F1 10 Tf 72 700 Td (Size of the effect: 0) Tj /F2 10 Tf ({named}) Tj /F1 10 Tf (45 here.) Tj ET"
    signs = f"/Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, signs]))
    assert texts(document, "paragraph") == [f"Size of the effect: 0{shown}45 here."]


def test_the_increment_sign_is_a_delta(tmp_path):
    content = "BT /F1 10 Tf 72 700 Td (Size of the effect: AE is 0.45 here.) Tj ET"
    named = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <41> <2206> endbfchar"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [f"{TIMES} /ToUnicode 5 0 R"], named))
    assert texts(document, "paragraph") == ["Size of the effect: ΔE is 0.45 here."]


def test_text_that_is_clipped_away_is_not_read(page):
    page.prose(100, 1)
    window = page.canvas.beginPath()
    window.rect(72, 100, 200, 100)
    page.canvas.clipPath(window, stroke=0)
    page.text(72, 300, "An earlier draft gave 12.5 here.")
    assert [block.text for block in page.read().blocks] == [SENTENCE]


def test_two_columns_are_read_in_order_and_a_paragraph_runs_on(page):
    filler = ["and so the line goes on in the same way as before it"] * 8
    page.text(306, 80, "A Study of Two Columns", size=18, centred=True)
    page.lines(320, 130, ["ment reached an accuracy of 82.1% on the test set,", *filler, "and here it ends."])
    page.text(72, 130, "1 Results", size=12, font="Times-Bold")
    page.lines(72, 150, ["We begin in the left column of the page, as is usual,", *filler])
    page.text(72, 258, "until the line runs out at last, where the new treat-")
    document = page.read()
    assert document.title == "A Study of Two Columns"
    assert [block.kind for block in document.blocks] == ["heading", "heading", "paragraph"]
    paragraph = document.blocks[2]
    assert "the new treatment reached" in paragraph.text
    (word,) = paragraph.words
    assert paragraph.text[word.start : word.end] == "82.1%"
    assert word.bbox[0] > 320 / 612
    assert word.bbox[1] < 130 / HEIGHT < word.bbox[3]


def test_running_heads_page_numbers_and_line_numbers_are_margin(page):
    for number in (1, 2):
        page.text(72, 40, f"Journal of Trials 12 (2020) {number}")
        page.prose(100, 12)
        page.lines(40, 100, [str(12 * number + line) for line in range(12)])
        page.text(300, 760, str(number))
        page.next_page()
    document = page.read()
    assert len(texts(document, "margin")) == 2
    assert not any(char.isdigit() for block in document.blocks if block.kind != "margin" for char in block.text)


def test_ticks_stay_in_their_figure_and_images_come_only_when_asked(page, tmp_path):
    page.prose(80)
    page.canvas.rect(150, HEIGHT - 300, 250, 150)
    page.canvas.bezier(150, HEIGHT - 300, 200, 600, 300, 500, 400, HEIGHT - 160)
    page.rows(312, [["0.25", "0.50", "0.75"]], xs=(150, 260, 380), size=8)
    page.lines(128, 200, ["0.9", "0.8", "0.7"], size=8)
    page.text(150, 340, "Figure 1: Accuracy over time.")
    page.prose(380)
    document = page.read(tmp_path / "images")
    assert [block.kind for block in document.blocks] == ["paragraph", "figure", "caption", "paragraph"]
    figure = document.blocks[1]
    assert sorted(figure.text.split()) == ["0.25", "0.50", "0.7", "0.75", "0.8", "0.9"]
    with Image.open(tmp_path / "images" / figure.image) as image:
        assert 500 < image.width < 620
        assert image.convert("L").getextrema()[0] < 100
    assert read(page.path).blocks[1].image is None


def test_references_formulas_date_and_links(page):
    page.lines(72, 80, ["Received 28 June 2020; published 3 November 2020, with all of its code at"])
    page.text(72, 92, "https://github.com/example/study.")
    page.rows(130, [["y = 2x + 3", "(1)"]], xs=(250, 450))
    page.prose(160)
    page.text(72, 220, "References", font="Times-Bold")
    page.lines(72, 240, ["[1] A. Author. A first paper on the subject. 2001.", "[2] B. Author. A second one. 2002."])
    document = page.read()
    assert (document.date, document.links) == ("2020-06-28", ("https://github.com/example/study",))
    assert texts(document, "formula") == ["y = 2x + 3 (1)"]
    assert len(texts(document, "reference")) == 2


@pytest.mark.parametrize(("rotation", "corner"), [(0, (0, 0)), (90, (1, 0)), (180, (1, 1)), (270, (0, 1))])
def test_boxes_are_on_the_page_as_it_is_displayed(page, tmp_path, rotation, corner):
    page.text(72, 150, "It was 82.1 in all.")
    page.canvas.save()
    pdf = pypdfium2.PdfDocument(page.path)
    pdf[0].set_rotation(rotation)
    pdf.save(tmp_path / "turned.pdf")
    (word,) = read(tmp_path / "turned.pdf").blocks[0].words
    assert (round(word.bbox[0]), round(word.bbox[1])) == corner


def test_a_scanned_page_and_a_pictured_table_are_reported(page):
    page.prose(80)
    page.text(72, 150, "Table 3: Results as a picture.")
    page.canvas.drawInlineImage(Image.new("L", (40, 20), 128), 72, HEIGHT - 300, 300, 140)
    page.next_page()
    page.canvas.drawInlineImage(Image.new("L", (40, 50), 200), 0, 0, 612, HEIGHT)
    page.next_page()
    page.next_page()
    gaps = page.read().gaps
    assert [(gap.kind, gap.page) for gap in gaps] == [("table_not_found", 1), ("no_text_layer", 2)]
    assert "Table 3" in gaps[0].message


def test_a_sentence_that_starts_with_a_tables_name_is_no_caption(page):
    page.lines(72, 100, ["Table 2 shows that the gain is 4.5 points, which is more than anyone had expected of it."])
    document = page.read()
    assert ([block.kind for block in document.blocks], document.gaps) == (["paragraph"], ())


@pytest.mark.parametrize(
    ("rise", "box"), [(7.7, (70, -960, 850, 40)), (0, (70, -100, 850, 900))], ids=["hangs", "stands"]
)
def test_a_radical_sign_leaves_its_sentence_whole(tmp_path, rise, box):
    content = (
        f"BT /F1 10 Tf 72 700 Td ({SENTENCE}) Tj 0 -12 Td (The effect on ) Tj /F2 10 Tf {rise} Ts <01> Tj"
        " /F1 10 Tf 0 Ts (PSQI was as large as that on any of the other scores that we had taken.) Tj ET"
    )
    x0, y0, x1, y1 = box
    glyph = f"830 0 {x0} {y0} {x1} {y1} d1 {x0} {y0} {x1 - x0} {y1 - y0} re f"
    # One stream both draws the glyph and names it.
    glyph += " 1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <01> <221a> endbfchar"
    font = f"{bar_font(1, 'radical')} /ToUnicode 5 0 R"
    document = read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, font], glyph))
    assert [block.text for block in document.blocks] == [
        f"{SENTENCE} The effect on √PSQI was as large as that on any of the other scores that we had taken."
    ]


def test_a_paragraph_is_no_title(tmp_path):
    page = Drawn(tmp_path / "paper.pdf")
    page.prose(90, 8)
    assert not page.read().title.startswith(SENTENCE)


def test_a_running_head_needs_no_gap_under_it(tmp_path):
    page = Drawn(tmp_path / "paper.pdf")
    for word in ("First", "Second", "Third", "Fourth"):
        page.text(72, 60, "Journal of Oils 14 (1): 131-137")
        page.lines(72, 72, [f"{word} {SENTENCE}"] * 8)
        page.next_page()
    assert texts(page.read(), "margin") == ["Journal of Oils 14 (1): 131-137"] * 4


@pytest.mark.parametrize(
    ("drawn", "text"),
    [("(`e, `u) and p`ere", "(è, ù) and père"), ("`alpha` or `a level' only", "`alpha` or `a level' only")],
    ids=["accents", "quotations"],
)
def test_a_grave_accent_joins_the_letter_after_it(page, drawn, text):
    page.table(150, [["Sound", "Count"]], [[drawn, "46"], ["Others", "30"]])
    assert tables(page.read())[0].cells[0].row == (text,)


@pytest.mark.parametrize("scripts", [(("1", 2), ("k", -4)), (("k", -4), ("1", 2))], ids=["lowered", "raised"])
def test_of_stacked_scripts_the_lowered_comes_first(page, scripts):
    page.table(150, [["Term", "Mode"]], [["Slope", "0.5"], []])
    end = page.text(76, 204, "b")
    for text, drop in scripts:
        page.text(end, 204 + drop, text, size=7)
    page.text(200, 204, "0.7")
    assert tables(page.read())[0].cells[1].row == ("b_{1}^{k}",)
