"""Readers of a run's output: each number with its labels and its place in the bytes, in bounded memory."""

from citeark_engine._outputs._context import SUBJECT_KEY
from citeark_engine._outputs._formats import HEAD_BYTES, extract_text, is_result_file, unreadable_format
from citeark_engine._outputs._full_width import AsciiNumbers
from citeark_engine._outputs._skim import Interest, Skimmed
from citeark_engine._outputs._stream import read_outputs
from citeark_engine._outputs._text import Text, byte_chunks, byte_length, decoded
from citeark_engine._outputs._values import (
    COMMAND,
    FRAME_INDEX,
    NUMBER,
    NUMBERED_KEY,
    POSITIONS,
    ROW_ABOVE,
    SECTION,
    Label,
    Number,
    Output,
    Place,
    Role,
    number_at,
)

__all__ = [
    "COMMAND",
    "FRAME_INDEX",
    "HEAD_BYTES",
    "NUMBER",
    "NUMBERED_KEY",
    "POSITIONS",
    "ROW_ABOVE",
    "SECTION",
    "SUBJECT_KEY",
    "AsciiNumbers",
    "Interest",
    "Label",
    "Number",
    "Output",
    "Place",
    "Role",
    "Skimmed",
    "Text",
    "byte_chunks",
    "byte_length",
    "decoded",
    "extract_text",
    "is_result_file",
    "number_at",
    "read_outputs",
    "unreadable_format",
]
