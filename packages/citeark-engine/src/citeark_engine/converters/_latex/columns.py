"""A table's column specification, as far as it changes what the cells print."""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from citeark_engine.converters._latex import siunitx
from citeark_engine.converters._latex.inline import Printer
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, source_of

HIDDEN: list[Node] = [">", Group([r"\setbox"]), "c"]
"""A column that is set in a box, which is never printed."""
_MOST_STEPS = 5000
_PRINTS_A_BOX = re.compile(r"\\(?:un[hv]|use)?(?:box|copy)(?![a-zA-Z])").search


@frozen
class Column:
    number_options: dict[str, str] | None = None
    """Set for siunitx's `S` column."""
    in_math: bool = False
    is_hidden: bool = False
    joint: str = ""
    """What `@{…}` prints between this column and the one before, as in `r@{.}l`."""
    before: str = ""
    after: str = ""
    """What `>{…}` and `<{…}` print around each cell."""
    separator: tuple[str, str] | None = None
    """What is typed and what is printed in dcolumn's `D`."""


def read_columns(spec: Sequence[Node], printer: Printer) -> list[Column]:
    columns: list[Column] = []
    cursor, column = Cursor(spec), Column()
    # A column type may name itself.
    for _ in range(_MOST_STEPS):
        node = next(iter(cursor), None)
        if node is None:
            break
        if isinstance(node, Group):
            continue
        if node in printer.column_types:
            signature, definition = printer.column_types[node]
            cursor = Cursor([*_filled(definition, cursor.arguments(signature)), *cursor.rest()][:_MOST_STEPS])
        elif node == "*":
            count, repeated = cursor.arguments("mm")
            times = source_of(count).strip()
            repeated = repeated[:_MOST_STEPS] * (int(times) if re.fullmatch(r"\d{1,3}", times) else 1)
            cursor = Cursor([*repeated, *cursor.rest()][:_MOST_STEPS])
        elif node in ("@", "!"):
            column = evolve(column, joint=_sign(cursor.arguments("m")[0]) if columns else "")
        elif node == ">":
            (code,) = cursor.arguments("m")
            column = evolve(
                column,
                in_math=column.in_math or "$" in code or r"\(" in code,
                is_hidden=column.is_hidden or r"\setbox" in code,
                before=_sign(code) + column.before,
            )
        elif node == "<" and columns:
            (code,) = cursor.arguments("m")
            is_hidden = columns[-1].is_hidden and not _PRINTS_A_BOX(source_of(code))
            columns[-1] = evolve(columns[-1], after=columns[-1].after + _sign(code), is_hidden=is_hidden)
        elif node.isalpha():
            columns.append(_of_letter(node, cursor, column))
            column = Column()
    return columns


def _of_letter(letter: str, cursor: Cursor, column: Column) -> Column:
    options = source_of(cursor.arguments("o")[0])
    has_argument = isinstance(cursor.peek(), Group)
    if letter == "D" and has_argument:
        start = cursor.index
        typed, printed, places = cursor.arguments("mmm")
        if len(typed) == 1 and places:
            sign = _sign(printed)
            return evolve(column, in_math=True, separator=(source_of(typed), "." if sign in "·⋅" else sign))
        cursor.index = start
    # tabularray's `Q` says in its options what it is.
    options, has_numbers = re.subn(r"\bsi *=", "", options)
    if has_numbers or (letter == "S" and not has_argument):
        return evolve(column, number_options=siunitx.parse_options(options))
    return evolve(column, in_math=True) if re.search(r"\$|mode *= *[id]?math", options) else column


def _sign(code: Sequence[Node]) -> str:
    """Most of what stands in a specification sets lengths and fonts, and prints nothing."""
    printer = Printer()
    text = printer.line(code)
    return "" if printer.unknown or re.search(r"\d", text) else text


def _filled(definition: Sequence[Node], arguments: list[list[Node]]) -> list[Node]:
    nodes: list[Node] = []
    cursor = Cursor(definition)
    for node in cursor:
        if node == "#":
            number = source_of(cursor.arguments("m")[0])
            nodes += next((value for index, value in enumerate(arguments, 1) if str(index) == number), [])
        else:
            nodes.append(Group(_filled(node.nodes, arguments), node.name) if isinstance(node, Group) else node)
    return nodes[:_MOST_STEPS]
