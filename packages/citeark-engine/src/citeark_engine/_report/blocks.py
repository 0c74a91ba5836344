"""A CAP's data as JSON blocks for a page. Long lists are columns, which the page parses on first use."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from citeark_cap import Cap
from citeark_cap.graph import Graph
from citeark_cap.summary import shown_values
from citeark_engine._report.images import PageImage
from citeark_engine._report.pairs import excerpts, pairs
from citeark_engine._report.synopsis import Json, synopsis
from citeark_engine._report.text import safe_json


def block(name: str, value: Any) -> str:
    return _element(name, safe_json(value).replace("<", "\\u003c"))


def image_block(name: str, image: PageImage) -> str:
    """Its address. Base64 holds nothing to escape, and there are megabytes of it."""
    return _element(name, f'"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"')


def _element(name: str, json: str) -> str:
    return f'<script type="application/json" id="data:{name}">{json}</script>'


def _columns(name: str, rows: Sequence[Json]) -> Iterator[str]:
    """Values that repeat are stored once."""
    keys = list(rows[0]) if rows else []
    yield block(name, {"length": len(rows), "columns": keys})
    for key in keys:
        values = [row[key] for row in rows]
        texts = list(map(repr, values))
        distinct = dict(zip(texts, values, strict=True))
        column: dict[str, Any] = {"values": values}
        if len(distinct) == 1:
            column = {"all": values[0]}
        elif 2 * len(distinct) < len(values):
            places = {text: place for place, text in enumerate(distinct)}
            column = {"values": list(distinct.values()), "places": [places[text] for text in texts]}
        yield block(f"{name}.{key}", column)


def shown(number: Json) -> dict[str, Any]:
    """Its observed value and tolerance, and its parts' observed values, with the digits that a reader needs."""
    bare = {"tolerance": None, "comparator": None, "observed_spread": None, "unit": None}
    parts = [shown_values({**bare, **part})["observed"] for part in number["parts"]]
    return {**shown_values(number), "parts": parts}


class StudyData:
    def __init__(self, cap: Cap) -> None:
        self.cap = cap
        self.presentation = Graph(cap).presentation()
        self.synopsis = synopsis(cap, self.presentation)

    def blocks(self, *, with_excerpts: bool) -> Iterator[str]:
        """A nested list becomes a range of its own table."""
        samples: list[Json] = []
        targets: list[Json] = []

        def moved(rows: list[Json], table: list[Json]) -> list[int] | None:
            table += rows
            return [len(table) - len(rows), len(table)] if rows else None

        numbers = [{**each, "samples": moved(each["samples"], samples)} for each in self.presentation["numbers"]]
        objects = [
            {**each, "fields": {"targets": moved(each["fields"]["targets"], targets)}}
            if each["role"] == "expected_outputs"
            else each
            for each in self.presentation["objects"]
        ]
        yield block("study", {**self.presentation, "objects": objects, "numbers": None})
        yield block("synopsis", self.synopsis)
        yield from _columns("numbers", numbers)
        yield from _columns("shown", list(map(shown, numbers)))
        yield from _columns("pairs", pairs(self.cap))
        yield from _columns("samples", samples)
        yield from _columns("targets", targets)
        if with_excerpts:
            yield from (block(f"output.{blob}", rows) for blob, rows in excerpts(self.cap).items())
