"""LaTeX source: one file, a folder or an archive. It is read, never compiled."""

import re
import tempfile
from functools import partial
from pathlib import Path

from attrs import frozen

from citeark_engine._document import Block, Document
from citeark_engine._errors import InputError
from citeark_engine._monitor import Monitor
from citeark_engine.converters._assemble import assemble, copy_image
from citeark_engine.converters._latex.body import BodyReader
from citeark_engine.converters._latex.dialects import standardised
from citeark_engine.converters._latex.inline import Printer
from citeark_engine.converters._latex.macro_marks import MARK, without_marks
from citeark_engine.converters._latex.macros import Expander
from citeark_engine.converters._latex.numbering import Numbering
from citeark_engine.converters._latex.project import open_project
from citeark_engine.converters._latex.syntax import Group, build_tree, groups_in


@frozen
class LatexConverter:
    """Reads LaTeX with its macros and `\\input`s. What only TeX could work out is reported as a gap."""

    @property
    def identity(self) -> str:
        return "latex/11"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        with tempfile.TemporaryDirectory() as scratch:
            main, root, gaps = open_project(paper, Path(scratch), monitor)
            expander = Expander(main, root, monitor)
            tokens = expander.expand()
            tree = standardised(build_tree(tokens))
            body = next((group for group in groups_in(tree) if group.name == "document"), None)
            if body is None:
                raise InputError(f"{main.name} has no \\begin{{document}}. Give the paper's main file, or its folder.")
            preamble = [node for node in tree if not (isinstance(node, Group) and node.name)]
            style = re.search(r"\\documentclass((?:\[[^\]]*\])?)\s*\{([\w-]+)\}", "".join(tokens[:5000]))

            # Twice, as LaTeX does: a table is often cited before it has its number.
            printer = Printer()
            for target in (None, images):
                monitor.raise_if_cancelled()
                printer = Printer(references=printer.references)
                numbering = Numbering.of_class(style[2], style[1]) if style else Numbering.of_class("", "")
                reader = BodyReader(printer, numbering, partial(copy_image, root, images=target))
                reader.read(preamble)
                reader.blocks.clear()
                reader.gaps.clear()
                printer.links.clear()
                reader.read(body.nodes)
        blocks = list(map(without_marks, [Block(kind="heading", text=reader.title, level=1), *reader.blocks]))
        year = re.search(r"\b(?:19|20)\d\d(?:-\d\d){0,2}\b", MARK.sub("", reader.date))
        return assemble(
            blocks,
            title=blocks[0].text or main.stem,
            date=year[0] if year else None,
            links=printer.links,
            gaps=(*gaps, *expander.gaps, *reader.gaps),
        )
