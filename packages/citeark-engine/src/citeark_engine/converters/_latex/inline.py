"""LaTeX within a line, as the plain text that it prints."""

import logging
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from attrs import Factory, define

from citeark_engine._document import UNREADABLE
from citeark_engine.converters._latex import siunitx
from citeark_engine.converters._latex.macro_marks import marked
from citeark_engine.converters._latex.syntax import (
    Cursor,
    Group,
    MacroDigit,
    Node,
    build_tree,
    is_command,
    source_of,
    tokenize,
)
from citeark_engine.converters._text import in_colour, lowered, one_line, raised


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {f"\\{name}": value for value, names in rows.items() for name in names.split()}


# Commands that print nothing, by their arguments. Those that wrap text list only what comes before it.
SILENT = _table(
    {
        "": "bf it em rm sf tt sc sl bfseries itshape mdseries upshape scshape rmfamily sffamily ttfamily normalfont "
        "boldmath unboldmath tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge centering "
        "raggedright raggedleft arraybackslash noindent relax protect strut mathstrut selectfont left right "
        "big Big bigg Bigg bigl bigr Bigl Bigr displaystyle textstyle scriptstyle limits nonumber maketitle "
        "ignorespaces unskip leavevmode textbf textit textsl textsc texttt textsf textrm textup textnormal emph "
        "underline ul uline mathbf mathit mathrm mathsf mathtt mathcal mathbb boldsymbol bm pmb mbox hbox fbox boxed "
        "hl llap rlap smash begingroup endgroup bgroup egroup expandafter global long tabcolsep - / ! @ "
        "phantomsection tableofcontents printbibliography makeatletter makeatother text detokenize phn phd phs "
        "insertTableNotes rotate hfil hss",
        "s": "operatorname",
        "sm": "vspace",
        "m": "label phantom hphantom vphantom index bibliography bibliographystyle nocite pagestyle thispagestyle "
        "noalign sout xout st cancel bcancel xcancel linespread rowfont newlength thanks hyphenation "
        "pgfmathparse phm fontseries fontfamily fontshape includegraphics",
        "om": "deleted colorbox cellcolor setmainfont arrayrulecolor todo captionsetup author affil "
        "affiliation address institute email rotatebox addbibresource marginpar RowStyle",
        "mm": "setlength addtolength fontsize setcounter addtocounter pgfmathsetmacro pgfmathtruncatemacro",
        "mo": "scalebox adjustbox",
        "o": "added shortstack makecell thead hyperref bigstrut gape rothead pagebreak nopagebreak",
        "oo": "makebox framebox",
        "ooom": "parbox pbox",
        "omomo": "multirow",
        "moo": "multirowcell multirowthead raisebox",
        "omoo": "rowcolor columncolor",
        "ommm": "definecolor rowcolors addcontentsline",
    }
)
_SYMBOLS = _table(
    {
        " ": "quad qquad enspace hfill newline par linebreak xspace ; : > smallskip medskip bigskip newpage clearpage",
        "\u2009": ", thinspace",
        " ± ": "pm textpm",
        "£": "pounds textsterling mathsterling",
        "€": "euro texteuro",
        "¥": "yen textyen",
        "$": "textdollar",
        " × ": "times texttimes",
        " ≤ ": "le leq leqslant",
        " ≥ ": "ge geq geqslant",
        " ≈ ": "approx simeq",
        " ≠ ": "ne",
        "…": "nodata",
        "|": "textbar",
        "/": "slash",
        "∼": "sim",
        "~": "textasciitilde",
        "−": "textminus",
        "<": "textless lt",
        ">": "textgreater gt",
        "*": "ast star textasteriskcentered",
        "†": "dag dagger textdagger",
        "‡": "ddag ddagger textdaggerdbl",
        "✓": "checkmark cmark",
        "✗": "xmark",
        "LaTeX": "LaTeX",
    }
) | {"\\ ": " ", "\\\n": " ", r"\{": "{", r"\}": "}", r"\_": "_", r"\%": "%", r"\&": "&", r"\#": "#", r"\$": "$"}
_ACCENTS = {f"\\{name}" for name in (*"'\"`^~=.cuvHrk", "hat", "bar", "tilde", "vec", "dot")}
_WIDE_ACCENTS = {r"\overline": r"\bar", r"\widehat": r"\hat", r"\widetilde": r"\tilde"}
_TEXT_MODE = {rf"\{name}" for name in ("text", "textrm", "textbf", "textit", "textsc", "textnormal", "mbox")}
_LENGTHS = {rf"\{name}" for name in ("kern", "hskip", "vskip", "tabcolsep", "looseness", "parindent", "baselineskip")}
_LENGTH = re.compile(r"[ =]*-?[\d.]+ ?(?:pt|em|ex|mm|cm|in|mu)?")
TABULARS = {"tabular": "om", "tabular*": "mom", "tabularx": "mom", "tabulary": "mom", "longtable": "om", "array": "om"}
TABULARS |= {"xltabular": "omom", "longtable*": "om"}
ENVIRONMENT_ARGUMENTS = {"minipage": "ooom", "subtable": "om", "subfigure": "om", "adjustbox": "m", "multicols": "m"}
ENVIRONMENT_ARGUMENTS |= {"wraptable": "omom", "wrapfigure": "omom", "adjustwidth": "mm", "spacing": "m"}


@cache
def _library() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    # Its warnings would otherwise land on the user's terminal.
    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())
    return LatexNodes2Text()


@lru_cache(maxsize=4096)
def _symbol(source: str) -> str:
    try:
        text = str(_library().latex_to_text(source))
    except Exception:  # The library trips over commands whose arguments it expects and is not given.
        return ""
    return "" if re.search(r"%(?:\(\w+\))?s", text) else text  # Or it gives its template, unfilled.


def math_to_text(source: str) -> str:
    return Printer().print(build_tree(tokenize(source.strip().strip("$"))), in_math=True)


@define
class Printer:
    """Also collects what the line holds beside its text: links, footnotes and commands that it does not know."""

    references: dict[str, tuple[str, str]] = Factory(dict)
    """For each `\\label`, the kind (`Table`) and the number."""
    number_options: dict[str, str] = Factory(dict)
    column_types: dict[str, tuple[str, list[Node]]] = Factory(dict)
    """The signature and the definition of each `\\newcolumntype`."""
    links: list[str] = Factory(list)
    footnotes: list[str] = Factory(list)
    unknown: list[str] = Factory(list)
    in_table: bool = False
    """There citations are left out, so that a row is named as the code's output would name it."""

    def line(self, nodes: Sequence[Node]) -> str:
        text = re.sub(r"(?<=[(\[]) +| +(?=[)\],;]|\.(?!\d))", "", self.print(nodes))
        return one_line(re.sub(r"\^\{ ?(±[^{}]*)\}|_\{ ?(±[^{}]*)\}", r" \1\2", text).replace("^{∘}", "°"))

    def print(self, nodes: Sequence[Node], *, in_math: bool = False) -> str:
        cursor, parts = Cursor(nodes), []
        for node in cursor:
            if isinstance(node, Group):
                inside = Cursor(node.nodes)
                inside.arguments(TABULARS.get(node.name) or ENVIRONMENT_ARGUMENTS.get(node.name, ""))
                parts.append(self.print(inside.rest(), in_math=in_math or node.name == "math"))
            elif isinstance(node, MacroDigit):
                parts.append(marked(node))
            elif node in ("$", "$$", r"\(", r"\)"):
                in_math = node == r"\(" or (node != r"\)" and not in_math if node != "$$" else in_math)
            elif is_command(node):
                parts.append(self._command(node, cursor, in_math))
            # A macro such as Stata's `\sym` asks whether it is in a formula, and is always told that it is.
            elif node in ("^", "_") and (in_math or isinstance(cursor.peek(), Group)):
                parts.append((raised if node == "^" else lowered)(self._script(cursor)))
            elif in_math:
                spaced = {" ": " " * (parts[-1:] == [","]), "-": "−", "=": " = ", "<": " < ", ">": " > ", "~": " "}
                parts.append(spaced.get(node, node))
            elif node in ("-", "`", "'") and parts and parts[-1] + node in ("--", "–-", "``", "''"):
                parts[-1] = {"--": "–", "–-": "—", "``": "“", "''": "”"}[parts[-1] + node]
            else:
                parts.append({"~": "\xa0", "&": " "}.get(node, node))
        return "".join(parts)

    def _script(self, cursor: Cursor) -> str:
        (script,) = cursor.arguments("m")
        if len(script) == 1 and (script[0] in ("\\text", "\\mathrm", "\\mathbf")) and isinstance(cursor.peek(), Group):
            (script,) = cursor.arguments("m")
        return self.print(script, in_math=True)

    def _command(self, name: str, cursor: Cursor, in_math: bool) -> str:
        def take(signature: str) -> list[str]:
            return [self.print(argument, in_math=in_math) for argument in cursor.arguments(signature)]

        def raw(signature: str) -> str:
            return source_of(cursor.arguments(signature)[-1])

        if name in _LENGTHS:
            ahead = (node if isinstance(node, str) else "{" for node in cursor.nodes[cursor.index : cursor.index + 16])
            length = _LENGTH.match("".join(ahead))
            cursor.index += length.end() if length else 0
            return ""
        if name in _TEXT_MODE and in_math:
            return self.print(cursor.arguments("m")[0])
        if name in SILENT:
            cursor.arguments(SILENT[name])
            return ""
        if name in _SYMBOLS:
            return _SYMBOLS[name]
        if (name := _WIDE_ACCENTS.get(name, name)) in _ACCENTS:
            letter = take("m")[0]
            return _symbol(f"{name}{{{letter}}}") if letter.isalpha() else letter or name[1:2] * (name in r"\~\^")
        match name[1:]:
            case "\\" | "hspace" | "item":
                label = take("so" if name != r"\hspace" else "sm")[-1]
                return f" {label} " if name == r"\item" else " "
            case "textcolor":
                colour = raw("om")
                return in_colour(take("m")[0], colour)
            case "color":
                colour = raw("om")
                return in_colour(self.print(cursor.rest(), in_math=in_math), colour) if colour == "white" else ""
            case "rule":
                # One that is lifted and has a width may be a minus. A strut has none.
                lift, width, _ = (re.search(r"^[^-]*[1-9]", source_of(each)) for each in cursor.arguments("omm"))
                return UNREADABLE if lift and width else ""
            case "replaced":
                return take("omm")[1]
            case "ensuremath":
                return self.print(cursor.arguments("m")[0], in_math=True)
            case "textsuperscript" | "tnote" | "tablenotemark" | "TblrNote" | "tmark":
                return raised(take("o" if name == r"\tmark" else "m")[0])
            case "textsubscript":
                return lowered(take("m")[0])
            case "footnote" | "tablefootnote" | "tabularnote" | "footnotetext" | "footnotemark":
                note = cursor.arguments("o" if name == r"\footnotemark" else "om")[1:]
                self.footnotes += map(self.line, note)
                return ""
            case "frac" | "dfrac" | "tfrac" | "nicefrac" | "sfrac":
                return " " + "/".join(part if re.fullmatch(r"[\w.]+", part) else f"({part})" for part in take("mm"))
            case "sqrt":
                return f"√({take('om')[1]})"
            case "multicolumn":
                return self.print(cursor.arguments("mmm")[2], in_math=in_math)
            case "texorpdfstring":
                return take("mm")[0]
            case "newcolumntype":
                letter, count = raw("m").strip(), raw("o").strip()
                signature = "m" * int(count) if re.fullmatch("[0-9]", count) else ""
                self.column_types[letter] = (signature, cursor.arguments("m")[0])
                return ""
            case "diagbox" | "backslashbox":
                return " / ".join(take("omm")[1:])
            case "ding":
                return "✓" if raw("m") in ("51", "52") else "✗"
            case "url" | "href":
                self.links.append(re.sub(r"\\(?=\W|_)", "", raw("m")))
                return self.links[-1] if name == r"\url" else ""
            case "ref" | "eqref" | "autoref" | "cref" | "Cref" | "vref" | "pageref" | "subref":
                return ", ".join(self._reference(name, key.strip()) for key in raw("sm").split(","))
            case "citet" | "textcite" | "citeauthor" | "newcite":
                return raw("soom")
            case "sisetup":
                self.number_options |= siunitx.parse_options(raw("m"))
                return ""
            case "num" | "tablenum" | "SI" | "qty" | "numrange" | "SIrange" | "qtyrange":
                options = self.number_options | siunitx.parse_options(raw("o"))
                values = take("mm" if name.endswith("range") else "m")
                unit = "" if "num" in name else f" {self._unit(cursor)}"
                return " to ".join(siunitx.format_numbers(value, options) for value in values) + unit
            case "si" | "unit":
                return self._unit(cursor)
        if "cite" in name:
            keys = raw("soom")
            return "" if self.in_table else f"[@{keys}]"
        return _symbol(name) or self._unknown(name, cursor, in_math)

    def _unit(self, cursor: Cursor) -> str:
        nodes = cursor.arguments("om")[1]
        return "".join((isinstance(node, str) and siunitx.UNITS.get(node)) or self.print([node]) for node in nodes)

    def _reference(self, command: str, key: str) -> str:
        kind, number = self.references.get(key, ("", "??"))
        if command == r"\eqref":
            return f"({number})"
        return "??" if command == r"\pageref" else number if command in (r"\ref", r"\subref") else f"{kind} {number}"

    def _unknown(self, name: str, cursor: Cursor, in_math: bool) -> str:
        self.unknown.append(name)
        following = cursor.peek()
        if isinstance(following, str) and following.isdigit():
            return UNREADABLE  # It may be a sign.
        if following == "[":
            cursor.arguments("o")
        arguments = []
        while isinstance(group := cursor.peek(), Group) and not group.name:
            arguments.append(self.print(cursor.arguments("m")[0], in_math=in_math))
        return " ".join(arguments)
