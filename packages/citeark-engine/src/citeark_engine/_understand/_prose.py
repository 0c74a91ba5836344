"""Results that a paper states in its running text, each with its sentence."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from attrs import evolve

from citeark_cap.content import Measurement, Quantity
from citeark_engine._document import Block, Document
from citeark_engine._numbers import (
    PrintedNumber,
    quantity_of,
    read_numbers,
    regular,
    spread_kind_in,
    uses_decimal_comma,
)
from citeark_engine._text.quotes import place_of, readable
from citeark_engine._understand._displayed import ONLY_NUMBERS, displayed_numbers, with_whole_numbers
from citeark_engine._understand._measurements import QUOTED_FLAG, SETTING_FLAG, measurement_of, with_unique_ids
from citeark_engine._understand._non_results import hide_non_results, results_among
from citeark_engine._understand._other_work import is_quoted_after
from citeark_engine._understand._paratext import is_loose_label, is_paratext, names_a_part, opens_back_matter
from citeark_engine._understand._sections import heading_of, with_sections
from citeark_engine._understand._sentences import sentence_spans
from citeark_engine._understand._settings import closes_methods, opens_methods, which_are_settings

_PROSE = ("paragraph", "caption", "footnote")
_DIGIT = re.compile(r"[0-9０-９]")
_PAGE_AT_END = re.compile(r"(?<!\bof)(?<!\bwas)(?<!\bis)(?<=[^\W\d]|[.)…]) [0-9]{1,3}$")
_LONGEST_QUOTE = 600
_LONGEST_LEAD_IN = 200
_CAPTION_LABEL = re.compile(r"\W*(?:\w+\.? ){1,3}?[A-Z]?[0-9]+(?:\.[0-9]+)?\b")
_LEADING_NUMBER = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2})*[.)]? ?(?=[A-ZÀ-Ý])")
_NAME_BEFORE = re.compile(
    r"(?<![^\s,;()=])((?:[^\s,;()=]++ ){0,3}?[^\s,;()=]+)(?:(?<![Pp]) ?\([^()]{1,12}\))?"
    r"(?: ?[=:]| (?:of|was|is|were|are|de|at|to|reach\w+)(?: only| just| about)?)? ?$"
)
_NAME_AFTER = re.compile(r" ((?:[^\W\d][\w@-]* ?){1,2})")
_ROUGHLY = re.compile(r"(?i)\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa) $")
_NOT_COUNTED = re.compile(
    r"(?:(?:\w+ )?(?:hours|years|days|anos|años|ans|meses|semanas|dias|horas)"
    r"|times|points|units|was|is|as|has|this|thus|vs|versus|across|plus|minus|its|less)\b"
)


def read_prose(document: Document, *, decimal_comma: bool) -> list[Measurement]:
    measurements: list[Measurement] = []
    blocks_on_page: Counter[int | None] = Counter()
    displayed: Counter[int | None] = Counter()
    in_back_matter, lead_in = False, ""
    methods_level: int | None = None
    beside_formula = {
        i + step for i, block in enumerate(document.blocks) if block.kind == "formula" for step in (-1, 1)
    }
    for index, (block, section) in enumerate(with_sections(document)):
        if block.kind == "heading":
            lead_in = ""
            heading = heading_of(block)
            in_back_matter = opens_back_matter(heading)
            if methods_level is None or block.level <= methods_level or closes_methods(heading):
                methods_level = block.level if opens_methods(heading) else None
        elif block.kind == "formula" or (
            index in beside_formula and block.kind in _PROSE and ONLY_NUMBERS.fullmatch(block.text)
        ):
            blocks_on_page[block.page] += block.kind in _PROSE
            if not in_back_matter:
                displayed[block.page] += 1
                measurements += _read_displayed(block, displayed[block.page], section, lead_in, decimal_comma)
        elif block.kind in _PROSE:
            lead_in = block.text if block.kind == "paragraph" else lead_in
            blocks_on_page[block.page] += 1
            is_caption = block.kind == "caption"
            # Without pages, footnotes stand at the very end.
            is_displaced = is_caption or (block.kind == "footnote" and block.page is None)
            if (is_displaced or not in_back_matter) and _DIGIT.search(block.text) and not is_paratext(block.text):
                comma = uses_decimal_comma([block.text], otherwise=decimal_comma)
                in_methods = methods_level is not None and not is_caption
                measurements += _read_block(block, blocks_on_page[block.page], comma, in_methods, section)
    return with_unique_ids(measurements)


def stated_numbers(text: str, *, decimal_comma: bool) -> list[PrintedNumber]:
    """The numbers in regular `text` that report something."""
    visible = hide_non_results(text)
    return results_among(visible, read_numbers(visible, decimal_comma=decimal_comma, in_cell=False))


def _read_block(
    block: Block, ordinal: int, decimal_comma: bool, in_methods: bool, section: tuple[str, ...]
) -> Iterator[Measurement]:
    text = regular(block.text)
    label = (_CAPTION_LABEL if block.kind == "caption" else _LEADING_NUMBER).match(text)
    numbers = stated_numbers(text, decimal_comma=decimal_comma)
    numbers = [number for number in numbers if not label or number.start >= label.end()]
    if numbers and _PAGE_AT_END.search(text[-16:]) and names_a_part(text):
        numbers = [number for number in numbers if number.end < len(text)]
    if block.bbox and block.kind != "caption" and is_loose_label(text):
        numbers = [number for number in numbers if number.unit or not number.is_integer]
    starts = [number.start for number in numbers]
    done = 0
    for sentence in sentence_spans(text) if numbers else ():
        within = numbers[done : bisect_left(starts, sentence[1])]
        settings = which_are_settings(text, sentence, within, in_methods=in_methods) if within else ()
        lead_in = (
            within and readable(block.text[max(0, sentence[0] - _LONGEST_LEAD_IN) : sentence[0]]).strip()
        ) or None
        for number, is_setting in zip(within, settings, strict=True):
            done += 1
            page = place_of(block, number.start, number.end)[0]
            # A paragraph that began on an earlier page is this page's paragraph 0.
            id_ = f"{f'p{page}-' if page else ''}b{ordinal if page == block.page else 0}n{done}"
            yield text_measurement(
                number,
                block,
                sentence,
                id_=id_,
                is_setting=is_setting,
                section=section,
                lead_in=None if is_setting else lead_in,
            )


def _read_displayed(
    block: Block, ordinal: int, section: tuple[str, ...], lead_in: str, decimal_comma: bool
) -> Iterator[Measurement]:
    block = evolve(block, text=with_whole_numbers(block.text))
    for count, (number, is_setting) in enumerate(displayed_numbers(block.text, lead_in, decimal_comma), 1):
        id_ = f"{f'p{block.page}-' if block.page else ''}f{ordinal}n{count}"
        whole = 0, len(block.text)
        yield text_measurement(number, block, whole, id_=id_, is_setting=is_setting, section=section)


def text_measurement(
    number: PrintedNumber,
    block: Block,
    sentence: tuple[int, int],
    *,
    id_: str = "",
    is_setting: bool = False,
    section: tuple[str, ...] = (),
    lead_in: str | None = None,
) -> Measurement:
    """The measurement of a number in the sentence that spans `sentence` in `block`."""
    start, end = min(sentence[0], number.start), max(sentence[1], number.end)
    if end - start > _LONGEST_QUOTE:
        reach = _LONGEST_QUOTE // 2
        start = max(start, block.text.rfind(" ", 0, max(number.start - reach, 0)) + 1, number.start - 2 * reach)
        end = min(end, (block.text.find(" ", number.end + reach) + 1 or end + 1) - 1, number.end + 2 * reach)
    before = readable(block.text[start : number.start]).lstrip()
    printed, after = readable(block.text[number.start : number.end]), readable(block.text[number.end : end])
    measurement = measurement_of(
        number,
        block,
        flags=(SETTING_FLAG,) * is_setting + (QUOTED_FLAG,) * is_quoted_after(before),
        section=section,
        spread_kind=spread_kind_in(before + printed + after) if number.spread else None,
        id=id_,
        lead_in=lead_in,
        kind="text",
        quantity=_quantity(number, before, after),
        quote=before + printed + after,
        quote_span=(len(before), len(before) + len(printed)),
    )
    is_rough = not number.comparator and _ROUGHLY.search(before[-16:])
    return evolve(measurement, comparator="~") if is_rough else measurement


def _quantity(number: PrintedNumber, before: str, after: str) -> Quantity:
    if number.unit == "%":
        return quantity_of(number, ())
    lead, trail = _NAME_BEFORE.search(before[-48:]), _NAME_AFTER.match(after)
    names = []
    if lead and not lead[1].endswith(("by", "than", "with", "in")):
        is_equated = number.comparator or before.rstrip().endswith("=")
        last = lead[1].rpartition(" ")[2]
        names.append(last if is_equated and len(last) < 3 else lead[1])
    if trail and not _NOT_COUNTED.match(trail[1]):
        counts_them = re.match(r"(?:\w+ )?(?:\w{2,}[^s]s|\w*men|children|people)\b|(?:out )?of\b", trail[1])
        if number.is_integer and counts_them:
            names = [before[-24:], "n"] if re.search(r"(?i)mean|average|median", before[-24:]) else ["n"]
        elif not trail[1].startswith(("and", "or", "with", "in ", "for", "on ", "at ", "while", "but")):
            names.append(trail[1])
    elif number.is_integer and re.match(r" \([0-9.,]+ ?%\)", after):
        names = ["n"]
    return quantity_of(number, names, before + after)
