"""Word documents, saved web pages and workbooks."""

import io
import json
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest

from citeark_engine import InputError
from citeark_engine._understand import inventory_of
from citeark_engine.checking import check_paper
from citeark_engine.paper import load_reading_copy, parse_paper
from tests.support import outputs
from tests.support.cli import citeark
from tests.support.documents import brief

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
STYLES = """
<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>
<w:style w:type="character" w:styleId="Cite"><w:basedOn w:val="Up"/></w:style>
<w:style w:type="character" w:styleId="Gone"><w:basedOn w:val="Gone"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Head"><w:rPr><w:color w:val="FFFFFF"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="Inner"><w:pPr><w:ind w:left="240"/></w:pPr></w:style>
<w:style w:type="table" w:styleId="Banded">
<w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:val="clear" w:fill="1F3864"/></w:tcPr></w:tblStylePr>
<w:tblStylePr w:type="firstCol"><w:tcPr><w:shd w:val="solid" w:color="000000"/></w:tcPr></w:tblStylePr>
<w:tblStylePr w:type="band1Horz"><w:tcPr><w:shd w:val="clear" w:fill="D9E2F3"/></w:tcPr></w:tblStylePr></w:style>
<w:style w:type="table" w:styleId="Journal"><w:basedOn w:val="Banded"/></w:style>
"""
RAISED, SYMBOL = '<w:vertAlign w:val="superscript"/>', '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def docx(body, footnote=""):
    notes = f'<w:footnotes {NAMESPACES}><w:footnote w:id="2">{p(footnote)}</w:footnote></w:footnotes>'
    document = f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
    styles = f"<w:styles {NAMESPACES}>{STYLES}</w:styles>"
    return zipped(**{"word/document.xml": document, "word/footnotes.xml": notes, "word/styles.xml": styles})


def r(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*runs, style=""):
    return f"<w:p><w:pPr>{style}</w:pPr>{''.join(run if run.startswith('<') else r(run) for run in runs)}</w:p>"


def tc(text, layout=""):
    return f"<w:tc><w:tcPr>{layout}</w:tcPr>{text if text.startswith('<') else p(text)}</w:tc>"


def tr(*cells, layout=""):
    row = "".join(cell if cell.startswith("<w:tc") else tc(cell) for cell in cells)
    return f"<w:tr><w:trPr>{layout}</w:trPr>{row}</w:tr>"


def m(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def stated(document):
    return [brief(number) for number in inventory_of(document).measurements]


@pytest.mark.parametrize(
    ("runs", "numbers"),
    [
        (["<w:del><w:r><w:delText>61</w:delText></w:r></w:del>", f"<w:ins>{r('58')}</w:ins>", "%"], ["58 %"]),
        ([f"<w:moveFrom>{r('61')}</w:moveFrom>", f"<w:moveTo>{r('58')}</w:moveTo>", "%"], ["58 %"]),
        ([r("61", "<w:strike/>"), "58%"], ["58 %"]),
        ([r("61", "<w:dstrike/>"), "58%"], ["58 %"]),
        ([r("61", "<w:vanish/>"), r("58%", '<w:vanish w:val="0"/>')], ["58 %"]),
        ([r("0", '<w:color w:val="FFFFFF"/>'), "8.5%"], ["8.5 %"]),
        (["95.2", r("12", '<w:vertAlign w:val="superscript"/>')], ["95.2"]),
        (["5.1 × 10", r("−3", '<w:vertAlign w:val="superscript"/>')], ["5.1e-3"]),
        (["<w:r><w:noBreakHyphen/></w:r>", "0.42"], ["-0.42"]),
        (['<w:r><w:sym w:font="Symbol" w:char="F02D"/></w:r>', "0.42"], ["-0.42"]),
        (["\uf02d0.42"], ["0.42 unreadable"]),
        ([r("\uf02d", SYMBOL), "0.42 ", r("\uf0b1", SYMBOL), " 0.1"], ["-0.42 ±0.1"]),
        (["5.5 ", r("m", SYMBOL), "g"], ["5.5 μg"]),
        (["4.5 ", r("´", SYMBOL), " 10", r("3", RAISED)], ["4.5e3"]),
        (['<w:r><w:sym w:font="Other" w:char="F02D"/></w:r>', "0.42"], ["0.42 unreadable"]),
        (["<w:r><w:instrText> SYMBOL 45 </w:instrText></w:r>", "0.42"], ["0.42 unreadable"]),
        (
            ['<w:r><w:drawing><w:inline><w:extent cx="90000" cy="90000"/></w:inline></w:drawing></w:r>', "0.42"],
            ["0.42 unreadable"],
        ),
        (["95.2", r("12", '<w:rStyle w:val="Cite"/>')], ["95.2"]),
        (["95.2", r("12", '<w:position w:val="8"/>')], ["95.2"]),
        (["95.", r("2", '<w:position w:val="1"/>')], ["95.2"]),
        (['<w:r><w:rPr><w:position w:val="-4"/></w:rPr><w:object/></w:r>', "0.42"], ["0.42 unreadable"]),
        (["1.5", r(" ", '<w:position w:val="8"/>'), "25%"], ["1.5", "25 %"]),
        ([r("61", '<w:rStyle w:val="Gone"/>'), "58%"], ["58 %"]),
        (["<w:r><w:rPr><w:vanish/></w:rPr><w:noBreakHyphen/></w:r>", "0.42"], ["0.42"]),
        ([f"<w:dir>{r('-')}</w:dir>", "0.42"], ["-0.42"]),
        (["2.1 × 10", r("−", RAISED), r("12", f"<w:b/>{RAISED}")], ["2.1e-12"]),
        (["4", r(".", RAISED), "8"], ["4.8"]),
        (["12", "<w:r><w:tab/></w:r>", "345"], ["12", "345"]),
        ([r("4.7", '<w:color w:val="FFFFFF"/><w:shd w:fill="000000"/>')], ["4.7"]),
        ([f"<m:oMath>{m('s=0.')}<m:r><w:rPr><w:strike/></w:rPr><m:t>61</m:t></m:r>{m('57')}</m:oMath>"], ["0.57"]),
        ([f"<m:oMath>{m('d=2')}<m:f><m:num>{m('1')}</m:num><m:den>{m('2')}</m:den></m:f></m:oMath>"], []),
        (
            [f"<m:oMath>{m('p=2.1×')}<m:sSup><m:e>{m('10')}</m:e><m:sup>{m('-4')}</m:sup></m:sSup></m:oMath>"],
            ["2.1e-4"],
        ),
    ],
)
def test_word_is_read_as_its_page_shows_it(read, runs, numbers):
    assert stated(read("word", docx(p("The rate in that group was ", *runs, " in all.")))) == numbers


def test_a_word_table_with_merged_cells_a_caption_and_a_footnote(read, cells):
    rows = (
        tr(tc("Dev", '<w:gridSpan w:val="2"/>'), layout='<w:gridBefore w:val="2"/>'),
        tr("Model", "Size", "P", "R"),
        tr(tc("Net", '<w:vMerge w:val="restart"/>'), "small", "1.5", "2.5"),
        tr("Old", "tiny", "9.9", "9.9", layout="<w:del/>"),
        tr(tc("", "<w:vMerge/>"), "large", "3.5", "4.5"),
        tr(tc("Note. All on one seed.", '<w:gridSpan w:val="4"/>')),
    )
    caption = p("Table ", f'<w:fldSimple w:instr="SEQ Table">{r("2")}</w:fldSimple>', ". Scores.")
    cited = p("See the note.", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    body = cited + p(r("References", "<w:b/>")) + p("Lee 2020, 12.5%.") + caption + f"<w:tbl>{''.join(rows)}</w:tbl>"
    document = read("word", docx(body, footnote="The error was 3.2% there."))
    assert cells(document) == {
        "Net / small | Dev / P": "1.5",
        "Net / small | Dev / R": "2.5",
        "Net / large | Dev / P": "3.5",
        "Net / large | Dev / R": "4.5",
    }
    (table,) = inventory_of(document).tables
    assert (table.label, table.notes) == ("Table 2", "Note. All on one seed.")
    assert stated(document)[4:] == ["3.2 %"]


def word_table(widths, *rows):
    """Each row is its cells, as `text*span`, and the grid's columns that it skips."""
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    body = ""
    for row, skipped in rows:
        spans = (text.partition("*")[::2] for text in row.split("|"))
        own = (tc(text, f'<w:gridSpan w:val="{span or 1}"/>') for text, span in spans)
        body += tr(*own, layout=f'<w:gridBefore w:val="{skipped}"/>')
    return f"<w:tbl><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


@pytest.mark.parametrize(
    ("widths", "header", "row"),
    [
        ((2900, 17, 1400, 17, 1400, 17), ("Term*2|Slope*2|Error*2", 0), ("Age|4.56*2|0.21*2", 0)),
        ((2900, 300, 1400, 300, 1400), ("Term|Slope*2|Error*2", 0), ("Age*2|4.56*2|0.21", 0)),
        ((108, 2900, 108, 1400, 1400), ("Term*2|Slope*2|Error", 0), ("Age*2|4.56|0.21", 1)),
    ],
    ids=["a hair to the left", "to the right", "a row that starts further in"],
)
def test_cells_whose_edges_miss_those_of_their_headers_stand_under_them(read, cells, widths, header, row):
    assert cells(read("word", docx(word_table(widths, header, row)))) == {"Age | Slope": "4.56", "Age | Error": "0.21"}


def test_a_narrow_column_that_indents_labels_is_kept(read, cells):
    rows = ("Trait*2|Count", "Sex*2|", "|Male|12", "|Female|14", "Total*2|26")
    found = cells(read("word", docx(word_table((200, 2900, 1400), *((row, 0) for row in rows)))))
    assert found == {"Sex / Male | Count": "12", "Sex / Female | Count": "14", "Total | Count": "26"}


def test_a_list_of_tables_gives_no_caption(read):
    table = f"<w:tbl>{tr('Model', 'Score')}{tr('Net', '1.5')}</w:tbl>"
    body = p("Table S1. Scores.") + p("Table S2. Times.") + table + p("Table S1. Scores.") + p("Then the times.")
    document = read("word", docx(body + table + p("Table S2. Times.")))
    assert [block.table.label for block in document.blocks if block.table] == ["Table S1", "Table S2"]


def test_a_saved_article_is_read_without_its_site(read, cells):
    page = """<!doctype html><html><head><meta name=citation_title content="Moths"><title>Site</title>
    <meta name=citation_publication_date content="2021/06/21"><script>var n = "Only 12.5% left";</script></head>
    <body><nav><p>Save 20% today</nav><article><h1>Moths</h1><h2>Results</h2>
    <p>On the nights that we held out, the forest reached <del>61.0</del>82.1% in all<span hidden>, or 99.9%</span>.
    <p>The bias was <span class="math inline">\\(-2.5 \\times 10^{-3}\\)</span> there.
    <figure><figcaption><b>Table 1</b> Scores.</figcaption><div><table><tr><th>Model<th>F1<tr><td>Forest<td>0.70</table>
    </div></figure></article><aside><p>Cited by 35.5%</aside>"""
    document = read("html", page)
    assert (document.title, document.date, cells(document)) == ("Moths", "2021-06-21", {"Forest | F1": "0.70"})
    assert stated(document) == ["0.70", "82.1 %", "-2.5e-3"]
    assert inventory_of(document).tables[0].label == "Table 1"


def test_a_login_page_is_no_article(read):
    with pytest.raises(InputError, match="paywall"):
        read("html", "<!doctype html><p>Please sign in")


@pytest.mark.parametrize(
    ("converter", "text"),
    [
        ("markdown", "|a|b|\n|-|-|\n" + "|1|2|\n" * 255_000),
        ("markdown", "a|b\n-|-\n" + "1|2\n" * 255_000),
        ("html", "<table>" + "<tr><td>1<TD>2" * 255_000),
        ("jats", "<article><body><table>" + "<tr><td>1</td><td>2</td></tr>" * 255_000),
        ("latex", "\\begin{document}\\begin{tabular}{ll}" + "1&2\\\\" * 255_000),
        ("word", docx("<w:tbl>" + "<w:tr><w:tc></w:tc><w:tc></w:tc></w:tr>" * 255_000)),
        ("word", docx("<w:p><w:r><w:tab/><w:tab/></w:r></w:p>" * 255_000)),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_too_many_cells_are_refused(read, converter, text):
    with pytest.raises(InputError, match="more than 500,000 cells"):
        read(converter, text)


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.fixture
def files(tmp_path):
    (tmp_path / "paper.md").write_text("# Moths\n\nTable 1: Scores.\n\n|Model|F1|\n|-|-|\n|Forest|0.70|\n")
    rows = tr("Model", "F1") + tr("Linear", "0.61")
    (tmp_path / "Appendix A.docx").write_bytes(docx(p("Table 1. More scores.") + f"<w:tbl>{rows}</w:tbl>"))
    sheet = workbook(tmp_path / "data.xlsx", ["Table S2. By site"], ["Site", "Rate"], ["North", 0.25])
    return tmp_path / "paper.md", tmp_path / "Appendix A.docx", sheet


def test_each_number_says_which_document_it_is_in(files):
    paper, *supplements = files
    inventory = check_paper(paper, supplements=supplements)
    assert [(m.id, m.document, m.table, m.value) for m in inventory.measurements] == [
        ("t1-r1c2", None, "Table 1", "0.70"),
        ("appendix_a.t1-r1c2", "Appendix A.docx", "Table 1 (Appendix A.docx)", "0.61"),
        ("data.ts2-r1c2", "data.xlsx", "Table S2", "0.25"),
    ]
    assert len(check_paper(paper, supplements=str(supplements[0])).supplements) == 1
    reordered = check_paper(paper, supplements=supplements[::-1])
    assert {m.id for m in reordered.measurements} == {m.id for m in inventory.measurements}


def test_a_reading_copy_keeps_its_supplements(files, tmp_path):
    paper, *supplements = files
    assert parse_paper(paper, tmp_path / "copy", supplements=supplements) == load_reading_copy(tmp_path / "copy")
    with pytest.raises(InputError, match="given twice"):
        parse_paper(paper, tmp_path / "other", supplements=[supplements[0], supplements[0]])
    assert not (tmp_path / "other").exists()


def test_check_takes_supplements(files):
    result = citeark("check", files[0], "--supplement", files[1], "--supplement", files[2], "--json")
    assert [each["file_name"] for each in json.loads(result.stdout)["supplements"]] == ["Appendix A.docx", "data.xlsx"]


def test_a_label_above_its_title_is_one_caption(read):
    body = p(r("Table 1", "<w:b/>")) + p("Scores by model") + f"<w:tbl>{tr('Model', 'F1')}{tr('Net', '0.7')}</w:tbl>"
    assert inventory_of(read("word", docx(body))).tables[0].caption == "Table 1 Scores by model"


def test_a_person_s_own_folder_of_supplements_is_not_replaced(files, tmp_path):
    parse_paper(files[0], tmp_path / "copy")
    (tmp_path / "copy/supplements").mkdir()
    with pytest.raises(InputError, match="would be overwritten"):
        parse_paper(files[0], tmp_path / "copy")


def test_an_underlined_sign_in_word_is_another_sign(read):
    line = '<w:u w:val="single"/>'
    body = p("Those ", r("&gt;", line), "65 had 4.1 ", r("+", line), " 0.3, and ", r("&lt;2", line), " left.")
    assert read("word", docx(body)).blocks[0].text == "Those ≥65 had 4.1 ± 0.3, and <2 left."


@pytest.mark.parametrize("marks", ["000", "100", "111"], ids=["Google Docs", "with a header", "all marked"])
def test_a_word_table_keeps_its_rows_however_they_are_marked(read, cells, marks):
    rows = [("Model", "AUC"), ("Forest", "0.81"), ("Linear", "0.70")]
    table = "".join(tr(*row, layout=f'<w:tblHeader w:val="{mark}"/>') for row, mark in zip(rows, marks, strict=True))
    document = read("word", docx(f"<w:tbl>{table}</w:tbl>"))
    assert cells(document) == {"Forest | AUC": "0.81", "Linear | AUC": "0.70"}


def tbl(*rows):
    return f"<w:tbl>{''.join(tr(*row) for row in rows)}</w:tbl>"


def test_a_style_indents_a_row_and_a_cell_may_hold_a_table(read, cells):
    inner = '<w:pStyle w:val="Inner"/>'
    stacked = p("35.5") + tbl(["(0.5)"])
    rows = ("Trait", "Drug"), ("Sex", ""), (p("Male", style=inner), "31"), (p("Female", style=inner), "33")
    assert cells(read("word", docx(tbl(*rows, ("Age", tc(stacked)))))) == {
        "Sex / Male | Drug": "31",
        "Sex / Female | Drug": "33",
        "Age | Drug": "35.5 (0.5)",
    }


@pytest.mark.parametrize(
    ("caption", "label"),
    [
        ("Table 3‑5 Scores", "Table 3-5"),
        ("Table 3-Scores", "Table 3"),
        ("S8 Table. Scores", "S8 Table"),
        ("Table 4 mean scores", "Table 4"),
        ("Table 4 shows the scores.", "Unlabelled table 1"),
    ],
)
def test_a_table_takes_its_own_caption(read, caption, label):
    scores = tbl(("Model", "F1"), ("Net", "0.7"))
    found = inventory_of(
        read("word", docx(p(caption) + scores + p("Table 9. More") + scores + p("Captions") + p("Table 9. More")))
    )
    assert ([table.label for table in found.tables], found.gaps) == ([label, "Table 9"], ())


def test_a_continued_table_is_one_and_a_numbered_equation_is_none(read):
    parts = p("Table 7. Scores") + tbl(("Model", "F1"), ("Net", "0.7"))
    parts += p("Table 7 (continued)") + tbl(("Model", "F1"), ("Tree", "0.6")) + p("So:") + tbl(("y = a + x", "(1)"))
    found = inventory_of(read("word", docx(parts))).measurements
    assert [(each.table, each.value) for each in found] == [("Table 7", "0.7"), ("Table 7", "0.6")]


SHEET = """<style>.up{vertical-align:super} p .old{text-decoration:line-through} .off{display:none}
.on.off{display:inline} .sr{clip:rect(0,0,0,0)} @media print{.web{display:none}} :-moz-odd{display:none}</style>"""


@pytest.mark.parametrize(
    ("markup", "numbers"),
    [
        ("12.5<span class=up>14</span>", ["12.5"]),
        ("12.5<span style='vertical-align:super'>14</span>", ["12.5"]),
        ("<span class=old>61</span><span class=off>7</span><span class='on off'>5</span><b class=web>8%</b>", ["58 %"]),
        ("12.5<span class=sr>2</span>", ["12.5"]),
        ("2.1 × 10<sup>−</sup><i><sup>12</sup></i>", ["2.1e-12"]),
        ("<font face='Symbol, serif'>&#61485;</font>0.45<![if !supportFootnotes]>[1]<![endif]>", ["-0.45"]),
        ("4.4<img src=pm.gif alt=±>0.2", ["4.4 ±0.2"]),
        ("0.85<img src=note.gif alt=1>", ["0.85"]),
        ("US$5.25, up 12.5% (R^2 of 0.41) to US$10.75", ["5.25 US$", "12.5 %", "0.41", "10.75 US$"]),
        ("12.5<i>14</i><style media='screen, print'>i{vertical-align:super}</style>", ["12.5"]),
        ("0.3<i>2</i><style media='screen and (max-width:600px)'>i{display:none}</style>", ["0.32"]),
        ("<img src=minus.gif>0.47", ["0.47 unreadable"]),
        (r"\(2.3 \times 10^{-4}\) or $1.5 \times 10^{3}$, at $5 or $10", ["2.3e-4", "1.5e3", "5 $", "10 $"]),
        (r"<span id=a-Frame>2.3×10<i>4</i></span><script type=math/tex id=a>2.3\times10^4</script>", ["2.3e4"]),
        ("<span><nobr aria-hidden=true>0.3</nobr><span class=sr><math><mn>0.3</mn></math></span></span>", ["0.3"]),
    ],
)
def test_a_page_is_read_as_a_browser_shows_it(read, markup, numbers):
    page = f"{SHEET}<div class=off><p>On the nights that we held out, the rate in that group was {markup} in all."
    assert stated(read("html", page)) == numbers


def test_a_hidden_cell_takes_no_place_and_a_header_may_be_stacked_in_a_table(read, cells):
    header = "<tr><td>Model<td><table><tr><td>Top-1<tr><td>accuracy</table><td>Loss"
    page = f"<table>{header}<tr><td>Ours<td style='display:none'>key<td>61.5<td>0.62</table>"
    assert cells(read("html", page)) == {"Ours | Top-1 accuracy": "61.5", "Ours | Loss": "0.62"}


def test_a_page_that_is_saved_as_a_single_file(tmp_path):
    page = EmailMessage()
    page.set_content("<p>On the nights that we held out, the rate was −12.5<i>14</i> in all.", subtype="html")
    page.add_related("i{vertical-align:super}", subtype="css")
    (tmp_path / "paper.mhtml").write_bytes(bytes(page))
    assert [each.value for each in check_paper(tmp_path / "paper.mhtml").measurements] == ["-12.5"]


def test_a_paper_and_its_supplement_are_checked_together(tmp_path):
    (tmp_path / "paper.md").write_text("All tests were one-sided. The AUC of Ridge was 0.791 (Table S1).")
    tests = "It rose, t(28) = 1.80, p < .05. It fell, t(28) = 0.20, p = .003."
    (tmp_path / "more.md").write_text(f"{tests}\n\nTable S1: Scores\n\n|Model|AUC|\n|-|-|\n|Ridge|0.761|\n")
    findings = check_paper(tmp_path / "paper.md", supplements=[tmp_path / "more.md"]).findings
    assert [(each.check, each.question[:17]) for each in findings] == [
        ("cited_table", "The text cites Ta"),
        ("p_value", "more.md: The text"),
    ]


def test_as_an_output_a_word_table_keeps_its_merged_headers():
    spans = [tc(name, '<w:gridSpan w:val="2"/>') for name in ("Before", "After")]
    table = tbl(("Group", *spans), ("", "Mean", "Max", "Mean", "Max"), ("Drug", "1·1", "1.2", "1.3", "1.4"))
    assert outputs.named(outputs.read(docx(table), "a.docx")) == {
        "Drug / Before / Mean": "1.1",
        "Drug / Before / Max": "1.2",
        "Drug / After / Mean": "1.3",
        "Drug / After / Max": "1.4",
    }


def test_as_an_output_a_page_has_no_hidden_cells():
    page = "<table><tr><th>Model<th>F1<tr><td>Net<td hidden>7<td>0.5<tr hidden><td>Old<td>0.9</table>"
    assert outputs.named(outputs.read(page, "a.html")) == {"Net / F1": "0.5"}


def test_a_long_raised_mark_and_a_header_in_a_white_style(read, cells):
    header = p("Change", r(" in weight", '<w:color w:val="FFFF00"/>'), style='<w:pStyle w:val="Head"/>')
    value = p("12", r("a,b", '<w:position w:val="6"/><w:sz w:val="14"/>'))
    found = cells(read("word", docx(tbl(("Group", header), ("Diet", value), ("None", "3")))))
    assert found == {"Diet | Change in weight": "12^{a,b}", "None | Change in weight": "3"}


def test_a_row_in_a_content_control_loses_its_slivers_too(read, cells):
    rows = ("Term*2|Slope*2|Error", 0), ("Age|4.56*3|0.21", 0), ("Sex*2|1.23*2|0.45", 0)
    start, _, last = word_table((2900, 17, 1400, 17, 1400), *rows).removesuffix("</w:tbl>").rpartition("<w:tr>")
    found = cells(read("word", docx(f"{start}<w:sdt><w:sdtContent><w:tr>{last}</w:sdtContent></w:sdt></w:tbl>")))
    assert found == {"Age | Slope": "4.56", "Age | Error": "0.21", "Sex | Slope": "1.23", "Sex | Error": "0.45"}


WHITE = '<w:color w:val="FFFFFF"/>'


@pytest.mark.parametrize(
    ("look", "row", "column"),
    [
        ("", "Diet arm", "Mean change"),
        ('<w:tblLook w:val="0020"/>', "arm", "Mean change"),
        ('<w:tblLook w:val="04A0" w:firstRow="0"/>', "Diet arm", "change"),
    ],
)
def test_white_text_is_read_where_the_table_s_style_gives_it_a_dark_ground(read, cells, look, row, column):
    rows = (
        tr("Group", tc(p(r("Mean ", WHITE), "change"))),
        tr(tc(p(r("Diet ", WHITE), "arm")), tc(p(r("−", WHITE), "1.2"))),
        tr("Control", "0.4"),
        tr("Pilot", tc(p(r("9.9", WHITE)))),
    )
    table = f'<w:tbl><w:tblPr><w:tblStyle w:val="Journal"/>{look}</w:tblPr>{"".join(rows)}</w:tbl>'
    assert cells(read("word", docx(table))) == {f"{row} | {column}": "1.2", f"Control | {column}": "0.4"}


def test_white_text_in_a_text_box_is_kept(read):
    text = p("The odds fell by ", r("12.5%", WHITE), " in all.")
    box = f"<w:r><w:pict><w:txbxContent>{text}</w:txbxContent></w:pict></w:r>"
    assert stated(read("word", docx(p(box)))) == ["12.5 %"]


def tabbed(*lines):
    return "".join(
        p(r(line).replace("\t", "</w:t><w:tab/><w:t>").replace("\n", "</w:t><w:br/><w:t>")) for line in lines
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["Table 1. Fit", "Model\tTrain\tTest", "Linear\t812\t774", "Random forest\t953\t861"],
        ["Table 1.\tFit", "\t\t\tTrain\t\tTest", "______", "Linear\t\t\t812\t\t774", "Random forest\t953\t\t861"],
        ["Table 1. Fit\nModel\tTrain\tTest\nLinear\t812\t774\nRandom forest\t953\t861"],
        ["Table 1. Fit", "\tModel\tTrain\tTest", "\tLinear\t812\t774", "\tRandom forest\t953\t861"],
    ],
    ids=["a tab for each column", "as many as it takes", "in one paragraph", "indented"],
)
def test_a_table_that_is_typed_with_tabs(read, lines):
    found = inventory_of(read("word", docx(tabbed(*lines)))).measurements
    assert [(n.table, *n.row, *n.column, n.value, *n.flags) for n in found] == [
        ("Table 1", "Linear", "Train", "812"),
        ("Table 1", "Linear", "Test", "774"),
        ("Table 1", "Random forest", "Train", "953"),
        ("Table 1", "Random forest", "Test", "861"),
    ]


@pytest.mark.parametrize(
    ("lines", "sure"),
    [
        (["Term\tA\tB\tC", "Age\t1.1\t1.2\t1.3", "Sex\t\t2.2\t2.3"], {"1.1 A", "1.2 B", "1.3 C", "2.2 B", "2.3 C"}),
        (["Term\tA\tB\tC", "Age\t1.1\t1.2\t1.3", "Sex", "\tWomen\t2.1\t2.2"], {"1.1 A", "1.2 B", "1.3 C"}),
        (["Term\t\tA\tB\tC", "Age\t\t1.1\t1.2\t1.3", "Sex\t\t\t2.2\t2.3"], {"1.1 A", "1.2 B", "1.3 C"}),
        (["\tBefore\t\t\tAfter", "Term\tA\tB\tC\tD", "Age\t1.1\t1.2\t1.3\t1.4", "Sex\t2.1\t2.2\t2.3\t2.4"], set()),
        (["\tBefore\tAfter", "Term\tA\tB\tC\tD", "Age\t1.1\t1.2\t1.3\t1.4", "Sex\t2.1\t2.2\t2.3\t2.4"], set()),
    ],
)
def test_where_tabs_do_not_say_under_which_header_a_value_stands_it_is_in_doubt(read, lines, sure):
    found = inventory_of(read("word", docx(tabbed(*lines)))).measurements
    assert len(found) >= 5
    assert {f"{n.value} {' '.join(n.column)}" for n in found if "doubtful_header" not in n.flags} == sure


def test_lists_with_tabs_are_no_tables(read):
    lists = ["1.\tWe enrolled 238 adults.", "2.\tOf these, 12 left."], ["Methods\t3", "Results\t7", "Discussion\t9"]
    assert not any(block.table for lines in lists for block in read("word", docx(tabbed(*lines))).blocks)


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        (["Moved away\t4", "Withdrew consent\t12", "Died\t31"], "4 12 31"),
        (["Linear\t0.81\t0.77", "Forest\t0.95\t0.86", "Boost\t0.96\t0.87"], "0.81 0.77 0.95 0.86 0.96 0.87"),
        (["Table 1. Counts", "Men\t120\t118", "Women\t97\t101"], "120 118 97 101"),
        (["Site\t2019\t2020", "Leeds\t120\t118", "York\t97\t101"], "120 118 97 101"),
        (["Fit\tA", "Ours\t0.81", "It gained 9.1%, and the times were:", "Time\tA", "Ours\t1.5"], "0.81 9.1 1.5"),
    ],
    ids=["counts that rise", "no header", "only a caption", "years are a header", "a sentence between"],
)
def test_lines_with_tabs_lose_no_number(read, lines, values):
    found = inventory_of(read("word", docx(tabbed(*lines)))).measurements
    assert sorted(number.value for number in found) == sorted(values.split())


def test_a_caption_with_a_tab_parts_two_tables(read):
    lines = "Table 1.\tFit", "Model\tA\tB", "Ours\t0.8\t0.7", "Table 2.\tTime", "Model\tC\tD", "Ours\t1.5\t2.5"
    found = inventory_of(read("word", docx(tabbed(*lines)))).measurements
    assert [(number.table, *number.column) for number in found][1:3] == [("Table 1", "B"), ("Table 2", "C")]


def test_contents_that_word_made_need_no_heading(read):
    lines = tabbed("Methods\t13", "Results\t27", "Discussion\t44")
    linked = lines.replace("</w:pPr>", '</w:pPr><w:hyperlink w:anchor="_Toc1">').replace(
        "</w:p>", "</w:hyperlink></w:p>"
    )
    assert stated(read("word", docx(linked))) == []


def test_a_tab_parts_numbers_whatever_their_type(read):
    line = p("The counts were ", r("12", "<w:b/>"), "<w:r><w:tab/></w:r>", "345 in all.")
    assert stated(read("word", docx(line))) == ["12", "345"]


MATRIX = "".join(f"<m:mr><m:e>{m(a)}</m:e><m:e>{m(b)}</m:e></m:mr>" for a, b in (("152", "113"), ("7", "1 204")))
EQUATION = f"{m('C=')}<m:d><m:e><m:m>{MATRIX}</m:m></m:e></m:d>"


@pytest.mark.parametrize(
    "runs",
    [
        [f"<m:oMathPara><m:oMath>{EQUATION}</m:oMath></m:oMathPara>"],
        [f"<m:oMathPara><m:oMath><m:eqArr><m:e>{EQUATION}{m('#(3)')}</m:e></m:eqArr></m:oMath></m:oMathPara>"],
        [f"<m:oMath>{EQUATION}</m:oMath>", "<w:r><w:tab/></w:r>", "(3)"],
        ["It came out as ", f"<m:oMath>{EQUATION}</m:oMath>", " in the end."],
    ],
    ids=["displayed", "numbered by Word", "numbered by hand", "in a sentence"],
)
def test_a_matrix_of_counts_in_a_word_equation(read, runs):
    assert stated(read("word", docx(p("We tested it.") + p(*runs)))) == ["152", "113", "7", "1204"]


@pytest.mark.parametrize(
    "lines",
    [
        ["eTable 5. Adverse events\t3", "eFigure 2. Flow of participants\t4", "eMethods 1. Sampling\t12"],
        ["Contents\tPage", "1\tHow we sampled\t3", "2\tFurther results\t7", "3\tThe protocol\t19"],
        ["Table of contents", "Abstract\tii", "Methods\t13", "Results\t27", "Discussion\t44"],
    ],
)
def test_a_list_of_contents_reports_nothing(read, lines):
    found = inventory_of(read("word", docx(tabbed(*lines, "eTable 5. Adverse events") + tbl(("", "n"), ("Rash", "9")))))
    assert [(number.table, number.value) for number in found.measurements] == [("eTable 5", "9")]


def test_an_error_says_which_supplement_it_is_about(tmp_path):
    (tmp_path / "paper.md").write_text("The rate was 5.5%.")
    (tmp_path / "big.html").write_text("<table>" + "<td>1" * 500_001)
    with pytest.raises(InputError, match="Supplement 1: The tables have more than"):
        check_paper(tmp_path / "paper.md", supplements=[tmp_path / "big.html"])
