"""The `deluxetable` of the American Astronomical Society's journals."""

from collections.abc import Sequence

from citeark_engine.converters._latex.columns import HIDDEN
from citeark_engine.converters._latex.dialects.parts import as_float, note
from citeark_engine.converters._latex.rows import Row, as_tabular, spans_of, split_rows
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, command

ENVIRONMENTS = tuple(name + star for name in ("deluxetable", "splitdeluxetable", "planotable") for star in ("", "*"))
_SETTINGS = {r"\tablecaption": "om", r"\caption": "om", r"\tablehead": "m", r"\tablenum": "m", r"\label": "m"}
_NOTES = {r"\tablecomments": "Note: ", r"\tablerefs": "References: "}
_LOOKS = {r"\tablebreak": "", r"\decimals": "", r"\colnumbers": "", r"\tablevspace": "m"}
# `D` sets a number's two halves in two columns, `d` and `h` are not printed, and `B` only breaks a wide table.
_COLUMNS: dict[str, list[Node]] = {"D": ["c", "c"], "d": HIDDEN * 2, "h": HIDDEN, "B": []}


def rewrite(group: Group) -> Group:
    cursor = Cursor(group.nodes)
    _, spec, _ = cursor.arguments("omo")
    settings: dict[str, list[Node]] = {}
    notes: list[Node] = []
    body: list[Node] = []
    in_data = False
    for node in cursor:
        if node in (r"\startdata", r"\enddata"):
            in_data = node == r"\startdata"
        elif isinstance(node, str) and node in _SETTINGS:
            settings[node] = cursor.arguments(_SETTINGS[node])[-1]
        elif node == r"\tablenotetext":
            notes += note(*cursor.arguments("mm"))
        elif isinstance(node, str) and node in _NOTES:
            notes += note([], [*_NOTES[node], *cursor.arguments("m")[0]])
        elif in_data:
            body.append(node)
    if not body:
        return group

    letters = [letter for letter in _letters(spec) if letter != "B"]
    places = [letter for letter in letters for _ in range(2 if letter in "Dd" else 1)]
    head, _ = split_rows(_plain(settings.get(r"\tablehead", []), len(places)))
    rows, _ = split_rows(_plain(body, len(places)))
    rows[0].is_ruled = True
    for row in rows:
        _set_in_columns(row, places)
    tabular = as_tabular([node for letter in letters for node in _COLUMNS.get(letter, ["c"])], [*head, *rows])
    caption = settings.get(r"\tablecaption", settings.get(r"\caption"))
    table = as_float(tabular, caption, settings.get(r"\label", []), notes)
    if caption is not None and (number := settings.get(r"\tablenum")):
        table.nodes[:0] = [*command("@thetable", number), *command("addtocounter", "table", "-1")]
    return table


def _letters(spec: Sequence[Node]) -> list[str]:
    letters: list[str] = []
    cursor = Cursor(spec)
    for node in cursor:
        if node == "*":
            count, repeated = cursor.arguments("mm")
            times = "".join(digit for digit in count if isinstance(digit, str) and digit.isdecimal())
            letters += (_letters(repeated) * int(times[:3] or 1))[:1000]
        elif isinstance(node, str) and node.isalpha():
            letters.append(node)
    return letters


def _plain(nodes: Sequence[Node], width: int) -> list[Node]:
    result: list[Node] = []
    cursor = Cursor(nodes)
    for node in cursor:
        if node in (r"\colhead", r"\twocolhead", r"\dcolhead", r"\nocolhead"):
            (text,) = cursor.arguments("m")
            text = command("ensuremath", text) if node == r"\dcolhead" else [] if node == r"\nocolhead" else text
            result += command("multicolumn", "2" if node == r"\twocolhead" else "1", "c", text)
        elif node in (r"\cutinhead", r"\sidehead"):
            result += [*command("multicolumn", str(width), "c", cursor.arguments("m")[0]), "\\\\"]
        elif isinstance(node, str) and node in _LOOKS:
            cursor.arguments(_LOOKS[node])
        else:
            result.append("\\\\" if node == r"\nl" else node)
    return result


def _set_in_columns(row: Row, places: Sequence[str]) -> None:
    left = 0
    for index, cell in enumerate(row.cells):
        letter = places[left] if left < len(places) and not spans_of(cell)[1] else ""
        if letter in ("C", "L", "R", "D"):
            cell = command("ensuremath", [node for node in cell if node != "$"])
        if letter in ("D", "d"):
            cell = command("multicolumn", "2", "c", cell if letter == "D" else [])
        row.cells[index] = cell
        left += spans_of(cell)[1] or 1
