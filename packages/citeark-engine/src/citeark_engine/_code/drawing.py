"""Which steps only draw. One that fails may be passed over, since no number depends on it."""

import ast
import re
from collections.abc import Iterator, Sequence

from citeark_engine._code.syntax import parse_python

# R's profile is given these two patterns, so they keep to what PCRE reads too.
DRAWS = re.compile(
    r"plot|^gg|(^|[.:])(geom_|gg|theme|grid\.|dev\.)|save_?fig|write_image|imshow|heatmap|viridis|[bB]rewer|patchwork|font"
    r"|^(plt|sns|fig|ax|pyplot|pylab|seaborn|pygmt|cartopy|mayavi|bokeh|altair|lattice|gridExtra)(\.|$)"
    r"|^(hist|lines|points|abline|legend|axis|mtext|par|pdf|png|jpeg|tiff|svg|postscript|cairo_pdf|[xX]11|quartz|windows|View)$"
)
"""The name of a function or a library."""
DRAWING_LIBRARY = r"[/\\](matplotlib|mpl_toolkits|seaborn|plotly|plotnine|pygmt|cartopy|mayavi|bokeh|altair)[/\\]"
"""In a traceback. A failure that passed through none of these may have lain in a computation."""
PICTURE = re.compile(r"(?i)\.(png|jpe?g|tiff?|svg|eps|gif|mp4)$")


class PythonDrawing:
    """Judges the statements of a script, or of a notebook's cells, in their order."""

    def __init__(self) -> None:
        self._drawn: set[str] = set()
        self._computed: set[str] = set()

    def drawing_from(self, cell: str) -> int | None:
        """The line from which the cell does nothing but draw."""
        start = None
        for statement in _parse(cell):
            start = (start or statement.lineno) if self._only_draws(statement) else None
        return start

    def drawing_statements(self, script: str) -> list[range]:
        """The lines of each statement that only draws, at any depth, and that shares no line with another."""
        lines = script.split("\n")
        found = self._drawing_in(_parse(script))
        return [
            span for span, column in found if not lines[span[0] - 1][:column].strip() and ";" not in lines[span[-1] - 1]
        ]

    def _drawing_in(self, statements: Sequence[ast.stmt]) -> Iterator[tuple[range, int]]:
        for statement in statements:
            if self._only_draws(statement):
                yield range(statement.lineno, (statement.end_lineno or statement.lineno) + 1), statement.col_offset
            else:
                yield from self._drawing_in([*getattr(statement, "body", ()), *getattr(statement, "orelse", ())])

    def _only_draws(self, statement: ast.stmt) -> bool:
        """A name that a skipped statement would have set is then undefined, so that no stale value can stand in."""
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                module = getattr(statement, "module", "") or ""
                drawn = [alias for alias in aliases if DRAWS.search(module or alias.name)]
                self._drawn |= {alias.asname or alias.name.partition(".")[0] for alias in drawn}
                return len(drawn) == len(aliases)
            case ast.Pass():
                return True
            case ast.Expr(value):
                return self._is_drawing(value)
            case ast.Assign(targets, value):
                names = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
                if self._is_drawing(value) and names.isdisjoint(self._computed):
                    self._drawn |= names
                    return True
                if all(self._is_drawing(target) and not isinstance(target, ast.Name) for target in targets):
                    return True
            case ast.For(body=body, orelse=[]) | ast.If(body=body, orelse=[]):
                if all([self._only_draws(each) for each in body]):  # noqa: C419 - each one is taken note of
                    return True
        if not hasattr(statement, "body"):
            stored = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            self._computed |= (names := {node.id for node in stored if isinstance(node.ctx, ast.Store)})
            self._drawn -= names
        return False

    def _is_drawing(self, node: ast.expr) -> bool:
        """Whether any link of a chain such as `table.mean().plot()` draws."""
        is_called = False
        while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
            if isinstance(node, ast.Attribute) and is_called and DRAWS.search(node.attr):
                return True
            is_called |= isinstance(node, ast.Call)
            node = node.func if isinstance(node, ast.Call) else node.value
        return isinstance(node, ast.Name) and (node.id in self._drawn or (is_called and bool(DRAWS.search(node.id))))


def _parse(text: str) -> list[ast.stmt]:
    tree = parse_python(text)
    return tree.body if tree else []
