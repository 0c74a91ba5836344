"""Walks a LaTeX document, giving its blocks and numbering its sections, tables and figures as LaTeX would."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from attrs import evolve

from citeark_cap.content import Gap
from citeark_engine._document import Block
from citeark_engine._tables import is_number
from citeark_engine.converters._latex.floats import as_table_float, with_captions
from citeark_engine.converters._latex.inline import ENVIRONMENT_ARGUMENTS, TABULARS, Printer
from citeark_engine.converters._latex.numbering import Numbering, styled
from citeark_engine.converters._latex.rows import holds_rows
from citeark_engine.converters._latex.syntax import PARAGRAPH, Cursor, Group, Node, groups_in, source_of, without
from citeark_engine.converters._latex.tabular import read_tabular

_HEADINGS = ("chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
_FORMULAS = {"equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray", "displaymath"}
_FORMULAS |= {"IEEEeqnarray", "xalignat", "empheq"}
_DRAWINGS = {"tikzpicture", "picture", "pspicture", "circuitikz"}
_CODE = {"algorithmic", "algorithm"}
_FLOAT = re.compile(r"(?!sub)\w*(table|figure)")
_TABLE_COMMAND = re.compile(r"tab|tbl", re.I)
_UNREAD_TABLES = re.compile(r"pgfplotstabletypeset\w*|csvauto\w+|csvreader|DTLdisplay\w+")
_CAPTIONS = re.compile(r"(?:sub|table|top|bottom|bi)?caption(?:of|above|below)?|tbl")


class BodyReader:
    def __init__(self, printer: Printer, numbering: Numbering, copy_image: Callable[[str], str | None]) -> None:
        self.blocks: list[Block] = []
        self.gaps: list[Gap] = []
        self.title = self.date = ""
        self._printer, self._numbering, self._copy_image = printer, numbering, copy_image
        self._line: list[Node] = []
        self._float = ""
        self._in_part = False
        self._parts = 0
        self._labelled = ("", "??")
        self._float_start = 0

    def read(self, nodes: Sequence[Node]) -> None:
        cursor = Cursor(nodes)
        for node in cursor:
            if isinstance(node, Group):
                self._group(node)
            elif not self._command(node, cursor):
                self._line.append(node)
        self._flush()

    def _flush(self) -> None:
        nodes, self._line = self._line, []
        text = self._printer.line(nodes)
        if holds_rows(nodes) and re.search(r"\d", text):
            message = f"A table in markup that is not known was not read ({text[:60]}…). Give the PDF."
            self.gaps.append(Gap(kind="table_not_found", message=message))
            self.blocks.append(Block(kind="code", text=source_of(nodes).strip()))
        # Loose text in a float is its notes, or the lengths given to a box around the table.
        elif text and (not self._float or re.search(r"[^\W\d_]{3}|[<≤]", text)):
            self.blocks.append(Block(kind="footnote" if self._float else "paragraph", text=text))
        self.blocks += (Block(kind="footnote", text=note) for note in self._printer.footnotes)
        self._printer.footnotes.clear()

    def _in_math(self) -> bool:
        return sum(map(self._line.count, ("$", r"\(", r"\)"))) % 2 == 1

    def _add(self, block: Block) -> None:
        self._flush()
        self.blocks.append(block)

    def _command(self, command: str, cursor: Cursor) -> bool:
        name, numbering = command[1:] if command[:1] == "\\" else "", self._numbering

        def raw(signature: str) -> list[str]:
            return [source_of(argument).strip() for argument in cursor.arguments(signature)]

        if command in (PARAGRAPH, r"\item", r"\bibitem"):
            self._flush()
            if command != PARAGRAPH:
                self._line += [*cursor.arguments("om" if name == "bibitem" else "o")[0], " "]
        elif name in _HEADINGS:
            star, _, title = cursor.arguments("som")
            if not star and "paragraph" not in name:
                self._labelled = ("Section", numbering.step(name))
            self._add(Block(kind="heading", text=self._printer.line(title), level=max(2, _HEADINGS.index(name) + 1)))
        elif name in ("title", "icmltitle", "date"):
            setattr(self, name.removeprefix("icml"), self._printer.line(cursor.arguments("om")[1]))
        elif name in ("author", "affiliation", "address", "institute"):
            cursor.arguments("som")
        elif _CAPTIONS.fullmatch(name):
            star, *kind, _, text = cursor.arguments("smom" if name == "captionof" else "som")
            self._caption(source_of(kind[0]) if kind else self._float, text, bool(star), name == "subcaption")
        elif name in ("subfloat", "subtable", "subfigure", "subcaptionbox"):
            title, *_, content = cursor.arguments("moom" if name == "subcaptionbox" else "oom")
            self._environment(Group([Group([" "]), r"\caption", Group(title), *content], "subtable"))
        elif name == "label":
            self._printer.references[raw("m")[0]] = self._labelled
        elif name == "includegraphics":
            self._add(Block(kind="figure", image=self._copy_image(raw("m")[0])))
        elif name == "@listing":
            self._add(Block(kind="code", text=raw("m")[0]))
        elif command in (r"\[", "$$") and not (command == "$$" and self._in_math()):
            formula = takewhile(lambda node: node not in (r"\]", "$$"), cursor)
            self._add(Block(kind="formula", text=source_of(formula).strip()))
        elif name in ("@thetable", "@thefigure"):
            numbering.formats[name[4:]] = raw("m")[0]
        elif name in ("setcounter", "addtocounter"):
            counter, value = raw("mm")
            if re.fullmatch(r"-?\d{1,6}", value):
                numbering.counts[counter] = int(value) + numbering.counts[counter] * (name == "addtocounter")
        elif name in ("numberwithin", "counterwithin"):
            _, counter, parent = raw("smm")
            numbering.nest(counter, parent)
        elif name == "ContinuedFloat":
            numbering.counts[self._float] -= 1
        elif name == "appendix":
            top = "chapter" if numbering.counts["chapter"] else "section"
            numbering.counts[top], numbering.formats[top] = 0, rf"\Alph{{{top}}}"
            numbering.formats |= numbering.in_appendix
        elif _TABLE_COMMAND.search(name) and (table := as_table_float(cursor)):
            self._flush()
            self._environment(table)
        else:
            if _UNREAD_TABLES.fullmatch(name):
                self.gaps.append(
                    Gap(kind="table_not_found", message=f"A table made by {command} was not read. Give the PDF.")
                )
            return False
        return True

    def _caption(self, kind: str, nodes: list[Node], is_unnumbered: bool, is_part: bool) -> None:
        self._flush()
        if is_part or self._in_part:
            self._parts += 1
            letter = styled(self._parts, "alph")
            has_number = any(self._is_caption(block) for block in self.blocks[self._float_start :])
            self._numbering.counts[kind] += not has_number
            self._labelled = (kind.title(), self._numbering.show(kind) + letter)
            self._numbering.counts[kind] -= not has_number
            prefix = f"({letter}) "
        elif is_unnumbered or not kind:
            prefix = ""
        else:
            self._labelled = (kind.title(), self._numbering.step(kind))
            prefix = f"{' '.join(self._labelled)}: "
        cursor = Cursor(nodes)
        for node in cursor:
            if node == r"\label":
                self._command(r"\label", cursor)
        self.blocks.append(Block(kind="caption", text=(prefix + self._printer.line(nodes)).strip()))

    @staticmethod
    def _is_caption(block: Block) -> bool:
        return block.kind == "caption" and bool(re.match(r"(?:Table|Figure) \S+:", block.text))

    def _group(self, group: Group) -> None:
        if group.name and group.name != "math" and not (group.name != "tabular" and self._in_math()):
            self._flush()
            self._environment(group)
        elif any(_holds_blocks(inner) for inner in groups_in([group])) and not self._in_math():
            self._flush()
            self.read(group.nodes)
        else:
            self._line.append(group)

    def _environment(self, group: Group) -> None:
        name, cursor = group.name.rstrip("*"), Cursor(group.nodes)
        kind = _FLOAT.fullmatch(name)
        if kind and not self._float:
            self._float, self._float_start, self._parts = kind[1], len(self.blocks), 0
            options, formats = dict(self._printer.number_options), dict(self._numbering.formats)
            self._environment(group)
            self._float, self._printer.number_options, self._numbering.formats = "", options, formats
            self.blocks[self._float_start :] = with_captions(self.blocks[self._float_start :])
        elif group.name in TABULARS:
            self._tabular(group)
        elif name in _FORMULAS:
            self._formula(group)
        elif name in _CODE:
            self._add(Block(kind="code", text=source_of(group.nodes).strip()))
        elif name == "thebibliography":
            cursor.arguments("m")
            start = len(self.blocks)
            self.read(cursor.rest())
            self.blocks[start:] = [evolve(block, kind="reference") for block in self.blocks[start:]]
        elif name not in _DRAWINGS:
            if name == "abstract":
                self._add(Block(kind="heading", text="Abstract", level=2))
            cursor.arguments(ENVIRONMENT_ARGUMENTS.get(name, "o"))
            outer, self._in_part = self._in_part, self._in_part or name in ("subtable", "subfigure")
            self.read(cursor.rest())
            self._in_part = outer

    def _formula(self, group: Group) -> None:
        cursor, is_numbered = Cursor([*group.nodes, "\\\\"]), not group.name.endswith(("*", "math"))
        keys, counts = [], is_numbered
        for node in cursor:
            if node == r"\label":
                keys.append(source_of(cursor.arguments("m")[0]).strip())
            elif node in (r"\nonumber", r"\notag"):
                counts = False
            elif node == "\\\\":
                number = self._numbering.step("equation") if counts else "??"
                self._printer.references |= dict.fromkeys(keys, ("Equation", number))
                keys, counts = [], is_numbered
        self._add(Block(kind="formula", text=re.sub(r"\\label \{[^{}]*\}", "", source_of(group.nodes)).strip()))

    def _tabular(self, group: Group) -> None:
        inner = [g for g in groups_in(group.nodes) if g.name in TABULARS and g.nodes.count("&") > 2]
        if inner:  # The outer one may only set tables side by side.
            group = without(group, inner)
            own, _ = read_tabular(group, evolve(self._printer, unknown=[], footnotes=[], in_table=True))
            if any(is_number(cell.text) and cell.row for cell in own.cells):
                self._tabular(group)
            for table in inner:
                self._tabular(table)
            return
        printer = evolve(self._printer, unknown=[], in_table=True)
        content, captions = read_tabular(group, printer)
        if unknown := sorted(set(printer.unknown)):
            message = f"A table uses commands that are not known ({', '.join(unknown)}). Check it against the PDF."
            self.gaps.append(Gap(kind="unread_markup", message=message))
        if group.name == "longtable" and (r"\caption" not in captions or "*" in captions):
            self._numbering.step("table")
        outer, self._float = self._float, "table"
        self.read(captions)
        self._float = outer
        self._add(Block(kind="table", table=content))


def _holds_blocks(group: Group) -> bool:
    return group.name not in ("", "math") or any(
        n in (r"\caption", r"\includegraphics", r"\captionof") for n in group.nodes
    )
