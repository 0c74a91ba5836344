"""LaTeX's counters, which give tables, figures and sections the numbers that the text cites."""

import re
from collections import Counter

from attrs import Factory, define

_ROMAN = (("L", 50), ("XL", 40), ("X", 10), ("IX", 9), ("V", 5), ("IV", 4), ("I", 1))


def styled(number: int, style: str) -> str:
    if style.lower() == "roman" and 0 < number < 90:
        letters, value = next(pair for pair in _ROMAN if pair[1] <= number)
        text = letters + (styled(number - value, "Roman") if number > value else "")
    elif style.lower() == "alph" and 0 < number <= 26:
        text = chr(ord("A") + number - 1)
    else:
        return str(number)
    return text.lower() if style.islower() else text


@define
class Numbering:
    counts: Counter[str] = Factory(Counter)
    formats: dict[str, str] = Factory(dict)
    parents: dict[str, str] = Factory(dict)
    in_appendix: dict[str, str] = Factory(dict)
    """The formats that the class takes up there."""

    @classmethod
    def of_class(cls, name: str, options: str) -> "Numbering":
        numbering = cls()
        numbering.nest("subsection", "section")
        numbering.nest("subsubsection", "subsection")
        if name in ("report", "book", "scrbook", "scrreprt", "memoir"):
            for counter in ("section", "table", "figure", "equation"):
                numbering.nest(counter, "chapter")
        if (name == "IEEEtran" and "compsoc" not in options) or name.startswith("revtex"):
            numbering.formats["table"] = r"\Roman{table}"
        if name == "elsarticle":
            numbering.in_appendix = {kind: rf"\Alph{{section}}.\arabic{{{kind}}}" for kind in ("table", "figure")}
        return numbering

    def nest(self, counter: str, parent: str) -> None:
        self.parents[counter] = parent
        self.formats[counter] = rf"\the{parent} .\arabic{{{counter}}}"

    def step(self, counter: str) -> str:
        self.counts[counter] += 1
        for child, parent in self.parents.items():
            if parent == counter:
                self.counts[child] = 0
        return self.show(counter)

    def show(self, counter: str) -> str:
        text = self.formats.get(counter, rf"\arabic{{{counter}}}")
        text = re.sub(r"\\the([a-z]+)", lambda match: self.show(match[1]), text)
        text = re.sub(r"\\(\w+) ?\{(\w+)\}", lambda match: styled(self.counts[match[2]], match[1]), text)
        return re.sub(r"[\s{}~]", "", text)
