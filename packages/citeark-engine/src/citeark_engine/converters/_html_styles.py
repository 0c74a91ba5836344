"""A page's own style sheets, as far as they change what a number reads: raised, struck out, hidden or indented."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

_PROPERTIES = ("vertical-align", "text-decoration", "text-decoration-line", "font-family")
_INDENTS = ("padding-left", "margin-left", "text-indent")
_HIDING = ("display", "visibility", "clip")
_TELLING = re.compile(
    r"(?i)\b(?:super|sub|line-through|symbol|none|hidden|rect|padding-left|margin-left|text-indent)\b"
)
_ON_ANY_SCREEN = re.compile(r"(?i)(?:^|,) *(?:only )?(?:all|screen)? *(?:,|$)")
# Scripts and wider screens show what is hidden at first, and a drawn formula has its MathML out of sight.
_SHOWN_ANYWAY = {"p", "div", "li", "pre", "td", "th", "caption", "figcaption", "h1", "h2", "h3", "h4", "math"}


def apply_style_sheets(page: Element) -> None:
    """Puts what they say of each element before its own `style`."""
    sheets = [
        text
        for style in page.iter("style")
        if _ON_ANY_SCREEN.search(style.get("media", "")) and _TELLING.search(text := style.text or "")
    ]
    if not sheets:
        return
    import cssselect2

    matcher = cssselect2.Matcher()
    for selector, declarations in (rule for sheet in sheets for rule in _rules(sheet)):
        try:
            for each in cssselect2.compile_selector_list(selector):
                matcher.add_selector(each, declarations)
        except cssselect2.SelectorError:
            continue  # Such as one for a single browser.
    for wrapper in cssselect2.ElementWrapper.from_html_root(page).iter_subtree():
        element = wrapper.etree_element
        matches = (declarations for *_, pseudo, declarations in matcher.match(wrapper) if not pseudo)
        own = element.get("style", "")
        said = {name: value for each in matches for name, value in each.items() if f"{name}:" not in own}
        if any(name in said for name in _HIDING) and any(each.tag in _SHOWN_ANYWAY for each in element.iter()):
            said = {name: value for name, value in said.items() if name not in _HIDING}
        if said.get("clip", "").startswith("rect"):
            said["display"] = "none"  # Text for screen readers.
        if said:
            element.set("style", "".join(f"{name}:{value};" for name, value in said.items()) + own)


def _rules(sheet: str) -> Iterator[tuple[str, dict[str, str]]]:
    import tinycss2

    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        content = tinycss2.parse_blocks_contents(rule.content) if rule.type == "qualified-rule" else ()
        declarations = {
            each.lower_name: tinycss2.serialize(each.value).strip()
            for each in content
            if each.type == "declaration" and each.lower_name in (*_PROPERTIES, *_INDENTS, *_HIDING)
        }
        if declarations:
            yield tinycss2.serialize(rule.prelude), declarations
