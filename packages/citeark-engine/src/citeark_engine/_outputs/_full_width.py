"""Numbers in the full-width forms of Japanese and Chinese text, written in the ASCII that a verifier reads."""

import re

_ASCII = {code: code - 0xFEE0 for code in range(ord("！"), ord("～") + 1)}
_DIGIT = "[0-9０-９]"
_SIGN_OF_ONE = re.compile(r"[０-９]|[－＋＜＞]\.?[0-9]|[0-9](?:％|．[0-9])")
# An ASCII comma in their place would part a CSV's cell.
_GROUPED = re.compile(r"(?<![.．0-9０-９])[１-９][０-９]{0,2}(?:，[０-９]{3})+(?![０-９])")
_NUMBER = re.compile(
    rf"[（［]?[＜＞]?[－＋]?(?:(?<!\w)[.．])?{_DIGIT}++(?:[.．]{_DIGIT}++)*+(?:[eEｅＥ][-+－＋]?{_DIGIT}++)?[％＊）］]*"
)


def has_full_width_number(text: str) -> bool:
    return not text.isascii() and _SIGN_OF_ONE.search(text) is not None


def with_ascii_numbers(text: str) -> str:
    """The text around them stays as it is."""
    if not has_full_width_number(text):
        return text
    ungrouped = _GROUPED.sub(lambda number: number[0].replace("，", ""), text)
    return _NUMBER.sub(lambda number: number[0].translate(_ASCII), ungrouped)
