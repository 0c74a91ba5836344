"""Tells a program's output from the source code that is echoed beside it, at a prompt or in a Markdown fence."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from citeark_engine._outputs._text import Text

Kind = Literal["output", "prose", "code", "more code", "heading", "fence", "code fence"]

_CALL = r"[\w.:$\[\]]+ *<-|(?:\w+ *= *)?[\w.:]+\((?!.*\) *[:=] *[-.0-9]+%?$)"
# Programs decorate results with these marks too. One is a prompt from the first time that code follows it.
_PROMPTS = {
    ". ": (re.compile(r"\*|/[/*]|[a-z_]{2,}\b(?! *[:=])"), re.compile(r"> | *[0-9]+\. (?! *\|)")),
    "> ": (re.compile(rf"# |{_CALL}"), re.compile(r"\+(?: |$)")),
    ">> ": (re.compile(rf"%|.*;$|{_CALL}"), None),
    ">>> ": (re.compile(rf"import |from \S+ import |{_CALL}"), re.compile(r"\.\.\. ")),
    "julia> ": (re.compile(""), None),
}
_PROMPT = re.compile("|".join(map(re.escape, _PROMPTS)))
_ALWAYS_CODE = re.compile(r"In \[[0-9]+\]: |[0-9]+ {4,}(?=[^\W\d].*;\s*$)")  # IPython and SAS
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})\s*(\S*)[^`]*")
_OUTPUT_LANGUAGES = re.compile(r"|text|txt|plain(?:text)?|\{?[.=]?(?:out(?:put)?|console|json|yaml|csv|latex|tex)\}?")
_OUTPUT_MARK = re.compile(r"(?:##|#>)(?: |$)")
_INDENTED_OUTPUT_MARK = re.compile(r" {4}(?:##|#>)(?: |$)")
_HEADING = re.compile(r"#{1,6} ")


def in_transcript(lines: Iterable[Text]) -> Iterator[tuple[Kind, Text]]:
    """A log that may echo its commands, as those of Stata, R, MATLAB and SAS do."""
    prompts: set[str] = set()
    goes_on: re.Pattern[str] | None = None
    held: Text | None = None
    for line in lines:
        text = line.text
        if goes_on and (more := goes_on.match(text)):
            yield "more code", line.after(more.end())
            continue
        if held and text.startswith("> "):
            held = held.joined(line, 2)  # Stata wraps a long line of output too.
            continue
        if held:
            yield "output", held
        held = goes_on = None
        prompt = _PROMPT.match(text)
        if prompt and (prompt[0] in prompts or _PROMPTS[prompt[0]][0].match(text, prompt.end())):
            prompts.add(prompt[0])
            goes_on = _PROMPTS[prompt[0]][1]
            yield "code", line.after(prompt.end())
        elif prompt := _ALWAYS_CODE.match(text):
            yield "code", line.after(prompt.end())
        elif ". " in prompts:
            held = line
        else:
            mark = text.startswith("#> ")
            yield "output", line.after(3) if mark else line
    if held:
        yield "output", held


def in_markdown(lines: Iterable[Text]) -> Iterator[tuple[Kind, Text]]:
    """A knitted document: code is in fences that name a language, and knitr starts each line of output with `##`."""
    opened, is_code, is_marked = "", False, None
    for line in lines:
        text = line.text
        fence = _FENCE.fullmatch(text)
        if fence and (not opened or (fence[1].startswith(opened) and not fence[2])):
            opened = "" if opened else fence[1]
            is_code, is_marked = not _OUTPUT_LANGUAGES.fullmatch(fence[2].lower()), None
            yield "code fence" if opened and is_code else "fence", line
        elif not opened:
            if mark := _INDENTED_OUTPUT_MARK.match(text):
                yield "output", line.after(mark.end())
            else:
                yield "heading" if _HEADING.match(text) else "prose", line
        elif is_code:
            is_output = text.startswith("#> ")
            yield ("output", line.after(3)) if is_output else ("code", line)
        else:
            mark = _OUTPUT_MARK.match(text)
            is_marked = bool(mark) if is_marked is None else is_marked
            yield "output", line.after(mark.end()) if mark and is_marked else line
