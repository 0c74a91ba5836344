"""What names say about a pair: the recipe and name proposers, the vetoes and the affinities."""

from citeark_engine._pairing._names._affinity import resembles
from citeark_engine._pairing._names._marks import marks_of
from citeark_engine._pairing._names._names import Names
from citeark_engine._pairing._names._notices import LONGEST_LOG
from citeark_engine._pairing._names._terms import header_key

__all__ = ["LONGEST_LOG", "Names", "header_key", "marks_of", "resembles"]
