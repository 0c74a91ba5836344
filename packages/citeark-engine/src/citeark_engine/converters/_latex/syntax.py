"""TeX's tokens, and the tree of groups and environments that they form.

Macros are expanded in between, since one may open an environment that another closes. pylatexenc cannot do that.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from attrs import field, frozen

PARAGRAPH = r"\par"

_TOKEN = re.compile(
    r"\\begin\{(?P<listing>verbatim|Verbatim|lstlisting|minted|comment|filecontents)\*?\}"
    r"(?P<code>.*?)(?:\\end\{(?P=listing)\*?\}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[*])(?P<verb>[^\n]*?)(?P=mark)"
    r"|(?P<link>\\url|\\href)\{(?P<url>[^{}\n\\]*)\}"
    r"|(?P<command>\\[a-zA-Z@]+)[ \t]*(?:\n[ \t]*+(?!\n))?"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?)"
    r"|(?P<space>[ \t\n]+)|\\.|\$\$|.",
    re.S,
)


class Verbatim(str):
    """Text that holds no markup, whatever it looks like."""


class MacroDigit(str):
    """The last digit of a number that one of the paper's macros holds."""

    macro: str


@frozen
class Group:
    """`{…}`, or an environment if it has a name."""

    nodes: list["Node"] = field(factory=list)
    name: str = ""


Node = str | Group


def tokenize(source: str) -> list[str]:
    tokens: list[str] = []
    for match in _TOKEN.finditer(source):
        if match.lastgroup is None:
            tokens.append(match[0])
        elif match["space"]:
            tokens.append(PARAGRAPH if match[0].count("\n") > 1 else " ")
        elif match["command"]:
            tokens.append(match["command"])
        elif match["link"]:
            tokens += [match["link"], "{", Verbatim(match["url"]), "}"]
        elif match["mark"]:
            tokens.append(Verbatim(f"{match['verb']}\u200b"))
        elif match["listing"] not in (None, "comment", "filecontents"):
            tokens += [r"\@listing", "{", Verbatim(f"{match['code']}\n"), "}"]
    return tokens


def is_command(node: Node) -> bool:
    return type(node) is str and len(node) > 1 and node[0] == "\\"


def build_tree(tokens: Iterable[str]) -> list[Node]:
    """Unbalanced braces and environments are forgiven, so that one slip does not cost the rest of the paper."""
    open_groups = [Group()]
    stream = iter(tokens)
    for token in stream:
        if token in ("{", r"\begin"):
            group = Group(name="" if token == "{" else _environment_name(stream))
            open_groups[-1].nodes.append(group)
            open_groups.append(group)
        elif token == "}":
            if len(open_groups) > 1 and not open_groups[-1].name:
                open_groups.pop()
        elif token == r"\end":
            name = _environment_name(stream)
            depths = [depth for depth, group in enumerate(open_groups) if depth and group.name == name]
            del open_groups[depths[-1] if depths else len(open_groups) :]
        else:
            open_groups[-1].nodes.append(token)
    return open_groups[0].nodes


def _environment_name(stream: Iterator[str]) -> str:
    return "".join(iter(lambda: next(stream, "}"), "}")).strip("{ ") or "?"


def command(name: str, *arguments: Sequence[Node]) -> list[Node]:
    """`\\name{…}{…}`. An argument may be plain text."""
    return [f"\\{name}", *(Group(list(argument)) for argument in arguments)]


def source_of(nodes: Iterable[Node]) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(f"{node} " if is_command(node) and node[-1].isalpha() else node)
        elif node.name:
            parts.append(rf"\begin{{{node.name}}}{source_of(node.nodes)}\end{{{node.name}}}")
        else:
            parts.append(f"{{{source_of(node.nodes)}}}")
    return "".join(parts)


def groups_in(nodes: Iterable[Node]) -> Iterator[Group]:
    for node in nodes:
        if isinstance(node, Group):
            yield node
            yield from groups_in(node.nodes)


def without(group: Group, inner: Sequence[Group]) -> Group:
    kept = (node for node in group.nodes if not any(node is table for table in inner))
    return Group([without(node, inner) if isinstance(node, Group) else node for node in kept], group.name)


class Cursor:
    """Reads nodes in order, with the arguments of commands."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.index = 0

    def __iter__(self) -> Iterator[Node]:
        while self.index < len(self.nodes):
            self.index += 1
            yield self.nodes[self.index - 1]

    def peek(self) -> Node | None:
        return self.nodes[self.index] if self.index < len(self.nodes) else None

    def rest(self) -> list[Node]:
        return list(self)

    def arguments(self, signature: str) -> list[list[Node]]:
        """One list for each letter: `m` is required, `s` a star, `o` in `[]`, `p` in `()` and `a` in `<>`."""
        return [self._argument(kind) for kind in signature]

    def _argument(self, kind: str) -> list[Node]:
        start = self.index
        while self.peek() == " ":
            self.index += 1
        node = self.peek()
        if node is not None and (kind == "m" or (kind == "s" and node == "*")):
            self.index += 1
            return node.nodes if isinstance(node, Group) and not node.name else [node]
        brackets = {"o": "[]", "p": "()", "a": "<>"}.get(kind)
        if brackets and node == brackets[0]:
            for end in range(self.index, min(len(self.nodes), self.index + 2000)):
                if self.nodes[end] == brackets[1]:
                    inside, self.index = self.nodes[self.index + 1 : end], end + 1
                    return list(inside)
        self.index = start
        return []
