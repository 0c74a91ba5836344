"""The files that are written: Markdown, badge, page images, and the commands that write them."""

import io
import itertools
import os
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from attrs import evolve
from markdown_it import MarkdownIt
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from citeark_engine import CancelledError, InputError, Monitor
from citeark_engine._report import images
from citeark_engine.report import render_badge, render_html, render_markdown, write_report
from tests.support import caps, reports
from tests.support.cli import assert_refused, citeark


def test_markdown_has_the_summary(result):
    text = render_markdown(result)
    assert "**1 matching, 1 close, 1 differing** · 3 of the 4 reported numbers measured" in text
    assert "| Ours beats the baseline | Supported | 2 of 2 measured |" in text
    assert (
        "| ✗ Differs | 5.0 | \\-75.0 | 4.9 to 5.1 | 2 | Table 1 · Ours · Δ | By the recipe; Recomputed by patched"
        in text
    )
    for words in ("Is Δ 2.1?", "1 number: It is a setting", "does not prove", result.digest):
        assert words in text
    assert "1 个一致，1 个接近，1 个不符" in render_markdown(result, language="zh")


@pytest.mark.parametrize("text", ["<img src=x> [a](b) ![c](d) *e* `f` | g & $h$ ~~i~~ \\", "# 1. x", "- y", "1) z"])
def test_markup_stays_text_in_markdown(signed, text):
    inventory = caps.inventory()
    inventory = evolve(
        inventory,
        paper=evolve(inventory.paper, title=text.replace(" ", "\n\n", 1)),
        nodes=tuple(evolve(node, title=text) for node in inventory.nodes),
        findings=(evolve(inventory.findings[0], question=text),),
    )
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(render_markdown(signed(inventory)))
    inlines = [[(each.type, each.content) for each in token.children] for token in tokens if token.type == "inline"]
    assert inlines.count([("text", text)]) == 3


def test_markdown_says_why_a_plan_runs_nothing(signed):
    plan = evolve(caps.plan(), code=None, steps=(), experiments=(), targets=(), notes=("No code was given.",))
    assert "- No code was given." in render_markdown(signed(plan))


def test_the_badge_keeps_the_denominator(result):
    badge = ElementTree.fromstring(render_badge(result))
    assert badge.get("aria-label") == "CiteArk: 3 of 4 measured, 1 matches, 1 close, 1 differs"


@pytest.fixture
def folder(tmp_path, pdf):
    """A work folder with a CAP and its paper."""
    caps.write_cap(reports.with_paper(caps.inventory(), pdf), tmp_path / "study.cap")
    (tmp_path / "paper" / "original").mkdir(parents=True)
    shutil.copy(pdf, tmp_path / "paper" / "original")
    return tmp_path


def test_the_paper_is_found_in_the_work_folder_but_only_the_signed_one(folder):
    write_report(folder / "study.cap", folder / "report.html")
    assert (folder / "report.html").read_text().count('id="data:page.') == 3
    other = reports.write_pdf(folder / "paper" / "original" / "study.pdf", 2)
    write_report(folder / "study.cap", folder / "report.html")
    assert 'id="data:page.' not in (folder / "report.html").read_text()
    with pytest.raises(InputError, match="not the paper that was signed"):
        write_report(folder / "study.cap", folder / "report.html", paper=other)


@pytest.mark.parametrize(
    ("name", "words"),
    [("notes.md", "no report of"), ("study.cap", "End its name"), ("notes.md/a.svg", "Cannot write")],
)
def test_no_other_file_is_overwritten(folder, name, words):
    (folder / "notes.md").write_text("My review")
    with pytest.raises(InputError, match=words):
        write_report(folder / "study.cap", folder / name)
    assert (folder / "notes.md").read_text() == "My review"


@pytest.mark.parametrize("options", [{"language": "fr"}, {"view": "map"}, {"host_origin": "*"}, {"paper": "no.pdf"}])
def test_bad_options_are_named(result, options):
    with pytest.raises(InputError, match=next(iter(options.values())).replace("*", r"\*")):
        render_html(result, **options)


def drawn(pdf, pages, monitor=None):
    inventory = reports.with_paper(caps.inventory(), pdf)
    warnings = []
    monitor = monitor or Monitor(lambda _kind, text, _data: warnings.append(text))
    found = images.page_images(evolve(inventory, paper=evolve(inventory.paper, pages=pages)), [pdf], monitor)
    return list(map(int, found)), warnings


@pytest.mark.parametrize("colour", [(0xEE, 0xF3, 0xF8), (0xFE, 0xFE, 0xFD), (0xF1, 0xF1, 0xF1)])
def test_a_tables_light_shading_keeps_its_colour(tmp_path, colour):
    canvas = Canvas(str(tmp_path / "shaded.pdf"), pagesize=(600, 800))
    canvas.setFillColor(f"#{bytes(colour).hex()}")
    canvas.rect(100, 380, 400, 40, stroke=0, fill=1)
    canvas.save()
    inventory = reports.with_paper(caps.inventory(), tmp_path / "shaded.pdf")
    inventory = evolve(inventory, paper=evolve(inventory.paper, pages=1))
    page = images.page_images(inventory, [tmp_path / "shaded.pdf"], Monitor())["1"]
    picture = Image.open(io.BytesIO(page.data))
    assert picture.get_format_mimetype() == page.media_type
    assert picture.convert("RGB").getpixel((page.width // 2, page.height // 2)) == colour
    assert picture.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_a_broken_pdf_gives_a_warning_and_no_pages(tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7\nnothing more")
    pages, (warning,) = drawn(tmp_path / "broken.pdf", 2)
    assert pages == []
    assert "2 of the pages of broken.pdf could not be drawn" in warning


@pytest.mark.parametrize("fault", ["os.abort()", "(os.symlink(request['folder'], hangs), time.sleep(600))"])
def test_a_page_that_crashes_or_hangs_the_child_costs_only_itself(pdf, tmp_path, monkeypatch, fault):
    """The child is a stand-in: no small PDF is known to crash PDFium."""
    worker, hangs, clock = tmp_path / "worker.py", tmp_path / "hangs", itertools.count(step=10)
    worker.write_text(
        f"import json, os, sys, time\nhangs = {str(hangs)!r}\n"
        "request = json.loads(sys.argv[1])\nfor page in request['pages']:\n"
        f"    page == 2 and {fault}\n    open(f\"{{request['folder']}}/{{page}}-1-1\", 'w')\n"
    )
    monkeypatch.setattr(images, "_WORKER", worker)
    # Time passes only while a child hangs. The link leads nowhere once that child's folder is removed.
    monkeypatch.setattr(images, "time", SimpleNamespace(monotonic=lambda: next(clock) if hangs.exists() else 0))
    pages, (warning,) = drawn(pdf, 3)
    assert pages == [1, 3]
    assert "from page 2" in warning


def test_of_a_long_paper_the_pages_with_numbers_are_drawn(pdf, monkeypatch):
    monkeypatch.setattr(images, "MOST_PAGES", 2)
    inventory = reports.with_paper(caps.inventory(), pdf)
    inventory = evolve(inventory, measurements=(evolve(inventory.measurements[0], page=3),))
    assert list(images.page_images(inventory, [pdf], Monitor())) == ["1", "3"]


def test_a_page_that_is_kept_is_not_drawn_again(result, result_html, pdf, tmp_path, monkeypatch):
    assert render_html(result, paper=pdf, cache_dir=tmp_path) == result_html
    monkeypatch.setattr(images, "_WORKER", tmp_path / "gone.py")
    assert render_html(result, paper=pdf, cache_dir=tmp_path) == result_html


def test_drawing_can_be_cancelled(pdf):
    monitor = Monitor()
    monitor.cancel.set()
    with pytest.raises(CancelledError):
        drawn(pdf, 3, monitor)


def test_the_command_writes_a_page_prints_markdown_and_refuses_a_changed_cap(folder):
    assert citeark("report", "study.cap", "--output", "new/report.html", cwd=folder).returncode == 0
    assert (folder / "new" / "report.html").read_text().startswith("<!doctype html>")
    assert "\n## A small study\n" in citeark("report", "study.cap", cwd=folder).stdout
    members = caps.unpack((folder / "study.cap").read_bytes())
    members["records.jsonl"] = members["records.jsonl"].replace(b"82.1", b"92.1")
    (folder / "changed.cap").write_bytes(caps.pack(members))
    assert_refused(citeark("report", "changed.cap", "--output", "changed.html", cwd=folder), "records.jsonl")
    assert not (folder / "changed.html").exists()


def test_graph_open_hands_the_graph_to_the_users_browser(folder, show):
    opener = folder / "opener"
    opener.write_text('#!/bin/sh\nprintf %s "$1" > opened\n')
    opener.chmod(0o755)
    assert (
        citeark("graph", "--cap", "study.cap", "--open", cwd=folder, env={"BROWSER": os.fspath(opener)}).returncode == 0
    )
    assert show(url=(folder / "opened").read_text()).locator(".card.main").count() == 2
