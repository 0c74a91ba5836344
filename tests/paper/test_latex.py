import gzip
import shutil

import pytest

from citeark_engine import InputError
from citeark_engine._understand import inventory_of
from citeark_engine.converters._latex import macros
from citeark_engine.paper import parse_paper


def paper(body, preamble="", style="article"):
    return f"\\documentclass{{{style}}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def prose(document):
    return [block.text for block in document.blocks if block.kind == "paragraph"]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"$-0.50$, --3, 1--2, 82.1\%% 99.9", "−0.50, –3, 1–2, 82.1%"),
        (r"$1.2\times10^{-3}$, $10^2 5$, $12{,}345$, 12\,345", "1.2 × 10^{−3}, 10^{2}5, 12,345, 12\u2009345"),
        (r"$82.1_{\pm 0.3}$ and 82.1{\tiny$\pm$0.3} in $[0.1, 0.3]$", "82.1 ± 0.3 and 82.1 ± 0.3 in [0.1, 0.3]"),
        (r"82.1\tnote{1} 5\textsuperscript{2} 7\footnote{9 runs} \phantom{0}3", "82.1^{1} 5^{2} 7 3"),
        (r"\textcolor{red!50}{1.5}\hspace{2mm}\scalebox{0.8}{2.5}\vspace{-3pt} \kern-2pt 3.5", "1.5 2.5 3.5"),
        (r"\num{1.23(4)}, \num{1,5e-3}, \SI{12}{\milli\second}", "1.23 ± 0.04, 1.5 × 10^{−3}, 12 ms"),
        (r"\num[round-mode=places,round-precision=1]{82.149} \qtyrange{1}{2}{\percent}", "82.1 1 to 2 %"),
        (r"Na\"ive $\alpha \leq 0.05$ \verb|50%| \citep[p.~4]{ng}", "Naïve α ≤ 0.05 50% [@ng]"),
        (r"\newcommand{\res}[2][0.1]{$#2\pm#1$}\res{5} \res[0.2]{6}", "5 ± 0.1 6 ± 0.2"),
        (r"\def\acc{1}{\def\acc{2}\acc} \let\old\acc\def\acc{3}\old{} \acc", "2 1 3"),
        (r"\def\pair(#1,#2){#2/#1}\pair(1,2) \NewDocumentCommand\x{O{7}m}{#1:#2}\x{8}", "2/1 7:8"),
        (r"\newif\ifold\oldfalse\ifold 1\else 2\fi{} \iffalse 3 \ifx ab\fi\fi 4", "2 4"),
        (r"\let\plain\textbf\renewcommand{\textbf}[1]{\plain{#1}}\textbf{5}", "5"),
        (r"\def\sym#1{\ifmmode^{#1}\else\(^{#1}\)\fi}0.5\sym{**} \pbox{2cm}{7}", "0.5^{**} 7"),
        (r"$\overline{x} = 3$", "x\u0305 = 3"),
        (r"\rule[.5ex]{.5em}{.4pt}0.4 \rule[-1ex]{0pt}{3ex}0.5 \rule{0pt}{2ex}0.6", "\ufffd0.4 0.5 0.6"),
        (r"\mysign0.5 and \mypair{1}{2}", "\ufffd0.5 and 1 2"),
    ],
)
def test_text_is_what_latex_would_print(read, source, text):
    assert prose(read("latex", paper(source))) == [text]


TABLES = {
    "booktabs": (
        r"""\resizebox{0.9\linewidth}{!}{\begin{tabular}{@{}ll*{2}{c}@{}}\toprule
        \multirow{2}{*}{Data} & & \multicolumn{2}{c}{Top-$k$} \\ \cmidrule(lr){3-4} & & 1 & 5 \\ \midrule
        \multirow{2}{*}{A} & Net~\cite{ng} & 1.1 & \textbf{1.5} \\[2pt] \rowcolor{gray!10} & Ours & 2.1 & 2.5 \\
        % & Old & 9.9 & 9.9 \\
        & Net & 3.1 & -- \\ \multirow{-2}{*}{B} & Ours & \multicolumn{2}{c}{4.1} \\ \bottomrule\end{tabular}}""",
        {
            "A / Net | Top-k / 1": "1.1",
            "A / Net | Top-k / 5": "1.5",
            "A / Ours | Top-k / 1": "2.1",
            "A / Ours | Top-k / 5": "2.5",
            "B / Net | Top-k / 1": "3.1",
            "B / Net | Top-k / 5": "–",
            "B / Ours | Top-k": "4.1",
        },
    ),
    "columns joined by their specification": (
        r"""\begin{tabular}{l r@{.}l r@{$\,\pm\,$}l} & \multicolumn{2}{c}{Time} & \multicolumn{2}{c}{Acc} \\ \hline
        A & 12 & 50 & 82.1 & 0.3 \end{tabular}""",
        {"A | Time": "12.50", "A | Acc": "82.1 ± 0.3"},
    ),
    "siunitx": (
        r"""\sisetup{round-mode=places}\begin{tabular}{l S[table-format=1.2] S[round-precision=1]}
        & {Top 1.255} & {Bias} \\ \midrule A & \bfseries 0.125 & -1.26 \end{tabular}""",
        {"A | Top 1.255": "0.13", "A | Bias": "−1.3"},
    ),
    "headers of two lines": (
        r"""\begin{tabular}{|l|c|c|}\hline & \makecell{Test\\acc} & \begin{tabular}[c]{@{}c@{}}Train\\ time\end{tabular}
        \\ \hline \multicolumn{3}{|c|}{Small} \\ \hline A & 1.0 & 2.0 \\ \hline\end{tabular}""",
        {"Small / A | Test acc": "1.0", "Small / A | Train time": "2.0"},
    ),
    "a label on its group's middle row": (
        r"""\begin{tabular}{llr} Data & Net & Acc \\ \hline A & x & 1 \\ \hline
        & x & 2 \\ B & y & 3 \\ & z & 4 \\ \hline\end{tabular}""",
        {"A / x | Acc": "1", "B / x | Acc": "2", "B / y | Acc": "3", "B / z | Acc": "4"},
    ),
    "sub-tables": (
        r"""\begin{subtable}{0.5\textwidth}\caption{Dev}\begin{tabular}{lr} & Acc \\ A & 1.0\end{tabular}\end{subtable}
        \subfloat[Test]{\begin{tabular}{lr} & Acc \\ A & 2.0\end{tabular}}""",
        {"(a) Dev / A | Acc": "1.0", "(b) Test / A | Acc": "2.0"},
    ),
}


@pytest.mark.parametrize(("source", "expected"), TABLES.values(), ids=TABLES)
def test_tables(read, cells, source, expected):
    document = read("latex", paper(rf"\begin{{table*}}[t]\centering {source}\caption{{Scores}}\end{{table*}}"))
    assert cells(document) == expected
    assert {block.table.label for block in document.blocks if block.table} == {"Table 1"}
    assert (document.gaps, prose(document)) == ((), [])


def test_a_long_table_is_one_table(read, cells):
    source = r"""See Table~\ref{long}.\begin{longtable}{lr}\caption{All}\label{long}\\ Name & n \\ \hline\endfirsthead
    \caption{continued}\\ Name & n \\ \endhead \multicolumn{2}{r}{Over} \\ \endfoot A & 1 \\ B & 2 \\ \end{longtable}"""
    document = read("latex", paper(source))
    assert cells(document) == {"A | n": "1", "B | n": "2"}
    assert (prose(document), document.blocks[-1].table.caption) == (["See Table 1."], "Table 1: All")


def table(key):
    grid = r"\begin{tabular}{lr} & n \\ A & 1\end{tabular}"
    return rf"\begin{{table}}\caption{{Scores\label{{{key}}}}}{grid}\end{{table}}"


@pytest.mark.parametrize(
    ("style", "between", "numbers"),
    [
        ("article", "", ("1", "2")),
        ("IEEEtran", "", ("I", "II")),
        ("elsarticle", r"\appendix\section{More}", ("1", "A.2")),
        ("article", r"\setcounter{table}{0}\renewcommand{\thetable}{S\arabic{table}}", ("1", "S1")),
        ("article", r"\appendix\counterwithin{table}{section}\section{More}", ("1", "A.1")),
    ],
)
def test_tables_are_numbered_and_cited_as_in_print(read, style, between, numbers):
    document = read("latex", paper(r"Table~\ref{a}, \Cref{b}." + table("a") + between + table("b"), style=style))
    assert [block.table.label for block in document.blocks if block.table] == [f"Table {n}" for n in numbers]
    assert prose(document) == ["Table {}, Table {}.".format(*numbers)]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (r"\input{../outside}", "../outside"),
        (r"\ifnum\x>1 82.1\else 70.0\fi", "conditional"),
        (r"\begin{tabular}{lr} & n \\ A & \secret\end{tabular}", r"\secret"),
        (r"\begin{table}\caption{Picture}\includegraphics{t}\end{table}", "Table 1"),
        (r"\csvautotabular{scores.csv}", "csvautotabular"),
        (r"\DTLdisplaydb{scores}", "DTLdisplaydb"),
    ],
)
def test_what_was_not_read_is_reported(tmp_path, source, words):
    (tmp_path / "in").mkdir()
    (tmp_path / "outside.tex").write_text("82.1")
    (tmp_path / "in/a.tex").write_text(paper(source))
    document = parse_paper(tmp_path / "in/a.tex", tmp_path / "out").document
    assert [words in gap.message for gap in document.gaps] == [True]
    assert "82.1" not in str(document.blocks)


@pytest.mark.parametrize("source", [r"\def\a{\a\a}\a", r"\input{paper}"])
def test_endless_expansion_is_refused(read, monkeypatch, source):
    monkeypatch.setattr(macros, "MAX_TOKENS", 20_000)
    with pytest.raises(InputError, match="never ends"):
        read("latex", paper(source))


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    (root / "text").mkdir(parents=True)
    (root / "results").mkdir()
    (root / "text/main.tex").write_text(paper(r"We reach \input{../results/best}\%.", r"\usepackage{amsmath,ours}"))
    (root / "text/ours.sty").write_text(r"\newcommand\best{82.1}\renewcommand\section{\@startsection{section}{1}}")
    (root / "results/best.tex").write_text(r"\best")
    (root / "figure.tex").write_text(paper("A drawing", style="standalone"))
    return root


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_a_folder_or_an_archive(project, tmp_path, packing):
    source = shutil.make_archive(tmp_path / "source", packing, tmp_path, "project") if packing else project
    document = parse_paper(source, tmp_path / "out").document
    assert (prose(document), document.gaps) == (["We reach 82.1%."], ())


def test_the_digest_covers_what_the_paper_reads_and_nothing_else(project, tmp_path):
    def parse(name):
        return parse_paper(project, tmp_path / name, cache_dir=tmp_path / "cache")

    first = parse("first")
    (project / "text/main.log").write_text("compiled again")
    assert parse("same").paper.sha256 == first.paper.sha256
    (project / "results/best.tex").write_text("90.0")
    assert prose(parse("changed").document) == ["We reach 90.0%."]


def test_a_single_gzipped_file(tmp_path):
    (tmp_path / "2101.00001").write_bytes(gzip.compress(paper("Alone.").encode()))
    assert prose(parse_paper(tmp_path / "2101.00001", tmp_path / "out").document) == ["Alone."]


@pytest.mark.parametrize(
    "source",
    [
        r"\tabl[btp]{key}{Run times of two codes.}{\centering TABULAR}",
        r"\begin{table}\processtable{Run times of two codes.\label{key}} {TABULAR}{In ms.}\end{table}",
    ],
)
def test_a_journals_own_table_command_gives_the_caption(read, source):
    tabular = r"\begin{tabular}{lc} Code & Time \\ A & 1.5 \end{tabular}"
    (table,) = [b.table for b in read("latex", paper(source.replace("TABULAR", tabular))).blocks if b.table]
    assert (table.label, table.caption) == ("Table 1", "Table 1: Run times of two codes.")
    assert [cell.text for cell in table.cells] == ["1.5"]


def test_a_shaded_column_is_no_gap(read):
    table = (
        r"\begin{tabular}{l>{\columncolor{gray}}c} & \multicolumn{1}{>{\columncolor{gray}}c}{F} \\ A & 1 \end{tabular}"
    )
    assert not read("latex", paper(table)).gaps


def test_a_number_knows_the_macro_that_printed_it(read):
    source = r"""\newcommand{\NIter}{6}\newcommand{\Base}{-94.5}\begin{document}
    It converged after $L = \NIter$ iterations, at \num{\Base} nT and 12.5\% error.
    \begin{tabular}{ll} Run & Level \\ \hline First & \Base \end{tabular}\end{document}"""
    document = read("latex", source)
    found = [(number.value, number.macro) for number in inventory_of(document).measurements]
    assert found == [("-94.5", "Base"), ("6", "NIter"), ("-94.5", "Base"), ("12.5", None)]
    assert document.blocks[0].text == "It converged after L = 6 iterations, at −94.5 nT and 12.5% error."


def test_a_regression_tables_last_rows_are_its_notes(read):
    rows = r" & (1) & (2)\\ \hline Age & 0.5$^{*}$ & 0.6\\ \hline Note: & \multicolumn{2}{r}{$^{*}p<0.1$}\\"
    source = rf"\begin{{table}}\caption{{Fits}}\begin{{tabular}}{{lcc}}{rows}\end{{tabular}}\end{{table}}"
    found = inventory_of(read("latex", paper(source)))
    assert [m.value for m in found.measurements if m.kind == "table"] == ["0.5", "0.6"]
    assert found.tables[0].notes == "Note: *p < 0.1"


def test_the_computer_societys_tables_have_arabic_numbers(read):
    source = paper(table("a"), style="IEEEtran").replace("{IEEEtran}", "[10pt,journal,compsoc]{IEEEtran}")
    assert [block.table.label for block in read("latex", source).blocks if block.table] == ["Table 1"]


def test_of_stacked_scripts_the_lowered_comes_first(read):
    assert prose(read("latex", paper("Both $b^k_1$ and $b_1^k$."))) == ["Both b_{1}^{k} and b_{1}^{k}."]
    assert prose(read("latex", paper("Its $R^2_{adj}$."))) == ["Its R^{2}_{adj}."]
