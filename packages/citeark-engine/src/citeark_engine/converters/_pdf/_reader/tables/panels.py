"""Parts a table's lines into panels, each a header with its body."""

import re
from itertools import pairwise, takewhile

from citeark_engine._tables._texts import (
    are_bins,
    bare,
    is_bracketed,
    is_number,
    is_placeholder,
    is_row_like,
    reads_on,
    starts_year,
)

from ..shapes import Rect, Run, around, median
from .cells import whole_rows
from .lines import Line, rules_between

_SETTING = re.compile(r"[(<>≤≥]? ?(\d+(?:[.,]\d+)?)(?: ?[-–] ?[\d.,]+)?[^\d(±]*").fullmatch
_MEASURE = re.compile(r"[-−]?[1-9]\d*\.\d[1-9]\d*%?").fullmatch
_LETTERED = re.compile(r"panel \w|\(?[a-f]\)|[a-f][.:] [^a-z]", re.I).match
_STATISTIC = re.compile(
    r"(?:\d\d ?% )?CI|S[DE]M?|[OHR]R|[dD][fF]|[SM]S|[Mm]e(?:di)?an|Estimate|[pPtzF](?:[- ][Vv]alue| ?\([\d, ]+\))?"
).fullmatch


class Panel:
    def __init__(self, head: list[Line], body: list[Line], title: list[Line]) -> None:
        self.head, self.body, self.title = head, body, title
        """Lines such as "Panel A: Men", above the header."""
        self.banner: list[Run] = []
        """A name for each group of columns, under the header."""


class _Frame(Rect):
    """The box around a table's lines, and what they say of it as a whole."""

    def __init__(self, lines: list[Line]) -> None:
        box = around(lines)
        super().__init__(box.x0, box.y0, box.x1, box.y1)
        data = [line for line in lines if line.is_data]
        self.values_start = median((line.phrases[1].x0 for line in data), box.x1)
        self._by_rows = len(data) < 2 or not _are_interleaved(data[0], data[-1])

    def share_row(self, above: Line, below: Line) -> bool:
        """Whether both are lines of one row of wrapped cells. A file that draws column after column cannot tell."""
        return self._by_rows and _are_interleaved(above, below)


def _are_interleaved(above: Line, below: Line) -> bool:
    """Whether the file begins the lower line before it has finished the upper, and draws the two close in time."""
    upper, lower = ([phrase.order for phrase in line.phrases] for line in (above, below))
    return min(lower) < max(upper) and min(upper) < max(lower) + 3


def split_panels(lines: list[Line], rules: list[Rect], *, may_lack_header: bool) -> list[Panel]:
    box = _Frame(lines)
    full = [rule for rule in rules if rule.x_overlap(box) > 0.85 * box.width]
    # A rule that leaves out the row labels lies under spanning headers, unless the header has no other.
    through = [rule for rule in full if rule.x0 < box.x0 + lines[0].size]
    if any(rules_between(through, lines[0], lines[min(len(lines) - 1, 7)])):
        full = through
    ruled = _ruled(lines, full)
    panels: list[Panel] = []
    start = 0
    while start < len(lines):
        top = start + bool(panels and start + 2 < len(lines) and _is_set_like(lines[start], panels[-1].title))
        while top + 2 < len(lines) and _is_title(lines[top], lines[top + 1], box, ruled[top + 1]):
            top += 1
        headless = may_lack_header and not panels and _starts_with_body(lines, ruled)
        if headless:
            top = split = 0
        else:
            split = top + _header_length(lines[top:], ruled[top:], box)
            split = _with_column_numbers(lines, _with_cells_whole(lines, ruled, top, split, box), box)
            if top < split < len(lines) - 1 and _repeats_under(lines[split - 1], lines[split]):
                rest = lines[split + 1]
                split += 1 + (rest.words > 1 and not rest.is_data and not _has_stub(rest, box))
            split -= top + 1 < split < len(lines) and _is_like_next(lines[split - 1], lines[split])
        head, title = lines[top:split], lines[start:top]
        if head and not title and _goes_on_under_title(head, lines[split:], box):
            head, title = [*head, lines[split + 1]], [lines[split]]
            split += 2
        if not panels:
            lines = lines[:split] + whole_rows(lines[split:], rules)
            ruled = _ruled(lines, full)
        if head and _names_what_is_spanned(head, lines[split : split + 4]):
            head, split = [*head, lines[split]], split + 1
        end = _next_header(lines, ruled, top, split, box)
        if _ends_with_section(head, lines[split:end], rules):
            head, split = head[:-1], split - 1
        panels.append(Panel(head, lines[split:end], title))
        start = end
    return panels


def _ruled(lines: list[Line], rules: list[Rect]) -> list[bool]:
    """Whether a rule is above each line."""
    return [False, *(bool(rules_between(rules, above, below)) for above, below in pairwise(lines)), False]


def _with_cells_whole(lines: list[Line], ruled: list[bool], top: int, split: int, box: _Frame) -> int:
    """A header that no rule closes cannot end in the midst of a row's cells, be they its own or the body's."""
    if not top < split < len(lines) - 1 or ruled[split] or not box.share_row(lines[split - 1], lines[split]):
        return split
    start, end = split - 1, split + 1
    while start > top and not ruled[start] and any(box.share_row(lines[start - 1], x) for x in lines[start:end]):
        start -= 1
    while end < len(lines) and not ruled[end] and any(box.share_row(x, lines[end]) for x in lines[start:end]):
        end += 1
    named = max((len(line.phrases) for line in lines[top:start]), default=0)
    is_whole = named >= 0.7 * max(len(line.phrases) for line in lines)
    if (
        ruled[start]
        and named > 1
        and (is_whole or any(line.is_data and _has_stub(line, box) for line in lines[start:end]))
    ):
        return start
    return end if end < min(len(lines), split + 5) else split


def _with_column_numbers(lines: list[Line], split: int, box: _Frame) -> int:
    """What has no label and stands over the line that numbers the columns is no row of values."""
    unlabelled = takewhile(lambda line: line.x0 > box.x0 + 2.5 * line.size, lines[split:-1][:4])
    return next((end for end, line in enumerate(unlabelled, split + 1) if _numbers_columns(line)), split)


def _is_like_next(line: Line, row: Line) -> bool:
    """Whether a header's last line is the first row of results: it has as many decimals as the next, and no order."""
    own, other = ([phrase.text for phrase in each.phrases] for each in (line, row))
    is_measured = line.is_data and sum(len(text.partition(".")[2]) > 1 for text in own) > 1
    return is_measured and is_row_like(own, other) and not _names_columns(line)


def _is_title(line: Line, below: Line, box: _Frame, ruled: bool) -> bool:
    if len(line.phrases) > 1 or line.y_overlap(below) > 0.15 * line.size:
        return False
    if below.is_data:
        return _is_lettered(line) and _numbers_columns(below)
    at_left = line.x0 < box.x0 + line.size
    return _is_lettered(line) or (at_left and (ruled or line.x1 > below.phrases[min(1, len(below.phrases) - 1)].x))


def _goes_on_under_title(head: list[Line], rest: list[Line], box: _Frame) -> bool:
    """Whether a panel's title stands between the names of the groups of columns and the columns' own."""
    if len(rest) < 3 or len(rest[0].phrases) > 1 or rest[1].is_data or not rest[2].is_data:
        return False
    named = max(len(line.phrases) for line in head)
    return not _has_stub(rest[1], box) and 1 < named <= rest[1].words + 1 == len(rest[2].phrases) - 1 > named


def _names_what_is_spanned(head: list[Line], rows: list[Line]) -> bool:
    """Whether the first row has a name for each column, where the header so far has only one for a group."""
    if len(rows) < 2 or any(len(line.phrases) > 1 for line in head):
        return False
    return not rows[0].numbers and rows[0].words >= max(row.numbers for row in rows) > 1


def _ends_with_section(head: list[Line], body: list[Line], rules: list[Rect]) -> bool:
    """Whether its last line is the first section's title: it stands apart, and is set like a title in the body."""
    if not head or (len(head) > 1 and not rules_between(rules, head[-2], head[-1])):
        return False
    return _is_set_like(head[-1], [line for above, line in pairwise(body) if rules_between(rules, above, line)])


def _is_set_like(line: Line, others: list[Line]) -> bool:
    """Whether it is a lone phrase with the weight and the place of another."""
    own = line.phrases[0]
    titles = [other.phrases[0] for other in others if len(other.phrases) == len(line.phrases) == 1]
    return any(title.bold == own.bold and min(abs(title.x - own.x), abs(title.x0 - own.x0)) < 1 for title in titles)


def _is_lettered(line: Line) -> bool:
    return len(line.phrases) == 1 and bool(_LETTERED(line.phrases[0].text))


def _starts_with_body(lines: list[Line], ruled: list[bool]) -> bool:
    first = next((line for line in lines if len(line.phrases) > 1), lines[0])
    if _numbers_columns(first):
        return False
    return first.is_data and not (first is lines[0] and _names_columns(first) and ruled[1] and not all(ruled[1:-1]))


def _names_columns(line: Line) -> bool:
    """Numbers such as years, doses, age bands or `(1) (2) (3)` head columns: they go up, and have few digits."""
    if are_bins([phrase.text for phrase in line.phrases if is_number(phrase.text)]):
        return True
    matches = [_SETTING(bare(phrase.text)) for phrase in line.phrases if is_number(phrase.text)]
    texts = [match[1].replace(",", ".") for match in matches if match]
    if len(texts) < max(len(matches), 2):
        return False
    rises = sum(float(b) > float(a) for a, b in pairwise(texts))
    rounded = all(text.isdigit() or len(text.replace(".", "").strip("0")) < 3 for text in texts)
    places = {len(text.partition(".")[2]) for text in texts}
    return rounded and (max(places) < 2 or len(places) > 1) and rises >= 0.65 * (len(texts) - 1)


def _numbers_columns(line: Line) -> bool:
    texts = [phrase.text for phrase in line.phrases]
    return len(texts) > 1 and texts == [f"({number})" for number in range(1, len(texts) + 1)]


def _header_length(lines: list[Line], ruled: list[bool], box: _Frame) -> int:
    count = len(lines)
    first_data = next((i for i, line in enumerate(lines) if line.is_data), count)
    breaks = [i for i in range(1, count) if ruled[i]]
    if not breaks or breaks[0] > min(first_data + 4, 9):
        return _header_without_rule(lines, first_data, box)
    end = breaks[0]
    if end == 1 and _lists_values(lines, breaks):
        return 0
    data_above = [line for line in lines[:end] if line.is_data]
    # No header has a sentence beside its numbers.
    if any(_has_stub(line, box) and len(line.phrases[-1].text) > 50 for line in data_above) and first_data:
        return first_data
    rows_above = [line for line in data_above if not _names_columns(line) and line.numbers > line.words]
    if len(rows_above) > (1 if len(data_above) > 3 else 2) or sum(_has_stub(line, box) for line in rows_above) > 1:
        return _header_without_rule(lines, first_data, box)
    if first_data == 0 and _is_folded(lines, end):
        return 1
    labelled = data_above and _has_stub(data_above[0], box) and not _names_columns(data_above[0])
    if labelled and end > 1 and _is_first_row(lines[:end], first_data):
        return _header_without_rule(lines, first_data, box)
    if _is_whole_header(lines, end):
        return end
    # More header may follow the rule: the lines under headers that span.
    for following in [*breaks[1:], count]:
        band = lines[end:following]
        below = [line for line in lines[following:] if line.is_data]
        widest = max((len(line.phrases) for line in below or lines[end:]), default=0)
        spanning = max(len(line.phrases) for line in lines[:end]) < widest - 1 or _repeats_itself(lines[:end], band)
        stubless = not any(_has_stub(line, box) for line in band)
        cells = any(len(line.phrases) > 1 for line in band)
        is_one_row = all(box.share_row(above, line) for above, line in pairwise(band))
        if below and is_one_row and stubless and all(len(line.phrases) == 1 for line in lines[:end]):
            # No line has named the columns yet, so whatever stands over them does.
            if len(band[0].phrases) > 1 and band[0].x0 < min(line.x0 for line in below) + band[0].size:
                break
        elif not below or not cells or len(band) > 4 or any(line.is_data for line in band):
            is_last = len(band) == 1 or (len(band) == 2 and len(band[0].phrases) == 1 and not _has_stub(band[0], box))
            named = is_last and below and _names_columns(band[-1]) and spanning
            if not (named and (stubless or not any(_has_stub(line, box) for line in lines[:end]))):
                break
        elif not (spanning or stubless or not any(_has_stub(line, box) for line in lines[:end])):
            break
        end = following
    if all(len(line.phrases) == 1 for line in lines[:end]) and end < first_data and len(lines[end].phrases) > 1:
        return end + _header_without_rule(lines[end:], first_data - end, box)
    if all(len(line.phrases) == 1 for line in lines[:end]) and end == first_data < count - 1:
        return end + (_names_columns(lines[end]) and not _names_columns(lines[end + 1]))
    if end < first_data < count and _finishes_header(lines[end], lines[end - 1], box):
        return end + 1
    while end < min(first_data, count - 1, 8):
        # The end of the header over the labels may stand lower than a rule that leaves it out.
        index = end + (len(lines[end].phrases) == 1 and lines[end].y_overlap(lines[end - 1]) > -0.2 * lines[end].size)
        if index == first_data or len(lines[index].phrases) == 1:
            break
        if _has_stub(lines[index], box) and not _adds_to_header(lines, index, first_data):
            break
        end = index + 1
    return end


def _finishes_header(line: Line, header: Line, box: _Frame) -> bool:
    """Whether it is a remark in brackets that is drawn with one column's header, and flush with it."""
    own, above = line.phrases[0], header.phrases[-1]
    is_next = len(line.phrases) == 1 and own.order == above.order + 1 and abs(own.x0 - above.x0) < 1
    return is_next and is_bracketed(own.text) and not _has_stub(line, box)


def _adds_to_header(lines: list[Line], index: int, first_data: int) -> bool:
    """Whether a labelled line gives the columns' units, once for all, or the names that they still lack."""
    line = lines[index]
    if _gives_units(line):
        return not any(len(other.phrases) > 1 and _gives_units(other) for other in lines[first_data:])
    values = lines[first_data].numbers if first_data < len(lines) else len(line.phrases)
    return 2 * max(len(other.phrases) for other in lines[:index]) <= values + 1 <= line.words + 1


def _is_folded(lines: list[Line], end: int) -> bool:
    """Whether the first rule parts two stretches of a wide table, each with its own line of settings."""
    again = lines[0].phrases[0].text == lines[end].phrases[0].text and not is_number(lines[0].phrases[0].text)
    return again and end > 1 and _names_columns(lines[0]) and _names_columns(lines[end])


def _is_whole_header(lines: list[Line], end: int) -> bool:
    """Whether one line names every column, each differently, and the next fills them all."""
    widest = max(len(line.phrases) for line in lines)
    names = {phrase.text for phrase in lines[0].phrases}
    return end == 1 and len(names) == widest == len(lines[1].phrases) and not _gives_units(lines[1])


def _repeats_under(spanning: Line, line: Line) -> bool:
    """Whether the same settings stand under each of some spanning headers, as in `0.1 0.2 0.1 0.2`."""
    texts = [phrase.text for phrase in line.phrases if is_number(phrase.text)]
    period = len(set(texts))
    groups = len(texts) // max(period, 1)
    cycles = period > 1 < groups and texts == texts[:period] * groups
    over = sum(phrase.x_overlap(line) > 0 for phrase in spanning.phrases)
    return cycles and groups <= over <= groups + 1 and (period > 2 or _names_columns(Line(line.phrases[-period:])))


def _lists_values(lines: list[Line], breaks: list[int]) -> bool:
    """Names and their values, with a rule under each and no header."""
    first, value = lines[0], lines[0].phrases[-1].text
    measured = all(_MEASURE(phrase.text) for phrase in first.phrases[1:])
    is_row = (len(first.phrases) == 2 or measured) and first.is_data and not is_number(first.phrases[0].text)
    all_ruled = len(breaks) > max(2, 0.6 * len(lines))
    return is_row and all_ruled and not starts_year(value) and not first.phrases[-1].bold


def _repeats_itself(head: list[Line], band: list[Line]) -> bool:
    """Whether the header so far leaves columns alike, and the band under it has words for them."""
    names = [phrase.text for phrase in max(head, key=lambda line: len(line.phrases)).phrases]
    return len(set(names)) < len(names) and bool(band) and band[0].words >= len(names) - 1


def _gives_units(line: Line) -> bool:
    return all(is_bracketed(phrase.text) and not is_number(phrase.text) for phrase in line.phrases[1:])


def _is_first_row(lines: list[Line], index: int) -> bool:
    """Whether a labelled line of numbers is the body's first, although no rule has closed the header."""
    line = lines[index]
    if index == 0:
        return not any(other.words for other in lines[:3])
    if not lines[-1].is_data and lines[-1].words > len(line.phrases):
        return False  # The numbers span the words under them.
    measured = all("." in phrase.text for phrase in line.phrases[1:])
    return measured or _is_full_header(lines[:index], line)


def _is_full_header(lines: list[Line], data: Line) -> bool:
    return max(len(line.phrases) for line in lines) >= len(data.phrases)


def _has_stub(line: Line, box: _Frame) -> bool:
    return line.x0 < min(box.x0 + max(2.5 * line.size, 0.12 * box.width), box.values_start - line.size)


def _header_without_rule(lines: list[Line], first_data: int, box: _Frame) -> int:
    if first_data == len(lines):
        return 1
    line = lines[first_data]
    if first_data + 2 < len(lines) and _numbers_columns(line):
        names = lines[first_data + 1]
        if not names.is_data and names.words > line.numbers / 2:
            return first_data + 2
    if first_data + 1 < len(lines) and _names_columns(line):
        unlike_next = not _names_columns(lines[first_data + 1])
        if first_data == 0 or (
            unlike_next and not (_is_full_header(lines[:first_data], line) and _has_stub(line, box))
        ):
            return first_data + 1
    if first_data == 0:
        return int(len(lines) > 1 and (line.words > 0 or line.phrases[-1].bold or not _has_stub(line, box)))
    end = first_data
    while end > 1 and (_is_group_label(lines[end - 1], lines[end - 2], box) or _is_empty_row(lines[end - 1])):
        end -= 1
    return end


def _is_group_label(line: Line, above: Line, box: _Frame) -> bool:
    if len(line.phrases) > 1 or line.y_overlap(above) > 0.1 * line.size:
        return False
    centred = abs(line.x - box.x) < line.size and not reads_on(line.phrases[0].text)
    return centred or _has_stub(line, box)


def _is_empty_row(line: Line) -> bool:
    values = line.phrases[2:] or line.phrases[1:]
    return bool(values) and all(is_placeholder(phrase.text) for phrase in values)


def _comes_again(header: Line, line: Line, ruled: bool) -> bool:
    """A header of numbers comes again with the same word over the row labels, or with the same numbers."""
    (corner, *names), (label, *values) = ([phrase.text for phrase in each.phrases] for each in (header, line))
    renamed = label == corner and (ruled or _names_columns(line))
    return not is_number(corner) and (renamed or (values == names and len(set(names)) > 3))


def _names_counts(line: Line) -> bool:
    """Whether it is `n` and `%`, once or for each group."""
    texts = [phrase.text for phrase in line.phrases]
    return texts[1::2] == ["%"] * len(texts[::2]) and all(text[0] in "Nn" for text in texts[::2])


def _heads_fewer_columns(lines: list[Line], usual: int, box: _Frame) -> bool:
    """Whether the first has a name for the labels and for each value of the next rows, which have fewer than most."""
    line, *rows = lines[:3]
    names_all = len(rows) == 2 and all(row.numbers == line.words < usual and not row.words for row in rows)
    return names_all and line.words > 0 == line.numbers and _has_stub(line, box)


def _next_header(lines: list[Line], ruled: list[bool], top: int, split: int, box: _Frame) -> int:
    """Where a new header starts in the midst of the body, or the end of the lines."""
    known = {phrase.text for line in lines[top:split] for phrase in line.phrases}
    corners = {line.phrases[0].text for line in lines[top:split] if _has_stub(line, box)}
    numeric = [line for line in lines[top:split] if line.is_data]
    data = [index for index in range(split, len(lines)) if lines[index].is_data]
    if not data:
        return len(lines)
    parted = sum(any(ruled[above + 1 : below + 1]) for above, below in pairwise(data))
    often_ruled = sum(ruled) > 0.6 * len(lines) or parted > max(4, 0.6 * len(data))
    usual = sorted(lines[index].numbers for index in data)[len(data) // 2]
    wordy = sorted(lines[index].words for index in data)[len(data) // 2]
    for index in range(data[0] + 1, data[-1]):
        line = lines[index]
        names = (ruled[index + 1] and _names_columns(line)) if line.is_data else line.words > wordy + 1
        if names and _is_lettered(lines[index - 1]) and index - 1 > data[0]:
            return index - 1
        if not line.is_data and _names_counts(line) and not _has_stub(line, box) and lines[index - 1].is_data:
            return index
        if ruled[index] and ruled[index + 1] and not often_ruled and _heads_fewer_columns(lines[index:], usual, box):
            return index
        again = line.is_data and any(_comes_again(header, line, ruled[index + 1]) for header in numeric)
        again = again or ("(1)" in known and _numbers_columns(line))
        is_under_name = len(lines[index - 1].phrases) == 1 and ruled[index - 1] and not _has_stub(line, box)
        if not again and (line.is_data or line.words + is_under_name < max(2, wordy + 1)):
            continue
        repeats = sum(phrase.text in known for phrase in line.phrases)
        repeated = again or repeats > 0.5 * (len(line.phrases) - (repeats > 2))
        repeated = repeated or (line.phrases[0].text in corners and ruled[index + 1] and not often_ruled)
        following = next(i for i in data if i > index)
        opened = ruled[index] or (len(lines[index - 1].phrases) == 1 and ruled[index - 1])
        closed = any(ruled[index + 1 : following + 1]) or not _has_stub(line, box)
        boxed = opened and closed and not often_ruled and not line.numbers
        boxed = boxed and not (_has_stub(line, box) and all(is_bracketed(phrase.text) for phrase in line.phrases[1:]))
        widest = max(other.words + (not _has_stub(other, box)) for other in lines[index:following])
        statistics = len({phrase.text for phrase in line.phrases[1:] if _STATISTIC(bare(phrase.text))}) > 1
        # Words for every column, with no label, and ruled off from the row under them.
        heads_row = (
            following == index + 1 and ruled[following] and not (often_ruled or line.numbers or _has_stub(line, box))
        )
        is_apart = ruled[index] or len(lines[index - 1].phrases) == 1
        repeated = repeated or (heads_row and is_apart and len(line.phrases) == lines[following].numbers)
        is_full = widest >= 0.7 * usual or (statistics and widest == lines[following].numbers)
        if repeated or ((boxed or statistics) and following - index < 5 and is_full):
            while not (ruled[index] or lines[index - 1].is_data or _has_stub(lines[index - 1], box)):
                index -= 1
            above = lines[index - 1]
            titled = len(above.phrases) == 1 and index - 1 > data[0] and (ruled[index - 1] or not _has_stub(above, box))
            return index - titled
    return len(lines)
