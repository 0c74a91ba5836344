import pytest

from citeark_engine import InputError
from citeark_engine.paper import parse_paper

TABLE = "| Model | Acc |\n|---|---|\n| {} | 82.1 |\n"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("82.1<sup>1</sup> and 82.1[^2] and 82.1^a^ and 10⁻³", "82.1^{1} and 82.1^{2} and 82.1^{a} and 10^{−3}"),
        (r"82.1$\pm$0.3 and $-1.2 \times 10^{-3}$ and \(p<.05\)", "82.1 ± 0.3 and −1.2 × 10^{−3} and p < .05"),
        ("after <s> it is 82.1%", "after it is 82.1%"),
        ("<div>see <![ 82.1</div>", "see <![ 82.1"),
        ("costs $5 or $10, even $5-$10", "costs $5 or $10, even $5-$10"),
        ("a 2*3*4 design, ~~80.1~~ **82.1**%, p<0.05 and n>3", "a 2*3*4 design, 82.1%, p<0.05 and n>3"),
        ("one<br>two <!-- 99.9 --> &minus;0.5\nwrapped", "one two −0.5 wrapped"),
    ],
)
def test_inline_markup_never_changes_a_number(read, source, text):
    assert [block.text for block in read("markdown", source).blocks] == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(read, cells, encoding):
    source = "---\ntitle: Café: a study\ndate: 2021-06-21\n---\n" + TABLE.format("Naïve")
    document = read("markdown", source.replace("\n", "\r\n").encode(encoding))
    assert (document.title, document.date) == ("Café: a study", "2021-06-21")
    assert cells(document) == {"Naïve | Acc": "82.1"}


@pytest.mark.parametrize(
    "layout",
    [
        "**Table 1.** First\n{}\n**Table 2.** Second\n{}",
        "{}Table 1: First\n\n{}Table 2: Second",
        "## Table 1\n{}\n## Table 2\n{}",
    ],
)
def test_captions_find_their_tables(read, layout):
    document = read("markdown", "Table 2 shows more.\n\n" + layout.format(TABLE.format("A"), TABLE.format("B")))
    tables = [block.table for block in document.blocks if block.table]
    assert [(table.label, table.grid[1:]) for table in tables] == [
        ("Table 1", (("A", "82.1"),)),
        ("Table 2", (("B", "82.1"),)),
    ]
    assert document.blocks[0].kind == "paragraph"
    assert document.gaps == ()


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("Table 3: Only a picture.\n\n![](table.png)", "table_not_found"),
        ("Model  Acc\n-----  ---\nA      1.0", "table_not_found"),
        (TABLE.format("A | 70.0"), "table_row_too_long"),
    ],
)
def test_what_was_not_read_is_reported(read, source, kind):
    assert [gap.kind for gap in read("markdown", source).gaps] == [kind]


def test_code_formulas_and_references_are_not_prose(read):
    document = read("markdown", f"```\n{TABLE}```\n\n$$\nx = 2\n$$\n\n## References\n\n1. Ng, 12(3), 45.")
    assert [block.kind for block in document.blocks] == ["code", "formula", "heading", "reference"]


def test_figures_come_only_from_the_papers_folder(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "private.png").write_text("private")
    (tmp_path / "in/link.png").symlink_to(tmp_path / "private.png")
    (tmp_path / "in/my plot.png").write_text("plot")
    (tmp_path / "in/a.md").write_text(
        f"![](../private.png) ![](link.png) ![]({tmp_path}/private.png) ![](my%20plot.png)"
    )
    parse_paper(tmp_path / "in/a.md", tmp_path / "out")
    assert [path.read_text() for path in (tmp_path / "out/images").iterdir()] == ["plot"]


JATS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS (Z39.96) Journal Publishing DTD v1.1//EN" "JATS-journalpublishing1.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML" xmlns:xlink="http://www.w3.org/1999/xlink">
<front><article-meta><title-group><article-title>Café</article-title></title-group>
<pub-date><year>2020</year></pub-date><pub-date><day>3</day><month>2</month><year>2020</year></pub-date>
</article-meta></front><body><sec><title>Results</title>
<p>It rose by 12<sup><xref ref-type="bibr">3</xref></sup> at <inline-formula><mml:math><mml:mi>p</mml:mi>
<mml:mo>&lt;</mml:mo><mml:msup><mml:mn>10</mml:mn><mml:mn>-4</mml:mn></mml:msup></mml:math></inline-formula>.
<table-wrap><label>TABLE 1.</label><table><tgroup cols="3">
<colspec colname="a"/><colspec colname="b"/><colspec colname="c"/>
<thead><row><entry morerows="1">Arm</entry><entry namest="b" nameend="c">Week</entry></row>
<row><entry>1</entry><entry>2</entry></row></thead>
<tbody><row><entry>Diet</entry><entry>4.5<xref ref-type="table-fn">1</xref></entry><entry>5.5</entry></row></tbody>
</tgroup></table><table-wrap-foot><fn><p>Adjusted.</p></fn></table-wrap-foot></table-wrap></p>
<table-wrap><label>Table 2</label><graphic xlink:href="t2.tif"/></table-wrap>
<p><ext-link xlink:href="https://github.com/example/diet">Code</ext-link></p></sec></body>
<sub-article><body><p>A reviewer found 99%.</p></body></sub-article></article>"""


def test_jats(read, cells):
    document = read("jats", JATS.encode("latin-1"))
    assert (document.title, document.date, document.links) == (
        "Café",
        "2020-02-03",
        ("https://github.com/example/diet",),
    )
    assert [block.text for block in document.blocks if block.kind == "paragraph"] == [
        "It rose by 12^{3} at p<10^{-4}.",
        "Code",
    ]
    assert cells(document) == {"Diet | Week / 1": "4.5^{1}", "Diet | Week / 2": "5.5"}
    assert [(block.table.label, block.table.notes) for block in document.blocks if block.table] == [
        ("Table 1", "Adjusted.")
    ]
    assert [gap.message for gap in document.gaps] == ["Table 2 has a caption, but no table was found with it."]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("<article><body>", "not well-formed"),
        ("<feed/>", "not a JATS"),
        ('<!DOCTYPE a [<!ENTITY e "x">]><article><body><p>&e;</p></body></article>', "declares XML entities"),
    ],
)
def test_other_xml_is_refused(read, source, cause):
    with pytest.raises(InputError, match=cause):
        read("jats", source)


def jats_table(*rows):
    body = "".join(f"<tr><td>{label}</td><td>{value}</td></tr>" for label, value in rows)
    return f"<article><body><table-wrap><table>{body}</table></table-wrap></body></article>"


@pytest.mark.parametrize("indent", [" ", "\t", "&#x2003;"])
def test_jats_rows_are_indented_by_any_space(read, cells, indent):
    source = jats_table(("", "n"), ("Staff", 30), (f"{indent}Nurses", 12), ("Visitors", 4))
    assert cells(read("jats", source)) == {"Staff | n": "30", "Staff / Nurses | n": "12", "Visitors | n": "4"}


def test_a_row_whose_label_is_a_picture_is_in_doubt(read):
    source = jats_table(("", "n"), ("<inline-formula><inline-graphic/></inline-formula>", 30), ("Visitors", 4))
    (table,) = (block.table for block in read("jats", source).blocks if block.table)
    assert [cell.is_doubtful for cell in table.cells] == [True, False]
