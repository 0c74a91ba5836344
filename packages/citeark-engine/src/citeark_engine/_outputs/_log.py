"""A log: finds the documents and the tables in it, and leaves the other lines to the reader of pairs."""

import re

from citeark_engine._outputs._blocks import BlockReader, pair_beside
from citeark_engine._outputs._echoed import Kind
from citeark_engine._outputs._lines import MAX_LINE, LineReader
from citeark_engine._outputs._nested import OPENING, NestedReader
from citeark_engine._outputs._rows import BARS, RULE
from citeark_engine._outputs._skim import Skimmed
from citeark_engine._outputs._summary import IS_FIRST_ROW, read_summary
from citeark_engine._outputs._text import Counts, Text
from citeark_engine._outputs._values import Output, is_value, label_at

PROGRESS_BAR = re.compile(
    r"[0-9]%\|[^|\n]*\|[^\[\n]*(?:\[[^\]\n]*\])?|[0-9]it \[[0-9:]+[^\]\n]*\]"
    r"|[0-9]/[0-9]+ (?:\[[=>.]{5,}\]|━{5,}).*"
)
_PAIR = re.compile(r"[^\s0-9][0-9]*+\s*+[:=]\s*+[-+−]?\.?[0-9]")
_BAR = re.compile(f"[{BARS}]")
_LATEX = re.compile(
    r"\\\\\s*(?:$|\\|\[)|\\(?:begin\{(?:tabular|longtable|table)|(?:top|mid|bottom|cmid)rule|[hc]line|addline)"
)
_TIGHT_ROW = re.compile(r"[^,\t:=]*(?:[,\t][^,\s][^,\t]*){2}")
# Its dashes would pass for the missing values of a row.
_DASHED_TITLE = re.compile(r"\s*+[-–—]{2,}+ [^\W\d_](?:\S| (?! )){0,200} [-–—]{2,}+\s*+")
_ABSOLUTE = re.compile(r"\|[tzTZr]\|")
_DEGREES_OF_FREEDOM = re.compile(r"\(df ?= ?[0-9;, ]+\)")
# Stata draws one bar, after the rows' names, and parts the columns by spaces alone.
_STUB_RULE = re.compile(r"\s*-+\+-+(?:\+-+)?(?:\s|$)")
_LIST = re.compile(r"\s*(?:\[[0-9]+\] |(?:array\(|tensor\()?\[[\[ ]*[-+.0-9]+(?:,? |e|\]))")
# A standard error, a p-value or an interval under each coefficient of a row
_BRACKETS_UNDER_A_ROW = re.compile(r"(?: {2,}+\[ *[-+.0-9e]++(?:, ?[-+.0-9e]++)?\]\**+)++\s*")
_COLUMNS = re.compile(r" +Columns? [0-9]+(?: (?:through|and) [0-9]+)?:?\s*")  # MATLAB and Octave
_FRAMED = re.compile(r"[ 0-9.]*\| [^|]*\S  +\S[^|]*\|\s*")
_LONGEST_TITLE = 200
_MAX_BLOCK = 400


class LogReader:
    """Lines of one kind are held in a block, which is read as a table if it turns out to be one."""

    def __init__(self, counts: Counts, skimmed: Skimmed | None) -> None:
        """With `skimmed`, the middle of a document's long lists is passed over."""
        self._skimmed = skimmed
        self._counts = counts
        self._lines = LineReader(counts)
        self._blocks = BlockReader(counts, self._lines)
        self._nested: NestedReader | None = None
        self._kind = ""
        """What parts the cells of the lines in the block."""
        self._block: list[Text] = []
        self._is_after_prose = False
        self._summary: Text | None = None
        """The header of the `summary()` that is being read."""

    @property
    def is_in_document(self) -> bool:
        return self._nested is not None

    def feed(self, line: Text, kind: Kind) -> list[Output]:
        is_after_prose = self._is_after_prose
        self._is_after_prose = kind == "prose" and (is_after_prose or bool(line.text.strip()))
        if kind in ("output", "prose"):
            return self._read(line, is_prose=kind == "prose")
        outputs, context = self.close(), self._lines.context
        if kind == "heading":
            context.note_section(line)
            return outputs + [each._replace(role="index") for each in self._lines.unnamed(line)]
        if kind == "code fence":
            context.begin_chunk(is_after_prose=is_after_prose)
        elif kind != "fence":
            context.note_code(line, goes_on=kind == "more code")
        return outputs

    def close(self) -> list[Output]:
        outputs = self._nested.close() if self._nested else []
        outputs += self._blocks.read(self._kind, self._block, is_last=True)[0] if self._block else []
        self._nested, self._summary, self._kind, self._block = None, None, "", []
        return outputs

    def _read(self, line: Text, *, is_prose: bool) -> list[Output]:
        outputs: list[Output] = []
        text = line.text
        if self._nested:
            outputs, position = self._read_nested(self._nested, line, 0)
            if position:
                return outputs if self._nested else outputs + self._lines.unnamed(line, position)
        if bar := ("[" in text or "%|" in text or "━" in text) and PROGRESS_BAR.search(text):
            # A bar shows a running value, and may break into a table. Only what is printed after it counts.
            return outputs + self._lines.read(line, bar.end())
        if ("{" in text or "[" in text) and (opening := OPENING.search(text)) and not self._is_tex(text):
            return outputs + self.close() + self._read_documents(line, opening)
        if (summary := self._read_summary(line)) is not None:
            return outputs + summary
        if _COLUMNS.fullmatch(text):
            outputs += self.close()
            self._blocks.wrapping.goes_on_after = line.row
            return outputs
        beside = pair_beside(text)
        kind = self._kind_of(text[: beside.start()] if beside else text, is_prose=is_prose)
        if is_prose and kind in " " and len(text) > _LONGEST_TITLE and "   " not in text:
            outputs += self.close()
            self._lines.context.forget_output()
            return outputs + self._lines.unnamed(line)
        if kind != self._kind:
            outputs += self.close()
            self._kind = kind
        if not kind:
            return outputs + self._lines.read(line)
        self._block.append(line)
        if len(self._block) >= _MAX_BLOCK:
            found, self._block = self._blocks.read(kind, self._block, is_last=False)
            outputs += found
        return outputs

    def _read_documents(self, line: Text, opening: re.Match[str] | None) -> list[Output]:
        outputs: list[Output] = []
        position = 0
        self._lines.context.note_settings(line.text[:MAX_LINE])
        while opening and not self._nested:
            prefix = label_at(line, position, opening.start())
            if not re.fullmatch(r"[A-Za-z][a-z_]+ ?[:=]", prefix.text):  # One word is a key; more may be a log's.
                prefix = prefix._replace(role="heading", key="title")
            outputs += self._lines.unnamed(line, position, opening.start())
            context = (*self._lines.context.labels, *([prefix] if prefix.text else []))
            reader = NestedReader(self._counts, context, self._skimmed)
            found, position = self._read_nested(reader, line, opening.start())
            outputs += found
            opening = OPENING.search(line.text, max(position, opening.end()))
        return outputs if self._nested else outputs + self._lines.unnamed(line, position)

    def _read_nested(self, reader: NestedReader, line: Text, start: int) -> tuple[list[Output], int]:
        found = reader.feed(line, start)
        self._nested = None if reader.is_done else reader
        return found

    def _read_summary(self, line: Text) -> list[Output] | None:
        """None unless the line belongs to one. The header of a further part has no colon, and comes right after."""
        text, outputs = line.text, []
        if self._summary is None and not (self._kind == " " and ":" in text and IS_FIRST_ROW.match(text)):
            return None
        if self._summary is None:
            header = self._block.pop()
            outputs = self.close()
            self._summary = header
            self._counts.next_block()
        if ":" not in text and text.startswith("  ") and not any(map(is_value, text.split())):
            self._summary = line if text.strip() else self._summary
            self._counts.next_block()
            return outputs
        found = read_summary(self._summary, line, self._lines.context.labels, self._counts.block)
        self._summary = None if found is None else self._summary
        return outputs + found if found is not None else outputs or None

    def _is_tex(self, text: str) -> bool:
        return "\\" in text and (_LATEX.search(text) is not None or text.lstrip()[0] == "\\")

    def _kind_of(self, text: str, *, is_prose: bool) -> str:
        """Empty for a line that is in no table."""
        kind = self._kind
        if is_prose and "\t" in text:
            return "\t"
        if not text.strip():
            return kind if kind in (" ", "&") else ""
        is_in_tex = kind == "&" and "\\end{table" not in self._block[-1].text if self._block else False
        if ("\\" in text and _LATEX.search(text)) or (is_in_tex and ("&" in text or text.lstrip()[0] in "%\\{}")):
            return "&"
        if _STUB_RULE.match(text) and (kind == " " or (kind == "|" and _is_stub_header(self._block))):
            self._kind = " "
            return " "
        if RULE.fullmatch(text):
            return (
                kind if kind and not (kind == " " and "+" in text) else "|" if _BAR.search(text) or "+" in text else " "
            )
        if (
            "dtype: " in text
            or len(text) > 50 * MAX_LINE
            or _DASHED_TITLE.fullmatch(text)
            or (_LIST.match(text) and not (kind == " " and _BRACKETS_UNDER_A_ROW.fullmatch(text)))
            or self._lines.is_in_list
        ):
            return ""
        plain = _DEGREES_OF_FREEDOM.sub("", text) if "(df" in text else text
        has_pair = ("=" in plain or ":" in plain) and _PAIR.search(plain) is not None
        if bars := _BAR.search(text) and len(_BAR.findall(_ABSOLUTE.sub("", text))):
            if bars < 3 and text.lstrip()[0] not in "│┃║" and (self._is_stubbed(text) or _FRAMED.fullmatch(text)):
                return " "
            return "|" if not has_pair or text.lstrip()[0] in BARS or kind == "|" else ""
        if kind in (",", ";", "\t") and kind in text and (not has_pair or _ends_in_cell(text, kind)):
            return kind
        for delimiter in "" if is_prose else "\t;,":
            if delimiter in text.strip(" \n") and not has_pair and not (delimiter != "\t" and "  " in text):
                return delimiter
        if has_pair and not is_prose and _TIGHT_ROW.match(text):  # A header such as `method,n = 10,n = 30`.
            return "\t" if "\t" in text else ","
        is_pair = has_pair and not re.search(r"[^\s:=]  +[-0-9.]+\s*$", text)
        return "" if len(text) > MAX_LINE or text.startswith("# ") or is_pair else " "

    def _is_stubbed(self, text: str) -> bool:
        """Whether a line with a bar or two belongs to a table as Stata draws it."""
        bar = text.find("|")
        above = next((line.text for line in reversed(self._block[-3:]) if "|" in line.text or "+" in line.text), "")
        return self._kind == " " and above[bar : bar + 1] in ("|", "+")


def _is_stub_header(block: list[Text]) -> bool:
    """Its bars do not part all of its columns."""
    return all(_ABSOLUTE.sub("", line.text).count("|") < 3 for line in block) and any(
        re.search(r"\| +[^|]*\S {2,}[^\s|]", line.text) for line in block
    )


def _ends_in_cell(text: str, delimiter: str) -> bool:
    return is_value(text.rpartition(delimiter)[2].strip())
