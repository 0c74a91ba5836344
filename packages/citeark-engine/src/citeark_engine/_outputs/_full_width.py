"""Numbers in the full-width forms of Japanese and Chinese text, written in the ASCII that a verifier reads."""

import re
from collections.abc import Iterable, Iterator

from citeark_engine._outputs._text import decoded

_ASCII = {code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)}
_LEAD_BYTE = b"\xef"
_LINE = re.compile(r"[^\r\n]+")
_DIGIT = "[0-9０-９]"
_SIGN_OF_ONE = re.compile(r"[０-９]|[－＋＜＞]\.?[0-9]|[0-9](?:％|．[0-9])")
# An ASCII comma in their place would part a CSV's cell.
_GROUPED = re.compile(r"(?<![.．0-9０-９])[１-９][０-９]{0,2}(?:，[０-９]{3})+(?![０-９])")
_NUMBER = re.compile(
    rf"[（［]?[＜＞]?[－＋]?(?:(?<!\w)[.．])?{_DIGIT}++(?:[.．]{_DIGIT}++)*+(?:[eEｅＥ][-+－＋]?{_DIGIT}++)?[％＊）］]*"
)


class AsciiNumbers:
    """Output on its way to becoming evidence, in chunks that end with a line. All but such numbers stays as it is."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = chunks
        self.has_changed = False

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            if _LEAD_BYTE in chunk and _SIGN_OF_ONE.search(text := decoded(chunk)):
                self.has_changed = True
                yield _LINE.sub(_in_ascii, text).encode(errors="surrogateescape")
            else:
                yield chunk


def _in_ascii(line: re.Match[str]) -> str:
    if not _SIGN_OF_ONE.search(line[0]):
        return line[0]
    ungrouped = _GROUPED.sub(lambda number: number[0].replace("，", ""), line[0])
    return _NUMBER.sub(lambda number: number[0].translate(_ASCII), ungrouped)
