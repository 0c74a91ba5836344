"""Markdown papers: CommonMark with pipe and HTML tables, TeX formulas, footnotes and front matter."""

import re
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import frozen

from citeark_cap.content import Gap
from citeark_engine._document import Document
from citeark_engine._errors import InputError
from citeark_engine._io.files import read_user_text
from citeark_engine._monitor import Monitor
from citeark_engine._tables import refuse_too_many_cells
from citeark_engine.converters._assemble import assemble, copy_image
from citeark_engine.converters._html import parse_html
from citeark_engine.converters._html_blocks import blocks_of

if TYPE_CHECKING:
    from markdown_it.rules_inline import StateInline

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.S)
_FENCE = re.compile(r"(^ {0,3}(?:```|~~~).*?^ {0,3}(?:```|~~~)[^\n]*$)", re.S | re.M)
_DELIMITER_ROW = re.compile(r"(?=.*\|)(?=.*-)[ \t|:+-]+")
_PANDOC_RULE = re.compile(r"^[ \t]*(?:-{3,}(?: +-{3,})+|\+(?:[-=:]{3,}\+){2,})[ \t]*$", re.M)
_INLINE_FORMS = (
    # `$5 or $10` is money: a closing dollar before a digit needs TeX between the two.
    ("tex-math", re.compile(r"\$(?=\S)((?:[^$\n]*[\\^_][^$\n]*|[-+<>=]))(?<=\S)\$|\$(?=\S)([^$\n]+)(?<=\S)\$(?!\d)")),
    ("tex-math", re.compile(r"\\\((.*?[\\^_=<].*?)\\\)")),
    ("sup", re.compile(r"\[\^([^\]\s]+)\]|\^([^\s^{}]+)\^")),
    ("sub", re.compile(r"(?<=[^\W\d]|\*)~(\w+(?:[,.]\w+)*)~")),
    # Not emphasis, which would turn 2*3*4 into 234.
    ("span", re.compile(r"(?<=\d)(\*+)(?=\d)")),
)


@frozen
class MarkdownConverter:
    """Reads Markdown. Figures are copied only from the paper's own folder, and nothing is downloaded."""

    @property
    def identity(self) -> str:
        return "markdown/11"

    def convert(self, paper: Path, *, images: Path | None, monitor: Monitor) -> Document:
        monitor.raise_if_cancelled()
        front, text = _split_front_matter(read_user_text(paper, "paper"))
        if "\0" in text or not (text.strip() or front):
            raise InputError(f"{paper.name} holds no Markdown text. Give the paper's own file.")
        refuse_too_many_cells(text.count("|") - text.count("|\n"))
        gaps: list[Gap] = []
        if isinstance(front.get("abstract"), str):
            text = f"{front['abstract']}\n\n{text}"
        parts = _FENCE.split(text)
        parts[::2] = [_prepare(part, gaps) for part in parts[::2]]
        root = parse_html(_render("".join(parts)))
        blocks = list(blocks_of(root, lambda name: copy_image(paper.parent, name, images)))
        heading = next((block.text for block in blocks if block.kind == "heading"), paper.stem)
        date = re.match(r"\d{4}(?:-\d\d){0,2}\b", str(front.get("date", "")))
        links = [link.get("href", "") for link in root.iter("a")] + [str(front.get("repository", ""))]
        title = front["title"] if isinstance(front.get("title"), str) else heading
        return assemble(blocks, title=title, date=date[0] if date else None, links=links, gaps=gaps)


def _split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    match = _FRONT_MATTER.match(text)
    if match is None:
        return {}, text
    import yaml

    try:
        fields = yaml.load(match[1], yaml.BaseLoader)
    except yaml.YAMLError:
        fields = dict(re.findall(r"^(\w+): *(.+)$", match[1], re.M))
    if not isinstance(fields, dict):
        return {}, text
    return {name: value for name, value in fields.items() if isinstance(value, str)}, text[match.end() :]


def _cell_count(line: str) -> int:
    return len(re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")))


def _prepare(text: str, gaps: list[Gap]) -> str:
    """Fix what people write and the parser would drop without a word."""
    if _PANDOC_RULE.search(text):
        message = "A table drawn with dashes and spaces was not read. Write it as a pipe or HTML table."
        gaps.append(Gap(kind="table_not_found", message=message))
    text = re.sub(
        # Pandoc leaves a displayed matrix within its sentence's line. Beside a `|` it is in a table.
        r"^[ \t]*\$\$([^$]+)\$\$[ \t]*$|(?<!\| )(?<!\|)\$\$(?=[^$]*\\begin)([^$]+)\$\$(?![^\n]*\|)[ \t]*",
        lambda match: f"\n<pre class=math>{escape(' '.join((match[1] or match[2]).split()))}</pre>\n",
        text,
        flags=re.M,
    )
    text = re.sub(r"^\[\^([^\]\s]+)\]:", r"\n[^\1]", text, flags=re.M)
    lines: list[str] = []
    in_table = False
    width = cells = 0
    for line in text.split("\n"):
        if lines and "|" in lines[-1] and not in_table and _DELIMITER_ROW.fullmatch(line):
            in_table, width = True, _cell_count(lines[-1])
            # Indented, it would be read as code.
            lines[-1], line = lines[-1].lstrip(), "|" + "---|" * width
        elif in_table and "|" not in line:
            in_table = False
            lines.append("")
        elif in_table and _cell_count(line) > width:
            message = f"A table row has more cells than its header, and the last were not read: {line.strip()[:80]}"
            gaps.append(Gap(kind="table_row_too_long", message=message))
        cells += width * in_table
        refuse_too_many_cells(cells)
        lines.append(line.lstrip() if in_table else line)
    return "\n".join(lines)


def _inline_form(state: "StateInline", silent: bool) -> bool:
    for tag, pattern in _INLINE_FORMS:
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push("html_inline", "", 0).content = f"<{tag}>{escape(match[match.lastindex or 0])}</{tag}>"
            state.pos = match.end()
            return True
    return False


def _render(text: str) -> str:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "paper_forms", _inline_form)
    return str(parser.render(text))
