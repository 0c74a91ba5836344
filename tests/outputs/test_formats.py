"""Files as programs and people save them."""

import json
import zipfile

import openpyxl
import pytest

from citeark_engine import InputError
from citeark_engine._outputs import AsciiNumbers, extract_text, is_result_file
from tests.support.drawn_pdfs import Drawn
from tests.support.outputs import find, headings, named, read, values

CSV = "modèle,acc,note\nSVM,0.5 ± 0.1,fast\nkNN,–0.25,slow\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_every_encoding_gives_the_same(encoding):
    outputs = read(CSV.encode(encoding), "a.csv")
    assert values(outputs) == ["0.5", "0.1", "-0.25"]
    assert named(outputs) == {"SVM / fast / acc": "0.5", "kNN / slow / acc": "-0.25"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", "手法,値,回数\n森，林,{},7\n"), ("a.log", "値: {}\n"), ("a.md", "|手法|値|\n|-|-|\n|森|{}|\n")],
)
@pytest.mark.parametrize(
    ("wide", "plain"),
    [
        ("９２．５％", "92.5%"),
        ("92.5％", "92.5%"),
        ("－０．２５＊＊（０．１２）", "-0.25**(0.12)"),
        ("－0.25", "-0.25"),
        ("－．２５", "-.25"),
        ("＜０．００１", "<0.001"),
        ("１，２３４．５", "1234.5"),
        ("１．５Ｅ－３", "1.5E-3"),
    ],
)
def test_full_width_numbers_give_the_same(wide, plain, name, text, encoding):
    def found(number):
        outputs = read(text.format(number).encode(encoding), name)
        return [(each.name, each.role, each.number.value, *each.number[3:]) for each in outputs]

    assert found(wide) == found(plain) != []


def test_full_width_punctuation_alone_leaves_a_file_as_it_is():
    line = "（1）准确率：0.5，0.6\n".encode() + b"\xff\n"
    assert list(AsciiNumbers([line + "５".encode()])) == [line + b"5"]


def test_a_stray_byte_does_not_garble_a_minus_sign():
    assert values(read("b = −0.5\n".encode() + b"junk \xff\n")) == ["-0.5"]


def test_stacked_tables_under_titles():
    text = "Test set,,\nmodel,acc,f1\nSVM,0.5,0.6\n,,\nTraining set,,\nmodel,loss,n\nSVM,0.7,80\n"
    outputs = read(text, "a.csv")
    first, second = find(outputs, "0.5"), find(outputs, "0.7")
    assert (headings(first), first.name) == (["Test set"], "SVM / acc")
    assert (headings(second), second.name) == (["Training set"], "SVM / loss")
    assert first.place.block != second.place.block


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Scores"
    for row in (["Model", "MNIST", None], [None, "acc", "f1"], [], ["SVM", 0.1 + 0.2, 12]):
        book.active.append(row)
    book.active.merge_cells("B1:C1")
    book.create_sheet("Sizes").append(["rows", 80])
    book.save(tmp_path / "blob")
    outputs = read(tmp_path / "blob", "a.xlsx")
    assert named(outputs) == {"SVM / MNIST / acc": "0.3", "SVM / MNIST / f1": "12", "rows": "80"}
    assert [headings(output) for output in outputs] == [["Scores"], ["Scores"], ["Sizes"]]


FRAME = """<style>.a {width: 1.5em}</style><table><caption>Scores</caption>
<thead><tr><th></th><th></th><th colspan="2">test</th></tr><tr><th></th><th></th><th>acc</th><th>f1</th></tr></thead>
<tr><th rowspan="2">iris</th><th>SVM</th><td>0.51</td><td>0.52</td></tr>
<tr><th>kNN</th><td>0.53</td><td>&lt;0.54</td></tr></table>"""


def test_a_notebook_gives_its_outputs_only():
    styled = {"output_type": "execute_result", "data": {"text/plain": "<Styler at 0x7f>", "text/html": FRAME}}
    pieces = [{"output_type": "stream", "name": "stdout", "text": text} for text in ("### loss: 0.", "25\n")]
    cells = [
        {"cell_type": "markdown", "source": "## Model 2\nWe reach 0.99."},
        {"cell_type": "code", "source": "k = 7.5\nscores.style", "outputs": [*pieces, styled]},
    ]
    outputs = read(json.dumps({"nbformat": 4, "cells": cells}), "a.ipynb")
    assert values(outputs) == ["0.25", "0.51", "0.52", "0.53", "0.54"]
    assert find(outputs, "0.53").name == "iris / kNN / test / acc"
    assert headings(find(outputs, "0.53")) == ["Model 2", "scores.style", "Scores"]


def test_a_notebook_of_format_3():
    result = {"output_type": "pyout", "prompt_number": 1, "text": ["0.75"], "metadata": {}}
    cell = {"cell_type": "code", "input": ["auc(3)"], "language": "python", "outputs": [result], "metadata": {}}
    notebook = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    (output,) = read(json.dumps(notebook), "a.ipynb")
    assert (output.number.value, headings(output)) == ("0.75", ["auc(3)"])


KNITTED = {
    "a.md": "# Fit 1\nWe kept 80 rows.\n\n```r\nfit(7.5)\n```\n\n```\n##    est  se\n## wt 0.5 0.1\n```\n",
    "b.md": "# Fit 1\nWe kept 80 rows.\n\n``` r\nfit(7.5)\n#>    est  se\n#> wt 0.5 0.1\n```\n",
    "c.md": "# Fit 1\nWe kept 80 rows.\n\n``` r\nfit(7.5)\n```\n\n    ##    est  se\n    ## wt 0.5 0.1\n",
    "a.html": "<script>x = 9</script><h1>Fit 1</h1><p>We kept <b>80</b> rows.</p>"
    '<pre class="r"><code>fit(7.5)</code></pre><pre><code>##    est  se\n## wt 0.5 0.1</code></pre>',
}


@pytest.mark.parametrize("name", KNITTED)
def test_a_knitted_document_keeps_its_prose_and_loses_its_code(name):
    outputs = read(KNITTED[name], name)
    assert values(outputs) == ["80", "0.5", "0.1"]
    assert (outputs[-1].name, headings(outputs[-1])[::-1][0], headings(outputs[-1])[0]) == (
        "wt / se",
        "fit(7.5)",
        "Fit 1",
    )


def test_html_tables_in_markdown():
    assert named(read(f"Text\n\n{FRAME}\n", "a.md"))["iris / SVM / test / f1"] == "0.52"


def test_a_knitted_pdf(tmp_path):
    drawn = Drawn(tmp_path / "blob")
    drawn.lines(72, 100, ["model <- fit(data, scale = 7.5)", "##    est  se", "## wt 0.5 0.1"], font="Courier")
    drawn.rows(200, [("Group", "Applications", "Rate"), ("Old town", "616", "0.41"), ("Harbour", "59", "0.39")])
    drawn.canvas.save()
    assert named(read(tmp_path / "blob", "a.pdf")) == {
        "wt / est": "0.5",
        "wt / se": "0.1",
        "Old town / Applications": "616",
        "Old town / Rate": "0.41",
        "Harbour / Applications": "59",
        "Harbour / Rate": "0.39",
    }


def test_a_word_file(tmp_path):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"

    rows = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in (("", "Bias"), ("Adults", "0.03")))
    body = paragraph("We had 16 studies.") + f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "blob", "w") as file:
        file.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    outputs = read(tmp_path / "blob", "a.docx")
    assert (values(outputs), outputs[-1].name) == (["16", "0.03"], "Adults / Bias")


def test_stata_s_own_log():
    log = "{smcl}\n{com}. sum mpg if x > 5\n\n{txt}    Variable {c |}{col 22}Obs{col 33}Mean\n"
    log += "{hline 13}{c +}{hline 24}\n{space 9}mpg {c |}{res}{space 8}74{ralign 12:21.2973}\n"
    assert named(read(log, "a.smcl")) == {"mpg / Obs": "74", "mpg / Mean": "21.2973"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"acc,0.5", "a.xlsx"),
        ("a.pdf", b"%PDF-1.4 cut short", "a.pdf"),
        ("a.docx", b"PK\x03\x04", "no Word document"),
        ("a.ipynb", b"{", "no Jupyter notebook"),
        ("a.txt", b"\x93NUMPY\x01\x00", "a NumPy array"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / "blob").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        extract_text(tmp_path / "blob", name)


def test_plain_text_is_evidence_as_it_is(tmp_path):
    (tmp_path / "blob").write_bytes("acc ± 0.5\r\n".encode())
    assert [extract_text(tmp_path / "blob", name) for name in ("a.log", "a.md", "a.csv")] == [None] * 3


def test_result_files_by_name():
    assert all(map(is_result_file, ["a/b.Rout", "T.XLSX", "results"]))
    assert not any(map(is_result_file, ["a.py", "a.png", ".gitignore"]))


def test_an_accountant_s_negative_is_not_taken_for_a_positive_value():
    outputs = read("model,a,b,c\nSVM,0.5,(1.75),2.25-\n", "a.csv")
    assert [(output.number.value, output.role) for output in outputs] == [("0.5", "value"), ("1.75", "spread")]


@pytest.mark.parametrize(
    ("first", "expected"),
    [("noise,0.1,0.5", ["0.731", "12"]), ("SVM,0.812,90", ["0.812", "90", "0.731", "12"])],
)
def test_numbers_in_the_first_row_head_columns_only_if_they_look_chosen(first, expected):
    assert values(read(f"{first}\nkNN,0.731,12\n", "a.csv")) == expected


@pytest.mark.parametrize(
    "block",
    [
        "```{=html}\n<div><style>.a{font-size:6.6pt}</style><table><tr><th>Model</th><th>acc</th></tr>"
        "<tr><td>SVM</td><td>0.75</td></tr></table></div>\n```\n",
        "```{=latex}\n\\begin{tabular}{lr}\nModel & acc \\\\\nSVM & 0.75 \\\\\n\\end{tabular}\n```\n",
    ],
)
def test_a_raw_block_of_a_knitted_document_is_no_code(block):
    outputs = read(block.encode(), "paper.knit.md")
    assert (values(outputs), named(outputs)) == (["0.75"], {"SVM / acc": "0.75"})
