"""Write, read, verify and query CAPs.

Public submodules: `content`, `export`, `grading`, `graph`, `roles`, `selection`, `signing` and `summary`.
"""

from citeark_cap._cap import Cap
from citeark_cap._chain import Link, check_chain
from citeark_cap._diff import Diff, diff
from citeark_cap._disclosures import Disclosures, disclosures
from citeark_cap._errors import CapError
from citeark_cap._limits import Limits
from citeark_cap._policy import Policy
from citeark_cap._reader import read
from citeark_cap._records import Record
from citeark_cap._rows import measurement_rows
from citeark_cap._writer import Writer, copy, write

__all__ = [
    "Cap",
    "CapError",
    "Diff",
    "Disclosures",
    "Limits",
    "Link",
    "Policy",
    "Record",
    "Writer",
    "check_chain",
    "copy",
    "diff",
    "disclosures",
    "measurement_rows",
    "read",
    "write",
]
