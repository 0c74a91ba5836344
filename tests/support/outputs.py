"""Reads made-up outputs, and holds every span against the verifier."""

import io
import tempfile
from pathlib import Path

from citeark_cap.grading import read_sample
from citeark_engine._outputs import AsciiNumbers, extract_text, read_outputs


def read(content, name="out.txt", **options):
    """The outputs of a text, of bytes or of a path, as the engine would store it."""
    with tempfile.TemporaryDirectory() as folder:
        path = content if isinstance(content, Path) else Path(folder, "file")
        if path is not content:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        extracted = extract_text(path, name)
        (data,) = AsciiNumbers([path.read_bytes() if extracted is None else extracted])
    outputs = list(read_outputs(io.BytesIO(data), name, **options))
    for number, *_ in outputs:
        if number.value is not None and number.notation:
            sample = read_sample(data, number.span(), attempt="", blob="", notation=number.notation)
            assert sample and sample.value == number.value, (number.text, number.source.text)
    return outputs


def values(outputs):
    return [output.number.value for output in outputs if output.role != "index"]


def named(outputs):
    return {output.name: output.number.value for output in outputs if output.is_named}


def headings(output):
    return [label.text for label in output.labels if label.role == "heading"]


def find(outputs, text):
    (found,) = (output for output in outputs if output.number.text == text)
    return found
