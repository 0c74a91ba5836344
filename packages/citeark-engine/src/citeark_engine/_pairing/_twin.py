"""The twin proposer: the run rewrote the paper or a part of it, so its words say which number is which."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from citeark_cap.content import Inventory, Measurement
from citeark_engine._pairing._printed import Printed, Slot, printed_numbers
from citeark_engine._pairing._types import Found, OpenBlob, OutputFile, Proposal

_LARGEST = 8 * 2**20
_TOKEN = re.compile(rb"\\[a-z]+|([a-z]{2,})|((?<![a-z0-9])\.?[0-9]+(?:[.,][0-9]+)*(?:e[-+]?[0-9]+)?)")
_BLANK = b"#"
_FEWEST_WORDS = 6
_ALIKE, _SAME = 0.7, 0.85
"""The share of a sentence's words that must stand in the output for it to be a candidate, and to be its twin."""
_SLACK = 12
_FROM_CAPTION = 120
_MOST_PLACES = 50


class _Text:
    """Words, with a blank for each number."""

    def __init__(self, data: bytes) -> None:
        matches = [match for match in _TOKEN.finditer(data.lower()) if match.lastindex]
        self.tokens = [match[1] or _BLANK for match in matches]
        self.starts = [match.start() for match in matches]


class _Alignment(NamedTuple):
    share: float
    places: dict[int, int]
    """For each token of the paper that is aligned, the output's."""


class _Row(NamedTuple):
    start: int
    """Of its blanks, in the table's tokens."""
    numbers: list[Printed]


def propose_twins(inventory: Inventory, files: Sequence[OutputFile], open_blob: OpenBlob) -> dict[Slot, Proposal]:
    prose = [each for each in inventory.measurements if each.kind == "text" and each.quote and each.quote_span]
    sentences = [(_Text(quote.encode()), list(own)) for quote, own in groupby(prose, lambda each: each.quote or "")]
    captions = {table.label: _Text(table.caption.encode()) for table in inventory.tables}
    wordings = [set(text.tokens) - {_BLANK} for text in (*(text for text, _ in sentences), *captions.values())]
    offers: dict[Slot, list[tuple[float, Found]]] = defaultdict(list)
    for file in files:
        for slot, found in _by_macro(inventory.measurements, file):
            offers[slot].append((1.0, found))
        if file.outputs and file.evidence.size <= _LARGEST:
            with open_blob(file.evidence.sha256) as stream:
                data = stream.read()
            known = {word.strip(b".,;:()*_{}") for word in set(data.lower().split())}
            if any(len(words) >= _FEWEST_WORDS and len(words & known) >= _ALIKE * len(words) for words in wordings):
                twin = _Twin(file, _Text(data))
                for slot, share, found in (*twin.of_sentences(sentences), *twin.of_tables(inventory, captions)):
                    offers[slot].append((share, found))
    return _choose(offers)


def _choose(offers: dict[Slot, list[tuple[float, Found]]]) -> dict[Slot, Proposal]:
    """Sentences may be worded alike, on either side. Only one that fits better than the others is a twin."""
    claims: dict[tuple[str, int], list[float]] = defaultdict(list)
    for each in offers.values():
        for share, found in each:
            claims[found.key].append(share)
    proposals = {}
    for slot, each in offers.items():
        share, found = max(each, key=lambda offer: offer[0])
        if share < max(claims[found.key]):
            continue
        values = {other.output.number.value for its_share, other in each if its_share == share}
        is_sure = share >= _SAME and len(values) == 1 and claims[found.key].count(share) == 1
        proposals[slot] = Proposal(
            basis="twin",
            standing="confirmed" if is_sure else "candidate",
            found=(found,),
            note="" if is_sure else "The output has a sentence that is worded much like this one.",
        )
    return proposals


def _by_macro(measurements: Sequence[Measurement], file: OutputFile) -> Iterator[tuple[Slot, Found]]:
    """A macro that the paper prints more than once is one output for each of them."""
    wanted = defaultdict(list)
    for measurement in measurements:
        if measurement.macro:
            wanted[measurement.macro].append(measurement)
    if wanted and file.evidence.name.lower().endswith((".tex", ".sty")):
        named = defaultdict(list)
        for output in file.outputs:
            if output.labels and output.role == "value":
                named[output.labels[-1].text.lstrip("\\")].append(output)
        for name, own in wanted.items():
            if len(named.get(name, ())) == 1 and len({each.value for each in own}) == 1:
                yield (own[0].id, "value"), Found(file, named[name][0])


class _Twin:
    def __init__(self, file: OutputFile, text: _Text) -> None:
        self._file, self._text = file, text
        self._places: dict[tuple[bytes, ...], list[int]] = defaultdict(list)
        for place, triple in enumerate(_triples(text.tokens)):
            self._places[triple].append(place)

    @cached_property
    def _found(self) -> dict[int, Found]:
        """By the offset of their first digit. Most files turn out to be no twin, and never need it."""
        found = {}
        for output in self._file.outputs:
            if output.number.value is not None and output.role != "index":
                sign = len(output.number.text.encode()) - len(output.number.text.lstrip("+-−–$").encode())
                found[output.number.span()[0] + sign] = Found(self._file, output)
        return found

    def of_sentences(self, sentences: Sequence[tuple[_Text, list[Measurement]]]) -> Iterator[tuple[Slot, float, Found]]:
        for text, measurements in sentences:
            for alignment in self._align(text.tokens):
                for measurement in measurements:
                    for printed, token in _tokens_of(measurement, text):
                        is_framed = _is_framed(token, text.tokens, alignment.places, self._text.tokens)
                        if is_framed and (found := self._at(alignment.places[token])):
                            yield printed.slot, alignment.share, found

    def of_tables(self, inventory: Inventory, captions: dict[str, _Text]) -> Iterator[tuple[Slot, float, Found]]:
        """A table's twin stands by its caption, and has the same row labels with as many numbers in each row."""
        cells = defaultdict(list)
        for measurement in inventory.measurements:
            cells[measurement.table].append(measurement)
        for label, caption in captions.items():
            body, rows = _body_of(cells[label])
            for alignment in self._align(caption.tokens) if len(set(body)) > 2 else ():
                first = max(min(alignment.places.values()) - len(body) - _FROM_CAPTION, 0)
                near = range(first, max(alignment.places.values()) + _FROM_CAPTION)
                starts = [start for start in near if self._text.tokens[start : start + len(body)] == body]
                pairs = [pair for row in rows for pair in self._of_row(row, starts[0])] if len(starts) == 1 else []
                if not _is_in_another_order(pairs):
                    yield from ((printed.slot, alignment.share, found) for printed, found in pairs)

    def _of_row(self, row: _Row, start: int) -> Iterator[tuple[Printed, Found]]:
        """Nothing if a blank is no output, such as the 2 of `R^2`, or if more numbers follow on its line."""
        first, end = start + row.start, start + row.start + len(row.numbers)
        *own, after = (self._at(token) for token in range(first, end + 1))
        found = sorted(filter(None, own), key=lambda each: each.output.place)
        lines = [each.output.place.line for each in found]
        if len(found) < len(own) or (after and after.output.place.line == lines[-1]):
            return
        values = [each for each in row.numbers if each.role == "value"]
        if len(set(lines)) == 1:
            yield from zip(row.numbers, found, strict=True)
        elif lines.count(lines[0]) == len(values):  # Standard errors and intervals stand beneath their estimates.
            yield from zip(values + [each for each in row.numbers if each.role != "value"], found, strict=True)

    def _at(self, token: int) -> Found | None:
        return self._found.get(self._text.starts[token]) if token < len(self._text.starts) else None

    def _align(self, tokens: list[bytes]) -> Iterator[_Alignment]:
        words = sum(token != _BLANK for token in tokens)
        if words < _FEWEST_WORDS:
            return
        votes: Counter[int] = Counter()
        for position, triple in enumerate(_triples(tokens)):
            if triple.count(_BLANK) < 2 and len(places := self._places.get(triple, ())) <= _MOST_PLACES:
                votes.update(place - position for place in places)
        seen: list[int] = []
        for start, count in votes.most_common(6):
            if count < 2 or any(abs(start - other) < _SLACK for other in seen):
                continue
            seen.append(start)
            first = max(start - _SLACK, 0)
            window = self._text.tokens[first : start + len(tokens) + _SLACK]
            blocks = SequenceMatcher(None, tokens, window, autojunk=False).get_matching_blocks()
            aligned = {own + step: first + other + step for own, other, size in blocks for step in range(size)}
            # Words that the output adds in between count against it too: they may name another set-up.
            between = self._text.tokens[min(aligned.values()) : max(aligned.values()) + 1]
            shared = sum(tokens[token] != _BLANK for token in aligned)
            share = shared / max(words, sum(token != _BLANK for token in between))
            if share >= _ALIKE:
                yield _Alignment(share, aligned)


def _triples(tokens: list[bytes]) -> Iterator[tuple[bytes, ...]]:
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def _tokens_of(measurement: Measurement, text: _Text) -> Iterator[tuple[Printed, int]]:
    """Each of its numbers with its blank in the sentence."""
    quote = measurement.quote or ""
    first, last = (len(quote[:edge].encode()) for edge in measurement.quote_span or (0, 0))
    data = quote.encode()
    blanks = [
        token for token, start in enumerate(text.starts) if first <= start < last and text.tokens[token] == _BLANK
    ]
    for printed in printed_numbers(measurement):
        digits = printed.text.partition("e")[0].lstrip("-0").replace(".", "")
        for token in blanks:
            written = _TOKEN.match(data, text.starts[token])
            if written and re.sub(rb"[.,]|e.*", b"", written[0]).lstrip(b"0") == digits.lstrip("0").encode():
                blanks.remove(token)
                yield printed, token
                break


def _is_framed(token: int, own: list[bytes], places: dict[int, int], other: list[bytes]) -> bool:
    """Its run of numbers is as long on both sides, and follows the same word. A citation would shift it by one."""
    first = last = token
    while first and own[first - 1] == _BLANK:
        first -= 1
    while last + 1 < len(own) and own[last + 1] == _BLANK:
        last += 1
    if any(each not in places for each in range(first, last + 1)) or places[last] - places[first] != last - first:
        return False
    before, after = places[first] - 1, places[last] + 1
    edges = ((first - 1, before), (last + 1, after))
    is_whole = all(not 0 <= mine < len(own) or other[theirs : theirs + 1] != [_BLANK] for mine, theirs in edges)
    return is_whole and any(places.get(mine) == theirs for mine, theirs in edges)


def _body_of(cells: Sequence[Measurement]) -> tuple[list[bytes], list[_Row]]:
    body: list[bytes] = []
    rows = []
    for row, own in groupby(cells, lambda cell: cell.row):
        body += _Text(" ".join(row[-1:]).encode()).tokens
        rows.append(_Row(len(body), [printed for cell in own for printed in printed_numbers(cell)]))
        body += [_BLANK] * len(rows[-1].numbers)
    return body, rows


def _is_in_another_order(pairs: Sequence[tuple[Printed, Found]]) -> bool:
    """Row labels say nothing of the columns' order. Two cells that changed places are a finding, and more are not."""

    def agrees(printed: Printed, found: Found) -> bool:
        return printed.fit(float(found.output.number.value or "nan")) == 2

    by_row = defaultdict(list)
    for printed, found in pairs:
        by_row[printed.measurement.row].append(found)
    strays = [printed for printed, found in pairs if not agrees(printed, found)]
    moved = sum(any(agrees(printed, found) for found in by_row[printed.measurement.row]) for printed in strays)
    return moved > max(2, len(strays) / 2)
