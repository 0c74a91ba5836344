"""Tables as LaTeX's packages, and the programs that write for them, mark them up."""

import pytest

from tests.paper.test_latex import paper, prose

NEXT = r"\begin{table}\caption{Next}\begin{tabular}{lr} & n \\ Z & 9\end{tabular}\end{table}"
GROUPED = {"Ant | Size / Mean": "1.5", "Ant | Size / SD": "0.1", "Ant | p": "0.04"}
HEAD, BODY = r"Name & Mean & SD & p \\", r"Ant & 1.5 & 0.1 & 0.04 \\"


def tables(document):
    return [block.table for block in document.blocks if block.table]


CAPTIONED = {
    "talltblr": rf"""\begin{{table}}\begin{{talltblr}}[ %% outer
        caption={{Sizes, by name}}, label={{key}}, note{{a}}={{p < 0.1}},
        ]{{colspec={{Q[]Q[]Q[]Q[]}}, hline{{2}}={{2,3}}{{solid, black}}, hline{{1,3}}={{1-4}}{{solid}},
        cell{{1}}{{2}}={{c=2,}}{{halign=c,}},}} & Size & & \\ {HEAD} {BODY}\end{{talltblr}}\end{{table}}""",
    "longtblr": rf"""\begin{{longtblr}}[caption={{Sizes, by name}},label=key,note{{a}}={{p < 0.1}}]{{lQ[c,2cm]cc}}
        \hline[1pt] \SetRow{{gray}} & \SetCell[c=2]{{c}} Size & hidden & \\ {HEAD}\hline {BODY}\end{{longtblr}}""",
    "deluxetable": rf"""\begin{{deluxetable*}}{{lccc}}[t]\tablewidth{{0pt}}\tablecaption{{Sizes, by name\label{{key}}}}
        \tablehead{{\colhead{{}} & \twocolhead{{Size}} \\ \colhead{{Name}} & \colhead{{Mean}} & SD & \dcolhead{{p}}}}
        \startdata {BODY} \enddata \tablenotetext{{a}}{{p < 0.1}}\end{{deluxetable*}}""",
    "ctable": r"""\ctable[caption={Sizes, by name},label=key]{lccc}{\tnote{p < 0.1}}{\FL
        & \multicolumn{2}{c}{Size} \NN Name & Mean & SD & p \ML Ant & 1.5 & 0.1 & 0.04 \LL}""",
    "NiceTabular": rf"""\begin{{table}}\begin{{NiceTabularX}}{{9cm}}{{Xccc}}[caption={{Sizes, by name}},label=key,
        tabularnote={{$^a$ p < 0.1}}]\CodeBefore\rowcolor{{gray}}{{1}}\Body & \Block[c]{{1-2}}<\bfseries>{{Size}} \\
        {HEAD}\Hline \Block[fill=red]{{1-2}}{{}} {BODY}\CodeAfter\line{{1-1}}{{2-2}}
        \end{{NiceTabularX}}\end{{table}}""",
    "ThreePartTable": rf"""\begin{{ThreePartTable}}\begin{{TableNotes}}\item $^a$ p < 0.1\end{{TableNotes}}
        \begin{{longtabu}} to \linewidth {{X[2,l]XXX}}\caption{{Sizes, by name}}\label{{key}}\\
        & \multicolumn{{2}}{{c}}{{Size}} \\ {HEAD}\midrule\endhead\insertTableNotes\endlastfoot\pagebreak[0]
        {BODY}\end{{longtabu}}\end{{ThreePartTable}}""",
    "supertabular": rf"""\tablecaption{{Sizes, by name\label{{key}}}}\tablehead{{Again & 1 & 2 & 3 \\}}
        \tablefirsthead{{& \multicolumn{{2}}{{c}}{{Size}} \\ {HEAD}}}\tabletail{{over & \\}}
        \tablelasttail{{\multicolumn{{4}}{{l}}{{$^a$ p < 0.1}}\\}}
        \begin{{center}}\begin{{supertabular}}{{lccc}}{BODY}\end{{supertabular}}\end{{center}}""",
    "a starred caption as the note": rf"""\begin{{table}}\caption{{Sizes, by name}}\label{{key}}
        \resizebox{{\ifdim\width>9cm 9cm\else\width\fi}}{{!}}{{\begin{{tabular}}{{@{{\extracolsep{{\fill}}}}lccc}}
        & \multicolumn{{2}}{{p{{0.3\linewidth}}}}{{Size}} \\ {HEAD}\middlehline {BODY}\end{{tabular}}}}
        \caption*{{$^a$ p < 0.1}}\end{{table}}""",
}


@pytest.mark.parametrize("source", CAPTIONED.values(), ids=CAPTIONED)
def test_a_table_has_its_headers_caption_note_and_number(read, cells, source):
    document = read("latex", paper(rf"See \ref{{key}}.\par {source}{NEXT}"))
    assert cells(document) == GROUPED | {"Z | n": "9"}
    first, second = tables(document)
    assert (first.caption, first.notes, second.label) == ("Table 1: Sizes, by name", "^{a} p < 0.1", "Table 2")
    assert (prose(document), document.gaps) == (["See 1."], ())


GRID = r"& n \\ A & 1"
LONG = rf"\begin{{longtable}}{{lr}}{GRID}\end{{longtable}}"
DELUXE = (
    r"\begin{deluxetable}{lr}\tablenum{7}\tablecaption{Own}\tablehead{& n}\startdata A & 1\enddata\end{deluxetable}"
)


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (rf"\begin{{talltblr}}[entry=none,label=none]{{}}{GRID}\end{{talltblr}}", [None, "Table 1"]),
        (rf"\begin{{longtblr}}{{}}{GRID}\end{{longtblr}}", ["Table 1", "Table 2"]),
        (rf"\begin{{tblr}}[caption=Unused]{{lr}}{GRID}\end{{tblr}}", [None, "Table 1"]),
        (rf"\begin{{tblr}}[long,caption=Used]{{lr}}{GRID}\end{{tblr}}", ["Table 1", "Table 2"]),
        (LONG, [None, "Table 2"]),
        (rf"{{\def\LTcaptype{{none}}{LONG}}}", [None, "Table 1"]),
        (LONG.replace(GRID, rf"\caption*{{Title}}\\{GRID}"), [None, "Table 2"]),
        (NEXT.replace(r"\caption{Next}", r"\caption*{Table S3. Own}"), ["Table S3", "Table 1"]),
        (NEXT.replace("{table}", "{threeparttable}"), ["Table 1", "Table 2"]),
        (NEXT.replace("{table}", "{specialtable}"), ["Table 1", "Table 2"]),
        (NEXT.replace(r"\caption", r"\captionabove"), ["Table 1", "Table 2"]),
        (
            r"\def\own{\def\@captype{table}\caption}" + NEXT.replace("table", "figure").replace("caption", "own"),
            ["Table 1", "Table 2"],
        ),
        (DELUXE, ["Table 7", "Table 1"]),
    ],
)
def test_only_what_latex_counts_shifts_the_next_number(read, source, labels):
    assert [table.label for table in tables(read("latex", paper(rf"{source}\section{{More}}{NEXT}")))] == labels


def tabular(spec, rows, name="tabular"):
    return rf"\begin{{{name}}}{{{spec}}}{rows}\end{{{name}}}"


CELLS = {
    "a title over a rule's last column": (
        tabular("lccc", rf"& & Size & \\ \cmidrule(lr){{2-3}} {HEAD}\midrule {BODY}"),
        GROUPED,
    ),
    "a title in a short row, with no full rule": (tabular("lccc", rf"& Size \\ \cline{{2-3}} {HEAD} {BODY}"), GROUPED),
    "a title over a double rule": (
        tabular("lccc", rf"& & Size & \\ \hhline{{~*{{2}}{{=}}~}} {HEAD}\hhline{{====}} {BODY}"),
        GROUPED,
    ),
    "a title over tabularray's rule": (
        tabular("hline{2}={2-3}{},hline{3}={}", rf"& & Size & \\ {HEAD} {BODY}", "tblr"),
        GROUPED,
    ),
    "spans that miss their rules": (
        tabular(
            "lcccccc",
            r"""& \multicolumn{2}{c}{Old} & \multicolumn{3}{c}{New} \\ \cmidrule(r){2-4}\cmidrule(l){5-7}
            & a & b & c & a & b & c \\\midrule Z & 1 & 2 & 3 & 4 & 5 & 6""",
        ),
        {"Z | Old / a": "1", "Z | Old / b": "2", "Z | Old / c": "3"}
        | {"Z | New / a": "4", "Z | New / b": "5", "Z | New / c": "6"},
    ),
    "one rule that runs on past a span": (
        tabular("lccc", rf"& \multicolumn{{2}}{{c}}{{Size}} & \\ \cline{{2-4}} {HEAD}\hline {BODY}"),
        GROUPED,
    ),
    "an icon is no label": (tabular("lr", r"& n \\ \includegraphics[width=1em]{ant} A & 1"), {"A | n": "1"}),
    "a rule between groups of rows widens nothing": (
        tabular("llc", r"Set & Net & Acc \\\hline A & x1 & 1.5 \\ & x2 & 2.5 \\\cline{1-2} B & x1 & 3.5"),
        {"A / x1 | Acc": "1.5", "A / x2 | Acc": "2.5", "B / x1 | Acc": "3.5"},
    ),
    "spans hide what is typed under them": (
        tabular(
            "cell{2,5}{1}={c=3}{},cell{3}{1}={r=2}{m}",
            r"Set & Net & Acc \\\hline Dev & Dev & Dev \\ A & p & 1.5 \\ old & q & 2.5 \\ Test & 7 & 7 \\ B & p & 3.5",
            "tblr",
        ),
        {"Dev / A / p | Acc": "1.5", "Dev / A / q | Acc": "2.5", "Test / B / p | Acc": "3.5"},
    ),
    "tabularray's styles": (
        tabular(
            r"colspec={lQ[si={round-mode=places}]ccc},column{3}={si={round-mode=places,round-precision=1}},"
            r"row{1}={guard},column{Y}={mode=math},cell{even}{Z}={appto=\%}",
            r"& Top 1.255 & Top 2.55 & c & d \\ A & 1.255 & 2.55 & 10^3 & 4 \\",
            "tblr",
        ),
        {"A | Top 1.255": "1.26", "A | Top 2.55": "2.6", "A | c": "10^{3}", "A | d": "4%"},
    ),
    "deluxetable's columns and sections": (
        r"""\begin{deluxetable}{lChDc}\tablehead{\colhead{Star} & \colhead{M} & \nocolhead{Old} & \multicolumn2c{Flux}
        & \colhead{z}}\decimals\startdata\cutinhead{Dwarfs} A & -1^{+2}_{-3} & 99 & 22.25 & \phn4 \\
        \sidehead{Giants} B & $5\pm1$ & 98 & 6.5 & \nodata\enddata\end{deluxetable}""",
        {"Dwarfs / A | M": "−1^{+2}_{−3}", "Dwarfs / A | Flux": "22.25", "Dwarfs / A | z": "4"}
        | {"Giants / B | M": "5 ± 1", "Giants / B | Flux": "6.5", "Giants / B | z": "…"},
    ),
    "the paper's own column types": (
        r"""\newcolumntype{d}[1]{D{,}{#1}{-1}}\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}
        \newcolumntype{P}{r@{$\pm$}l}\newcolumntype{R}{S[round-mode=places]}\newcolumntype{X}{X}"""
        + tabular(
            r"ld{\pm}H*{1}{PR}c<{\%}",
            r"& a & Old & \multicolumn{2}{c}{b} & {c} & \multicolumn{1}{c}{d} \\ A & -1.5,0.1 & 99 & 7 & 2 & 1.255 & 4",
        ),
        {"A | a": "−1.5 ± 0.1", "A | b": "7 ± 2", "A | c": "1.26", "A | d": "4%"},
    ),
    "a column whose box is printed after all": (
        tabular(r"l>{\setbox0=\hbox\bgroup}c<{\egroup\box0}", GRID),
        {"A | n": "1"},
    ),
    "a column type that names itself": (r"\newcolumntype{X}{XX}" + tabular("lX", GRID), {"A | n": "1"}),
    "indents inside boxes, and of two depths": (
        tabular(
            "lr",
            r"""& n \\\hline \multicolumn{1}{l}{\hspace{6pt}Called} & 9 \\ \textit{\hspace{15pt}Answered} & 5 \\
            \hspace{1em}\hspace{2em}Male & 3 \\ \hspace{2mm}Age & 2 \\ \hspace{3mm}Total & 1""",
        ),
        {"Called | n": "9", "Called / Answered | n": "5", "Called / Answered / Male | n": "3"}
        | {"Age | n": "2", "Total | n": "1"},
    ),
    "struts and spaces print nothing": (
        tabular(
            "lrr",
            r"""& a & b \bigstrut[t]\\ [0.5ex] \hline \rowcolor{gray}[0pt][0pt] A & \raisebox{1ex}[0pt][0pt]{1}
            & {\ul 2} \\ [1, 2] & \setmainfont{Arial}{3} & 4 \bigstrut[b]\\[-\medskipamount]""",
        ),
        {"A | a": "1", "A | b": "2", "[1, 2] | a": "3", "[1, 2] | b": "4"},
    ),
    "an environment that wraps a table": (
        r"\let\old\longtable\let\endold\endlongtable\renewenvironment{longtable}{\small\old}{\endold}" + LONG,
        {"A | n": "1"},
    ),
    "the rows that tabularray repeats are the header": (
        tabular("rowhead=2", r"Name & Time & Size \\ of it & 10 & 20 \\ A & 1.5 & 2.5", "tblr"),
        {"A | Time / 10": "1.5", "A | Size / 20": "2.5"},
    ),
    "makecell's spans": (
        tabular("llr", r"Set & Net & n \\\hline \multirowcell{2}[0pt][l]{Big\\set} & p & 1 \\ & q & \gape{2}"),
        {"Big set / p | n": "1", "Big set / q | n": "2"},
    ),
    "a table in a cell of another": (
        tabular("lcc", r"& m & Parts \\\hline Ant & 12 &" + tabular("lc", r"& n \\ B & 1 \\ C & 2")),
        {"Ant | m": "12", "B | n": "1", "C | n": "2"},
    ),
}


@pytest.mark.parametrize(("source", "expected"), CELLS.values(), ids=CELLS)
def test_cells(read, cells, source, expected):
    document = read("latex", paper(source))
    assert cells(document) == expected
    assert (prose(document), document.gaps) == ([], ())


@pytest.mark.parametrize(
    "source",
    [
        tabular("lr", GRID, "journaltabular"),
        r"\halign{#&#\cr & n\cr A & 1\cr}",
        r"\begin{tabbing}Name \= n \\ A \> 1\end{tabbing}",
        rf"\journaltable{{{GRID}}}",
        tabular("cell{mine}{1}={c=2}{}", GRID, "tblr"),
    ],
)
def test_rows_in_unknown_markup_are_a_gap_and_no_prose(read, source):
    document = read("latex", paper(source))
    assert ([gap.kind for gap in document.gaps], prose(document)) == (["table_not_found"], [])


@pytest.mark.parametrize("brackets", [("$", "$"), (r"\(", r"\)")])
def test_a_matrix_in_a_sentence_is_no_table(read, brackets):
    document = read("latex", paper(r"With {}\begin{{bmatrix}} 1 & 2 \\ 3 & 4\end{{bmatrix}}{} here.".format(*brackets)))
    assert (len(prose(document)), document.gaps) == (1, ())
