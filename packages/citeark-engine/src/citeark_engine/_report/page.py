"""Joins a CAP's data, the page images and the assets into one HTML file that loads nothing."""

import base64
import hashlib
from collections.abc import Mapping
from html import escape
from typing import Literal, NamedTuple

from citeark_engine._report.blocks import StudyData, block, image_block
from citeark_engine._report.bundles import page_script, page_style
from citeark_engine._report.images import PageImage
from citeark_engine._report.text import MARKER, Language, phrases, speaker
from citeark_engine._text.markdown import without_controls

View = Literal["summary", "paper", "pairs", "graph", "outline", "experiments"]


class Served(NamedTuple):
    """For a page that the workbench serves: where it finds the paper's pages, and the addresses that lead back."""

    pages: Mapping[str, tuple[int, int]]
    page_folder: str
    study: str
    review: str | None


def _allowed(text: str) -> str:
    """The source expression by which a content security policy allows it."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def render_page(
    data: StudyData,
    images: Mapping[str, PageImage],
    *,
    language: Language | None = None,
    view: View = "summary",
    host_origin: str | None = None,
    served: Served | None = None,
) -> str:
    script, style, pictures = page_script(), page_style(), "'self' data:" if served else "data:"
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; img-src {pictures}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    sizes = {key: [image.width, image.height] for key, image in images.items()}
    options: dict[str, object] = {"language": language, "view": view, "hostOrigin": host_origin, "pages": sizes}
    if served:
        options |= {"pages": served.pages, "pageFolder": served.page_folder}
        options |= {"studyAddress": served.study, "reviewAddress": served.review}
    blocks = [
        block("options", options),
        block("text", phrases(data.cap.kind)),
        *data.blocks(with_excerpts=True),
        *(image_block(f"page.{key}", image) for key, image in images.items()),
    ]
    title, say = escape(without_controls(data.cap.inventory.paper.title)), speaker(language or "en", data.cap.kind)
    lines = data.synopsis["headline"] + [("comparison.nothing_run", {})] * bool(data.cap.comparison)
    fallback = "".join(f"<p>{escape(say(key, **values))}</p>" for key, values in (*lines, ("needs_script", {})))
    return "\n".join(
        [
            f'<!doctype html>\n<!-- {MARKER} -->\n<html lang="{language or "en"}">\n<head>\n<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">',
            f"<title>{title} · CiteArk</title>\n<style>{style}</style>\n</head>\n<body>",
            f'<noscript><h1>{title}</h1>{fallback}</noscript>\n<div id="app"></div>',
            *blocks,
            f'<script type="module">{script}</script>\n</body>\n</html>\n',
        ]
    )
