"""Expands a paper's own macros, conditionals and `\\input`s. Nothing is run, and no file outside the paper is read."""

import os
import re
from pathlib import Path

from attrs import evolve, frozen

from citeark_cap.content import Gap
from citeark_engine._document import UNREADABLE
from citeark_engine._errors import InputError
from citeark_engine._io.files import read_user_text
from citeark_engine._monitor import Monitor
from citeark_engine._tables import refuse_too_many_cells
from citeark_engine.converters._assemble import IMAGE_SUFFIXES, find_inside
from citeark_engine.converters._latex.macro_marks import with_name
from citeark_engine.converters._latex.syntax import is_command, tokenize

MAX_TOKENS = 3_000_000

_NEW_COMMAND = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand", r"\newrobustcmd"}
_NEW_COMMAND |= {r"\renewrobustcmd", r"\DeclareMathOperator", r"\NewTableCommand"}
_INPUT = {r"\input", r"\include", r"\subfile", r"\@@input", r"\import", r"\subimport", r"\expandableinput"}
_TESTS = {
    rf"\if{name}" for name in ("", "x", "num", "dim", "odd", "case", "cat", "defined", "csname", "vmode", "hmode")
}
# An environment that wraps a table opens it by its command.
_BARE_TABULAR = re.compile(r"(?:\\@plain)?\\(end)?(tabular[xy]?|longtable)")
# Styles redefine these for their looks; their meaning stays.
_STRUCTURE = re.compile(
    r"\\(?:(?:sub)*section|(?:sub)?paragraph|chapter|caption|title|author|date|maketitle|appendix|label|(?:eq|auto|c|C)?ref"
    r"|cite\w*|footnote|item|url|href|multi(?:column|row)|(?:top|mid|bottom|cmid)rule|[hc]line|begin|end|par|pm|\\"
    r"|(?:foot|script)?(?:note)?size|normalsize|small|tiny|[lL]arge|includegraphics|input|tnote|thanks)"
    r"|abstract|document|(?:table|figure)\*?|tabular|thebibliography"
)


@frozen
class _Macro:
    body: list[str]
    signature: str = ""
    defaults: tuple[list[str], ...] = ()
    delimiters: tuple[str, ...] = ()
    opening: str = ""


class Expander:
    """Afterwards `files` names what was read or is shown as a figure, relative to `root`."""

    def __init__(self, main: Path, root: Path, monitor: Monitor) -> None:
        self.files: dict[str, Path] = {main.relative_to(root).as_posix(): main}
        self.gaps: list[Gap] = []
        self._main, self._root, self._monitor = main, root, monitor
        self._folders = [main.parent.relative_to(root).as_posix()]
        self._pending: list[str] = []
        self._spent = self._cells = 0
        self._macros: dict[str, _Macro | None] = {}
        self._scopes: list[dict[str, _Macro | None]] = [{}]
        self._flags = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True, r"\ifpdf": True}
        self._in_document = False
        self._output: list[str] = []

    def expand(self) -> list[str]:
        self._push(self._tokens_of(read_user_text(self._main, "paper")))
        while self._pending:
            token = self._pending.pop()
            if is_command(token):
                self._command(token)
                continue
            self._output.append(token)
            if token == "{":
                self._scopes.append({})
            elif token == "}":
                self._end_scope()
        return self._output

    def _tokens_of(self, text: str) -> list[str]:
        self._cells += text.count("&") + text.count("\\\\")
        refuse_too_many_cells(self._cells)
        return tokenize(text)

    def _push(self, tokens: list[str]) -> None:
        self._monitor.raise_if_cancelled()
        self._spent += len(tokens) + 10
        if self._spent > MAX_TOKENS:
            raise InputError(f"{self._main.name} is too long, or a macro or \\input in it never ends. Give its PDF.")
        self._pending += reversed(tokens)

    def _command(self, token: str) -> None:
        if macro := self._macros.get(token):
            self._call(macro)
        elif token in _NEW_COMMAND:
            self._take("*")
            name, macro = self._name(), self._read_definition()
            if token != r"\providecommand" or not self._macros.get(name):
                self._define(name, macro)
        elif token.endswith("DocumentCommand"):
            name, spec = self._name(), re.findall(r"([a-zA-Z])(?:\{([^{}]*)\})?", "".join(self._required()))
            signature = "".join("m" if kind == "m" else "s" if kind == "s" else "o" for kind, _ in spec)
            self._define(name, _Macro(self._required(), signature, tuple(tokenize(default) for _, default in spec)))
        elif token in (r"\def", r"\gdef", r"\edef", r"\xdef"):
            self._def(is_global=token in (r"\gdef", r"\xdef"))
        elif token == r"\let":
            name, _, meaning = self._name(), self._take("="), self._name()
            if meaning in self._flags:
                self._flags[name] = self._flags[meaning]
            else:
                self._define(name, self._macros.get(meaning) or _Macro([rf"\@plain{meaning}"]))
        elif token in (r"\newenvironment", r"\renewenvironment"):
            self._take("*")
            name, opening, closing = self._name(), self._read_definition(), self._required()
            if not _STRUCTURE.fullmatch(name) and not _is_internal(opening.body + closing):
                self._define(name, opening)
                self._define(f"end {name}", _Macro(closing))
        elif token in (r"\begin", r"\end"):
            self._environment(token, self._name())
        elif token == r"\resizebox":  # Its size is often a conditional, which changes no text.
            self._take("*")
            self._required()
            self._required()
        elif token == r"\caption" and (kind := self._macros.get(r"\@captype")):
            self._output += [r"\captionof", *["*"] * self._take("*"), "{", *kind.body, "}"]
        elif self._in_document and (bare := _BARE_TABULAR.fullmatch(token)):
            self._open_or_close(r"\end" if bare[1] else r"\begin", bare[2])
        elif not self._conditional(token) and not self._file(token):
            self._output.append(token.removeprefix(r"\@plain"))

    def _environment(self, token: str, name: str) -> None:
        if macro := self._macros.get(name if token == r"\begin" else f"end {name}"):
            self._call(macro)
        else:
            self._open_or_close(token, name)

    def _open_or_close(self, token: str, name: str) -> None:
        # pandoc's way to keep a table without a caption from taking a number.
        if name == "longtable" and (kind := self._macros.get(r"\LTcaptype")) and "".join(kind.body) != "table":
            name = "longtable*"
        self._output += [token, "{", name, "}"]
        if name == "document":
            self._in_document = True
            if token == r"\end":
                self._pending.clear()
        if token == r"\begin":
            self._scopes.append({})
        else:
            self._end_scope()

    def _end_scope(self) -> None:
        if len(self._scopes) > 1:
            self._macros.update(self._scopes.pop())

    def _define(self, name: str, macro: _Macro, *, is_global: bool = False) -> None:
        if name in (r"\thetable", r"\thefigure"):
            self._push([rf"\@{name[1:]}", "{", *macro.body, "}"])
        elif name and not _STRUCTURE.fullmatch(name) and not _is_internal(macro.body):
            if re.fullmatch(r"\\(?:article|paper|my)title", name, re.I) and not macro.signature:
                self._push([r"\title", "{", *macro.body, "}"])  # A class file prints it, and those are not read.
            if not is_global:
                self._scopes[-1].setdefault(name, self._macros.get(name))
            self._macros[name] = macro if macro.signature else evolve(macro, body=with_name(macro.body, name))

    def _read_definition(self) -> _Macro:
        count, default = "".join(self._optional() or "0").strip(), self._optional()
        signature = "m" * (int(count) if re.fullmatch("[0-9]", count) else 0)
        if default is None:
            return _Macro(self._required(), signature)
        return _Macro(self._required(), f"o{signature[1:]}", (default,))

    def _def(self, *, is_global: bool) -> None:
        name, pattern = self._name(), []
        while self._pending and self._pending[-1] != "{":
            pattern.append(self._pending.pop())
        ends = [next(iter(pattern[index + 2 :]), "#") for index, token in enumerate(pattern) if token == "#"]
        signature, opening = "".join("m" if end == "#" else "u" for end in ends), "".join(pattern[:1]).strip("#")
        macro = _Macro(self._required(), signature, delimiters=tuple(ends), opening=opening)
        self._define(name, macro, is_global=is_global)

    def _call(self, macro: _Macro) -> None:
        arguments: dict[str, list[str]] = {"#": ["#"]}
        self._take(macro.opening)
        for index, kind in enumerate(macro.signature):
            if kind == "o":
                given = self._optional()
                value = macro.defaults[index] if given is None else given
            elif kind == "u":
                value = self._until(macro.delimiters[index])
            else:
                value = self._required() if kind == "m" else ["*"] * self._take("*")
            arguments[str(index + 1)] = value
        body, result = iter(macro.body), []
        for token in body:
            result += arguments.get(next(body, ""), []) if token == "#" else [token]
        self._push(result)

    def _conditional(self, token: str) -> bool:
        switch = re.fullmatch(r"\\(\w+?)(true|false)", token)
        if token == r"\newif":
            self._flags[self._name()] = False
        elif token in self._flags:
            if not self._flags[token]:
                self._skip_to(r"\else", r"\fi")
        elif switch and rf"\if{switch[1]}" in self._flags:
            self._flags[rf"\if{switch[1]}"] = switch[2] == "true"
        elif token == r"\ifdefined":
            if not self._macros.get(self._name()):
                self._skip_to(r"\else", r"\fi")
        elif token in _TESTS and self._in_document:
            # Which branch is printed cannot be known without TeX, and a guess could give a wrong number.
            skipped = self._skip_to(r"\fi")
            self._output.append(UNREADABLE)
            message = f"A LaTeX conditional was not read: {token}{''.join(skipped)[:60]}. The PDF shows its result."
            self.gaps.append(Gap(kind="unread_markup", message=message))
        elif token == r"\else":
            self._skip_to(r"\fi")
        else:
            return token == r"\fi"
        return True

    def _skip_to(self, *stops: str) -> list[str]:
        depth = 0
        for index in reversed(range(len(self._pending))):
            token = self._pending[index]
            if depth == 0 and token in stops:
                skipped = self._pending[:index:-1]
                del self._pending[index:]
                return skipped
            depth += (token in _TESTS or token in self._flags) - (token == r"\fi")
        self._spent += len(self._pending)
        self._push([])
        return []

    def _file(self, token: str) -> bool:
        if token in _INPUT:
            if token.endswith("import"):
                base = self._folders[0 if token == r"\subimport" else -1]
                self._folders.insert(0, f"{base}/{self._name()}")
                self._push([r"\@endimport"])
            self._input(self._file_name())
        elif token == r"\@endimport":
            del self._folders[: len(self._folders) > 1]
        elif token in (r"\usepackage", r"\RequirePackage"):
            self._optional()
            for name in reversed(self._name().split(",")):
                known = len(self.files)
                if (style := self._find(name.strip(), (".sty",))) and len(self.files) > known:
                    self._push(tokenize(read_user_text(style, "LaTeX package")))
        elif token == r"\graphicspath":
            self._folders[-1:-1] = [f"{self._folders[-1]}/{name}" for name in re.findall("{(.*?)}", self._name())]
        elif token == r"\includegraphics":
            self._take("*")
            self._optional()
            figure = self._find(self._file_name(), ("", *IMAGE_SUFFIXES))
            self._output += [token, "{", *([figure.relative_to(self._root).as_posix()] if figure else []), "}"]
        else:
            return False
        return True

    def _file_name(self) -> str:
        tokens = self._required() if self._peek() == "{" else self._until(" ", r"\par", r"\relax")
        return "".join("".join(macro.body) if (macro := self._macros.get(token)) else token for token in tokens).strip(
            ' "'
        )

    def _find(self, name: str, suffixes: tuple[str, ...]) -> Path | None:
        for folder in self._folders:
            for suffix in suffixes:
                relative = os.path.normpath(Path(folder, name + suffix))
                if not relative.startswith(("/", "../")) and find_inside(self._root, relative):
                    return self.files.setdefault(relative, self._root / relative)
        return None

    def _input(self, name: str) -> None:
        if path := self._find(name, (".tex", "")):
            text = read_user_text(path, "LaTeX file")
            if self._in_document and r"\begin{document}" in text:
                text = text.partition(r"\begin{document}")[2].partition(r"\end{document}")[0]
            self._push(
                self._tokens_of(re.split(r"(?m)^\s*\\endinput\b", text)[0].rstrip("\n") + "\n" * text.endswith("\n"))
            )
        elif name != "glyphtounicode":
            message = (
                f"\\input{{{name}}} is not in the paper's folder, and was not read. Give a folder that holds it too."
            )
            self.gaps.append(Gap(kind="missing_file", message=message))

    def _peek(self) -> str:
        """The next token but for spaces, which stay."""
        return next((token for token in reversed(self._pending) if token != " "), "")

    def _take(self, wanted: str) -> bool:
        if not wanted or self._peek() != wanted:
            return False
        while self._pending.pop() != wanted:
            pass
        return True

    def _until(self, *ends: str) -> list[str]:
        tokens, depth = [], 0
        while self._pending:
            token = self._pending.pop()
            if depth == 0 and token in ends:
                break
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        return tokens

    def _required(self) -> list[str]:
        token = self._peek()
        self._take(token)
        return self._until("}") if token == "{" else [token]

    def _optional(self) -> list[str] | None:
        return self._until("]") if self._take("[") else None

    def _name(self) -> str:
        return "".join(self._required()).strip()


def _is_internal(body: list[str]) -> bool:
    """A definition made of LaTeX's internals sets looks, and expanding it gives only noise."""
    return any(
        is_command(token) and "@" in token[1:] and not re.match(r"\\@(?:plain|@input|captype|$)", token)
        for token in body
    )
