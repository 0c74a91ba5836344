"""What the page shows counts, and not what its text layer says."""

import pytest

from tests.support.drawn_pdfs import raw_pdf, read, texts

TIMES = "/Subtype /Type1 /BaseFont /Times-Roman"
# "The effect was " is 61.4 points wide.
X = 72 + 61.4


def shown(tmp_path, middle, *, before="", after="", fonts=(), **parts):
    content = (
        f"{before} BT 0 g /F1 10 Tf 72 700 Td (The effect was ) Tj {middle} /F1 10 Tf 0 g ( in all.) Tj ET {after}"
    )
    text = " ".join(texts(read(raw_pdf(tmp_path / "paper.pdf", content, [TIMES, *fonts], **parts)), "paragraph"))
    return text.removeprefix("The effect was").removesuffix("in all.").strip()


def misnamed(base, glyph, name):
    font = f"/Subtype /Type1 /BaseFont /{base} /ToUnicode 5 0 R /Encoding << /Differences [4 /{glyph}] >>"
    extra = f"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <04> <{ord(name):04x}> endbfchar"
    return {"fonts": [font], "extra": extra}


@pytest.mark.parametrize(
    ("glyph", "name", "sign"),
    [
        ("minus", "2", "−"),
        ("equal", "5", "="),
        ("plus", "1", "+"),
        ("plusminus", "6", "±"),
        ("multiply", "3", "×"),
        ("less", ",", "<"),
        ("greater", ".", ">"),
        ("lessequal", "#", "≤"),
        ("greaterequal", "$", "≥"),
        ("infinity", "1", "∞"),
        ("less", "b", "<"),
        ("asteriskmath", "\ue000", "∗"),
    ],
)
def test_a_sign_is_what_is_drawn_whatever_its_name(tmp_path, glyph, name, sign):
    assert (
        shown(tmp_path, "/F2 10 Tf <04> Tj /F1 10 Tf (150.3) Tj", **misnamed("Symbol", glyph, name)) == f"{sign}150.3"
    )


@pytest.mark.parametrize("name", ["Æ", "\ue000", "$"])
@pytest.mark.parametrize(("glyph", "point"), [("periodcentered", "·"), ("period", ".")])
def test_a_decimal_point_is_what_is_drawn_whatever_its_name(tmp_path, glyph, point, name):
    middle = "(0) Tj /F2 10 Tf <04> Tj /F1 10 Tf (54) Tj"
    assert shown(tmp_path, middle, **misnamed("Times-Roman", glyph, name)) == f"0{point}54"


@pytest.mark.parametrize(
    "middle", [r"[(\303) 333 (I)] TJ", r"[(I) 333 (\303)] TJ", r"(I) Tj 2.5 Ts [333 (\303)] TJ 0 Ts"]
)
def test_a_hat_joins_its_letter_whichever_is_drawn_first(tmp_path, middle):
    assert shown(tmp_path, middle) == "Î"


@pytest.mark.parametrize("name", ["2", " ", "\xa0"])
@pytest.mark.parametrize(
    "middle",
    [
        "/F2 10 Tf <04> Tj (0.42) Tj",
        r"/F2 10 Tf (\0040.42) Tj",
        r"/F2 10 Tf (at \0040.42) Tj",
        r"/F2 10 Tf (20.4 at \0040.42) Tj",
    ],
)
def test_a_minus_in_the_font_of_its_number(tmp_path, name, middle):
    assert shown(tmp_path, middle, **misnamed("Times-Roman", "minus", name)).endswith("−0.42")


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (f".5 w {X + 0.4} 702.6 m {X + 5.2} 702.6 l S", "−0.42"),
        (f"{X} 702.4 5 .5 re f", "−0.42"),
        (f"{X} 702.4 m {X + 5} 702.4 l {X + 5.2} 702.5 {X + 5.2} 702.8 {X + 5} 702.9 c {X} 702.9 l f", "−0.42"),
        (f"{X} 699 5 .5 re f", "0.42"),
    ],
)
def test_a_minus_may_be_a_line(tmp_path, drawn, text):
    assert shown(tmp_path, "[-560 (0.42)] TJ", after=drawn) == text


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        (f"{X} 702.8 12.5 .5 re f", "5.8"),
        (f".4 w {X} 703 m {X + 12.5} 703 l S", "5.8"),
        (f"{X} 698.5 12.5 .5 re f", "6.15.8"),
        (f".4 w {X - 0.5} 698.5 m {X + 12.5} 708 l S", "5.8"),
        (f".4 w {X} 699 m {X + 12.5} 707 l {X} 707 m {X + 12.5} 699 l S", "5.8"),
        ("20 702.8 500 .5 re f", "6.15.8"),
    ],
    ids=["a bar", "a line", "an underline", "a slash", "a cross", "a rule that runs through"],
)
def test_struck_out_digits_are_deleted(tmp_path, drawn, text):
    assert shown(tmp_path, "(6.15.8) Tj", after=drawn) == text


@pytest.mark.parametrize("colour", ["1 g", "0.9 0.9 1 rg"])
def test_text_under_a_box_is_not_read(tmp_path, colour):
    box = f"{colour} {X - 0.5} 697 18.5 12 re f"
    assert shown(tmp_path, "(0.91) Tj", after=f"{box} BT 0 g /F1 10 Tf {X} 700 Td (0.58) Tj ET") == "0.58"
    assert shown(tmp_path, "(0.91) Tj", before=box) == "0.91"
    assert shown(tmp_path, "(0.91) Tj", after=f"{box} BT 0 g /F1 10 Tf {X} 700 Td (0.91) Tj ET") == "0.91"


def test_white_or_undrawn_text_counts_only_on_something_painted(tmp_path):
    assert shown(tmp_path, "1 g (1) Tj 0 g (5.2) Tj") == "5.2"
    assert shown(tmp_path, "3 Tr (1) Tj 0 Tr (5.2) Tj") == "5.2"
    assert shown(tmp_path, "1 g (15.2) Tj", before=f"0 g {X} 697 18 12 re f") == "15.2"


def test_a_box_over_a_part_of_a_line(tmp_path):
    fixed = f"1 g {X + 16} 697 18 12 re f BT 0 g /F1 10 Tf {X + 16.4} 700 Td (0.58) Tj ET"
    assert shown(tmp_path, "(just 0.91) Tj", after=fixed) == "just 0.58"


PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID ff> EI"
ROUNDED = f"{X - 1} 697 m {X + 19} 697 l {X + 20} 701 {X + 20} 705 {X + 19} 709 c {X - 1} 709 l f"


@pytest.mark.parametrize(
    "cover",
    [f"q 19 0 0 12 {X - 0.5} 697 cm {PICTURE} Q", f"1 g {ROUNDED}", f"1 G 12 w {X - 0.5} 703 m {X + 18} 703 l S"],
    ids=["a picture", "a curved shape", "a thick stroke"],
)
def test_text_under_anything_opaque_is_not_read(tmp_path, cover):
    assert shown(tmp_path, "(0.91) Tj", after=f"{cover} BT 0 g /F1 10 Tf {X} 700 Td (0.58) Tj ET") == "0.58"
    assert shown(tmp_path, "(0.91) Tj", before=cover) == "0.91"


def test_text_within_a_painted_frame_is_read(tmp_path):
    assert shown(tmp_path, "(0.91) Tj", after=f"1 0 0 rg {X - 2} 695 22 16 re {X - 1} 696 20 14 re f*") == "0.91"


@pytest.mark.parametrize(("kind", "text"), [("Square /IC [1 1 1] /C [1 1 1]", "5.8"), ("Square /C [1 0 0]", "615.8")])
def test_an_annotation_may_hide_text(tmp_path, kind, text):
    note = f"/Annots [<< /Subtype /{kind} /Rect [{X - 1.5} 697 {X + 10.5} 710] >>]"
    assert shown(tmp_path, "(615.8) Tj", page=note) == text


@pytest.mark.parametrize(
    ("ink", "behind"),
    [
        ("0.98 g", ""),
        ("7 Tr", ""),
        ("1 G 1 g 2 Tr", ""),
        ("/F1 0.2 Tf", ""),
        ("0.8 0.8 1 rg", f"0.8 0.8 1 rg {X - 1} 697 30 12 re f"),
        ("1 g", f"0.97 g {X - 1} 697 30 12 re f"),
        ("1 g", f"0.8 g {X - 1} 697 30 12 re f"),
    ],
    ids=["nearly white", "a clip", "white outlines", "a speck", "its shading", "white on pale", "padding on grey"],
)
def test_digits_that_cannot_be_seen(tmp_path, ink, behind):
    assert shown(tmp_path, f"{ink} (1) Tj 0 g 0 Tr /F1 10 Tf (5.2) Tj", before=behind) == "5.2"


def test_black_text_on_a_black_bar_is_redacted(tmp_path):
    assert shown(tmp_path, "(0.91) Tj", before=f"0 g {X - 0.5} 697 18.5 12 re f") == ""


@pytest.mark.parametrize(("state", "text"), [("OFF", "5.2"), ("ON", "15.2")])
def test_a_layer_counts_while_it_is_switched_on(tmp_path, state, text):
    layers = f"/OCProperties << /OCGs [6 0 R] /D << /{state} [6 0 R] >> >>"
    assert shown(tmp_path, "/OC /Draft BDC (1) Tj EMC (5.2) Tj", catalog=layers) == text


@pytest.mark.parametrize(
    ("typed", "start", "width", "text"),
    [
        (">65", 0, 5.6, "≥65"),
        ("p<0.05", 5, 5.6, "p≤0.05"),
        ("4.1 + 0.3", 15, 5.6, "4.1 ± 0.3"),
        (">65", 0, 15.6, ">65"),
        (">6", 0, 10.6, ">6"),
        (">6", 5.6, 5, ">6"),
    ],
)
def test_a_line_under_only_a_sign_is_part_of_it(tmp_path, typed, start, width, text):
    assert shown(tmp_path, f"({typed}) Tj", after=f"{X + start} 698.6 {width} .5 re f") == text
