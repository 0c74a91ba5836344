"""What the packages share: lists of options, and a table's caption and notes."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from citeark_engine.converters._latex.syntax import PARAGRAPH, Group, Node, command


@frozen
class Key:
    """`name{argument}={value}`."""

    name: str
    arguments: list[list[Node]]
    nodes: list[Node]
    """All that follows the `=`."""

    @property
    def groups(self) -> list[list[Node]]:
        """The values of `={…}{…}`, or the one value that has no braces."""
        printing = [node for node in self.nodes if node not in (" ", PARAGRAPH)]
        groups = [node.nodes for node in printing if isinstance(node, Group)]
        return groups if groups and len(groups) == len(printing) else [self.nodes]

    @property
    def value(self) -> list[Node]:
        return self.groups[-1]


def keys_of(options: Sequence[Node]) -> Iterator[Key]:
    items: list[list[Node]] = [[]]
    depth = 0
    for node in options:
        depth += (node == "[") - (node == "]")
        if node == "," and depth <= 0:
            items.append([])
        else:
            items[-1].append(node)
    for item in items:
        end = item.index("=") if "=" in item else len(item)
        name = "".join(node for node in item[:end] if isinstance(node, str) and node != PARAGRAPH).strip()
        yield Key(name, [node.nodes for node in item[:end] if isinstance(node, Group)], item[end + 1 :])


def note(mark: Sequence[Node], text: Sequence[Node]) -> list[Node]:
    return [PARAGRAPH, *command("textsuperscript", mark), " ", *text]


def as_float(
    tabular: Group, caption: Sequence[Node] | None, label: Sequence[Node] = (), notes: Sequence[Node] = ()
) -> Group:
    """Without a caption it has no number."""
    if caption is None and not notes:
        return tabular
    title = [] if caption is None else command("captionof", "table", [*caption, *command("label", label)])
    return Group([*title, tabular, *notes], "table")
