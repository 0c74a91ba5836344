"""Tables in a package's own syntax, rewritten as the `table` and `tabular` that print the same."""

from collections.abc import Callable, Sequence

from citeark_engine.converters._latex.dialects import aastex, nicematrix, tabularray
from citeark_engine.converters._latex.dialects.parts import as_float, keys_of, note
from citeark_engine.converters._latex.syntax import Cursor, Group, Node, command, groups_in

_SUPERTABULARS = {"supertabular": "m", "supertabular*": "mm", "mpsupertabular": "m", "xtabular": "m", "xtabular*": "mm"}
_CAPTIONS = (r"\tablecaption", r"\topcaption", r"\bottomcaption")
_PAGE_PARTS = (r"\tablefirsthead", r"\tablehead", r"\tablelasthead", r"\tabletail", r"\tablelasttail")
_CTABLE_RULES: dict[str, list[Node]] = {r"\FL": [r"\hline"], r"\NN": ["\\\\"]}
_CTABLE_RULES |= {name: ["\\\\", r"\hline"] for name in (r"\ML", r"\LL")}


def standardised(tree: Sequence[Node]) -> list[Node]:
    # supertabular's caption and head are declared before it, under names that other classes use too.
    declarations = (*_CAPTIONS, *_PAGE_PARTS) if any(g.name in _SUPERTABULARS for g in groups_in(tree)) else ()
    declared: dict[str, list[Node]] = {}

    def rewrite(nodes: Sequence[Node]) -> list[Node]:
        result: list[Node] = []
        cursor = Cursor(nodes)
        for node in cursor:
            if isinstance(node, Group):
                group = Group(rewrite(node.nodes), node.name)
                if group.name in _SUPERTABULARS:
                    result.append(_supertabular(group, declared))
                else:
                    result.append(_ENVIRONMENTS[group.name](group) if group.name in _ENVIRONMENTS else group)
            elif node == r"\ctable":
                result.append(_ctable(*map(rewrite, cursor.arguments("ommm"))))
            elif node in declarations:
                declared[r"\caption" if node in _CAPTIONS else node] = cursor.arguments("om")[1]
            else:
                result.append(node)
        return result

    return rewrite(tree)


def _supertabular(group: Group, declared: dict[str, list[Node]]) -> Group:
    cursor = Cursor(group.nodes)
    spec = cursor.arguments(_SUPERTABULARS[group.name])[-1]
    head = declared.pop(r"\tablefirsthead", None) or declared.get(r"\tablehead", [])
    rows = [*head, r"\hline", *cursor.rest(), "\\\\", *declared.pop(r"\tablelasttail", [])]
    return as_float(Group([Group(spec), *rows], "tabular"), declared.pop(r"\caption", None))


def _ctable(options: list[Node], spec: list[Node], notes: list[Node], body: list[Node]) -> Group:
    rows: list[Node] = []
    cursor = Cursor(body)
    for node in cursor:
        rows += _CTABLE_RULES.get(node, [node]) if isinstance(node, str) else [node]
        if node == r"\tmark":
            rows[-1:] = command("textsuperscript", cursor.arguments("o")[0] or "a")
    lines: list[Node] = []
    cursor = Cursor(notes)
    for node in cursor:
        if node == r"\tnote":
            mark, text = cursor.arguments("om")
            lines += note(mark or ["a"], text)
    keys = {key.name: key.value for key in keys_of(options)}
    return as_float(Group([Group(spec), *rows], "tabular"), keys.get("caption"), keys.get("label", []), lines)


def _tabu(group: Group) -> Group:
    """Its width stands bare before the columns, as in `to \\linewidth`."""
    start = next((index for index, node in enumerate(group.nodes) if isinstance(node, Group)), 0)
    return Group(group.nodes[start:], "longtable" if group.name == "longtabu" else "tabular")


def _threeparttable(group: Group) -> Group:
    """Also outside a float, it holds a table together with its caption and notes."""
    return Group(group.nodes, "table")


_ENVIRONMENTS: dict[str, Callable[[Group], Group]] = {
    **dict.fromkeys(aastex.ENVIRONMENTS, aastex.rewrite),
    **dict.fromkeys(nicematrix.ENVIRONMENTS, nicematrix.rewrite),
    **dict.fromkeys(tabularray.ENVIRONMENTS, tabularray.rewrite),
    **dict.fromkeys(("tabu", "longtabu"), _tabu),
    **dict.fromkeys(("threeparttable", "ThreePartTable"), _threeparttable),
}
