"""Which cells of this grid are labels, and which labels has each value? For every kind of paper, and for outputs."""

from citeark_engine._tables._doubts import with_header_doubts, with_layout_doubts
from citeark_engine._tables._headers import column_headers
from citeark_engine._tables._labeller import LabelledTable, Value, label_grid, label_table
from citeark_engine._tables._matrix import MAX_TABLE_CELLS, SourceCell, refuse_too_many_cells
from citeark_engine._tables._stacked_rows import unstacked
from citeark_engine._tables._stated_headers import with_stated_headers
from citeark_engine._tables._texts import is_number

__all__ = [
    "MAX_TABLE_CELLS",
    "LabelledTable",
    "SourceCell",
    "Value",
    "column_headers",
    "is_number",
    "label_grid",
    "label_table",
    "refuse_too_many_cells",
    "unstacked",
    "with_header_doubts",
    "with_layout_doubts",
    "with_stated_headers",
]
